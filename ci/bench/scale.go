package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// A shape is a file that grows by repeating its parts. In a part, # is the
// number of the repeat and @ that of the next.
type shape struct {
	name  string
	parts []string // repeated if they hold a #
}

const shapeHead = "int g(int), a[1000]; volatile int v; int f(int x, int y) {"

var shapes = []shape{
	{"branches", []string{shapeHead, "if (x > #) { y += g(x); x ^= #; } else y -= a[# % 1000];", "return y; }"}},
	{"loops", []string{shapeHead, "for (int i = 0; i < (# % 2 ? x : 4); i++) y += a[i] * #;", "return y; }"}},
	{"cases", []string{shapeHead, "for (;;) switch (g(x)) {", "case #: { int t; if (y & #) t = g(#); else t = x; y += t; } break;", "default: return y; } }"}},
	{"falling cases", []string{shapeHead, "switch (x) {", "case #: { int t; if (y & #) t = g(#); else t = x; y += t; }", "} return y; }"}},
	{"live values", []string{shapeHead, "int t# = g(#);", "y = 3 * y + t#;", "return y; }"}},
	{"live across branches", []string{shapeHead, "int t# = v; if (v) t# = g(#);", "y = 3 * y + t#;", "return y; }"}},
	{"else-if chain", []string{shapeHead, "if (x == 3 * #) y = g(#); else", "y = 0; return y; }"}},
	{"functions", []string{"int a[1000]; static int f0(int x) { return x; }", "static int f@(int x) { return f#(x + 1) ^ a[# % 1000]; } int g#(int x) { return f@(x); }"}},
	{"initialiser", []string{"struct { int n; const char *name; } table[] = {", `{#, "#"}, {-#, "-#"}, {@, 0},`, "};"}},
}

func (s shape) text(repeats int) []byte {
	var text []byte
	for _, part := range s.parts {
		for i := 0; i == 0 || i < repeats && strings.Contains(part, "#"); i++ {
			text = fmt.Appendln(text, strings.ReplaceAll(strings.ReplaceAll(part, "#", fmt.Sprint(i)), "@", fmt.Sprint(i+1)))
		}
	}
	return text
}

func scaleCommand() *cobra.Command {
	var repeats, rounds int
	command := benchmark("scale", "How the time and memory of -O2 grow with ten times the input", func(w *workshop) error {
		rows := "shape\tsmall\tlarge\ttime grows\tmemory grows\n"
		for _, s := range shapes {
			var best [2]outcome
			for i, size := range []int{repeats, 10 * repeats} {
				err := os.WriteFile(w.path("shape.c"), s.text(size), 0o644)
				if err == nil {
					best[i], err = w.fastest(rounds, []string{w.diffcc, "cc", "-O2", "-c", "shape.c"})
				}
				if err != nil {
					return err
				}
			}
			small, large := best[0].cpu.Seconds(), best[1].cpu.Seconds()
			rows += fmt.Sprintf("%s\t%.3f s\t%.3f s\t%.1f\t%.1f\n", s.name, small, large, large/small, float64(best[1].peak)/float64(best[0].peak))
		}
		return printTable(rows)
	})
	command.Flags().IntVar(&repeats, "size", 2000, "repeat each part `N` times in the small file")
	command.Flags().IntVar(&rounds, "rounds", 2, "compile `N` times, and take the fastest")
	return command
}
