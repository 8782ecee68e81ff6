package main

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/ci/internal/fault"
)

//go:embed libraries
var libraries embed.FS

const (
	intrinsicsProgram = `#include <immintrin.h>
int printf(const char *, ...);
__m128i widen(__m128i a, __m128i b) { return _mm_mul_epu32(a, b); }
int main(void) { printf("%d\n", _mm_cvtsi128_si32(widen(_mm_set1_epi32(6), _mm_set1_epi32(7)))); }
`
	longLoopProgram = `int printf(const char *, ...);
volatile int seed = -64;
int main(void) {
  unsigned ticks = 0;
  for (int left = 2000000000; left > 0; left -= 10)
    ticks += 3;
  printf("%u %d\n", ticks, seed >> 2);
}
`
	sideBySideHeading = "input\tfault\tdiffcc: CPU s\truns\ttokens\tC-Vise: CPU s\truns\ttokens\n"
	peerFactorUsage   = "stop C-Vise after this many times diffcc's time; 0 leaves it out"
)

// differsScript is C-Vise's script for wrong code in p.c. It has no guard against undefined behaviour, which a library
// would not pass, and so favours C-Vise.
func differsScript(compiler string) string {
	return `gcc -w p.c -o good -lm && ` + compiler + ` -w p.c -o bad -lm || exit
		good=$(ulimit -t 5; ./good) && [ "$good 0" != "$(ulimit -t 5; ./bad) $?" ]`
}

// sideBySide shrinks input with diffcc, and then with C-Vise for factor times as long. C-Vise gets it preprocessed.
func (w *workshop) sideBySide(compiler, script, input, result string, factor int) (columns string, err error) {
	started := time.Now()
	ours, err := w.byDiffcc(compiler, input, result)
	if err != nil {
		return "", err
	}
	var theirs reduction
	if limit := time.Duration(factor) * time.Since(started); factor > 0 {
		if err := w.save("whole.c", "gcc", "-E", "-P", "-x", "c", input); err != nil {
			return "", err
		}
		if theirs, err = w.byCVise(script, "whole.c", "p.c", max(limit, time.Second)); err != nil {
			return "", err
		}
	}
	return ours.columns() + "\t" + theirs.columns(), nil
}

func shrinkLibrariesCommand() *cobra.Command {
	var names []string
	var count, factor int
	var seed uint64
	command := benchmark("shrink-libraries", "Shrink real libraries under planted faults drawn at random", func(w *workshop) error {
		rows := sideBySideHeading
		for _, name := range names {
			library, err := w.librarySpecimen(name)
			if err != nil {
				return err
			}
			faults, shrunk := fault.Names(), 0
			for _, index := range rand.New(rand.NewPCG(seed, 0)).Perm(len(faults)) {
				if shrunk == count {
					break
				}
				row, err := w.shrinkLibrary(library, faults[index], factor)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", faults[index], name, err)
				}
				if row != "" {
					fmt.Fprint(os.Stderr, row)
					rows, shrunk = rows+row, shrunk+1
				}
			}
		}
		return printTable(rows)
	})
	command.Flags().
		StringSliceVar(&names, "libraries", []string{"stb_image", "stb_truetype", "xxhash", "duktape"}, "which to shrink")
	command.Flags().IntVar(&count, "faults", 3, "how many faults to plant in each, one at a time")
	command.Flags().Uint64Var(&seed, "seed", 1, "chooses the faults")
	command.Flags().IntVar(&factor, "peer-factor", 30, peerFactorUsage)
	return command
}

func (w *workshop) librarySpecimen(name string) (specimen, error) {
	text, err := libraries.ReadFile("libraries/" + name + ".c")
	if err != nil {
		return specimen{}, err
	}
	if err := os.WriteFile(w.path(name+".c"), text, 0o644); err != nil {
		return specimen{}, err
	}
	return w.specimenOf(name+".c", "-O2")
}

// shrinkLibrary returns the row for one fault, or "" if that does not change what the library does.
func (w *workshop) shrinkLibrary(library specimen, name string, factor int) (string, error) {
	if input, err := w.failingSpecimen([]specimen{library}, name); input == "" || err != nil {
		return "", err
	}
	compiler, result := w.faultyCompiler(name, "gcc -O2"), name+"-"+library.name
	columns, err := w.sideBySide(compiler, differsScript(compiler), library.name, result, factor)
	if err != nil {
		return "", err
	}
	if err := w.checkResult(result, compiler); err != nil {
		columns += fmt.Sprintf("\tthe result is not valid and defined: %.100q", err)
	}
	return fmt.Sprintf("%s\t%s\t%s\n", library.name, name, columns), nil
}

func shrinkHardCommand() *cobra.Command {
	var factor int
	command := benchmark(
		"shrink-hard",
		"Shrink a crash behind <immintrin.h>, and wrong code after a long loop",
		func(w *workshop) error {
			for name, text := range map[string]string{"intrinsics.c": intrinsicsProgram, "long-loop.c": longLoopProgram} {
				if err := os.WriteFile(w.path(name), []byte(text), 0o644); err != nil {
					return err
				}
			}
			if err := w.save("intrinsics.i", "gcc", "-O2", "-E", "intrinsics.c"); err != nil {
				return err
			}
			crashing := fmt.Sprintf("%q crashing-cc pmuludq gcc -O2 -w", w.self)
			script := crashing + " p.c -o p.s 2>&1 | grep -q 'internal compiler error'"
			crash, err := w.sideBySide(crashing, script, "intrinsics.i", "small.i", factor)
			if err != nil {
				return err
			}
			faulty := w.faultyCompiler("sarl-const", "gcc -O1")
			loop, err := w.sideBySide(faulty, differsScript(faulty), "long-loop.c", "small.c", factor)
			if err != nil {
				return err
			}
			if err := w.checkResult("small.c", faulty); err != nil {
				return err
			}
			return printTable(
				sideBySideHeading + "intrinsics.i\tcrash at pmuludq\t" + crash + "\nlong-loop.c\tsarl-const\t" + loop + "\n",
			)
		},
	)
	command.Flags().IntVar(&factor, "peer-factor", 30, peerFactorUsage)
	return command
}
