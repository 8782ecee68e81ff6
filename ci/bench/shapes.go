package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A shape is a file that grows by repeating those of its parts that hold a #.
// There, # is the number of the repeat and @ that of the next. $ is the number of repeats.
type shape struct {
	name  string
	parts []string
}

func (s shape) text(repeats int) []byte {
	var text []byte
	for _, part := range s.parts {
		part = strings.ReplaceAll(part, "$", strconv.Itoa(repeats))
		for i := 0; i == 0 || i < repeats && strings.Contains(part, "#"); i++ {
			text = fmt.Appendln(text, strings.ReplaceAll(strings.ReplaceAll(part, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)))
		}
	}
	return text
}

// oneFunction returns the shape of a function with the given statements.
func oneFunction(name string, body ...string) shape {
	const head = "int g(int), a[1000]; double h(double); volatile int v; int f(int x, int y, int *p) {"
	return shape{name, append(append([]string{head}, body...), "return y; }")}
}

func file(name string, parts ...string) shape { return shape{name, parts} }

var shapes = []shape{
	oneFunction("branches", "if (x > #) { y += g(x); x ^= #; } else y -= a[# % 1000];"),
	oneFunction("small-branches", "if (x & @) y += #; else y ^= x; x = x * 5 + 1;"),
	oneFunction("early-returns", "if (p[#] == x) return y + #; y += p[@];"),
	oneFunction("short-circuits", "if ((x > # && p[#]) || y == #) y = g(y);"),
	oneFunction("one-condition", "if (x", "&& p[#] != y", ") y = g(y);"),
	oneFunction("gotos-to-one-label", "if (g(#)) goto out; y += x * #;", "out:"),
	oneFunction("gotos-into-falling-labels", "if (v) x++;", "if (g(#)) goto l#;", "x--;", "l#: y = 3 * y + #;", "y += x;"),
	oneFunction("gotos-to-clean-up", "y += g(#); if (y < x) goto l#;", "l#: y ^= g(y + #);"),
	oneFunction("gotos-backwards", "l#: y += g(#);", "if (g(y) == #) goto l#;"),
	oneFunction("gotos-one-step-back", "l0: x++;", "l@: y += p[#]; if (y & 1) goto l#;", "y += x;"),
	oneFunction("state-machine", "s#: y += p[#]; if (y & 1) goto s@; if (g(y)) goto s0; if (y & 2) goto s#;", "s$:"),
	oneFunction("else-if-chain", "if (x == 3 * #) y = g(#); else", "y = 0;"),
	oneFunction("else-if-constants", "if (x == 7 * #) y = # ^ 21; else", "y = 0;"),
	oneFunction("else-if-ranges", "if (x < 5 * # && y != #) { y += p[#]; x++; } else", "y = 0; y += x;"),

	oneFunction("loops", "for (int i = 0; i < (# % 2 ? x : 4); i++) y += a[i] * #;"),
	oneFunction("loops-of-one-counter", "int i;", "for (i = 0; i < x; i++) { if (p[i] == #) break; p[i] += y; } y += i;"),
	oneFunction("nested-loops", "for (int i = 0; i < x; i++) for (int j = 0; j < i; j++) a[j] += p[i] + #;"),
	oneFunction("loops-in-a-loop", "while (g(y)) {", "do y += p[y & #]; while (y % 7 == x);", "}"),
	oneFunction("long-loop", "for (int i = 0; i < x; i++) {", "y += p[i + #] * (x + #); if (y == #) continue;", "}"),
	oneFunction("many-counters", "int t# = #;", "for (int i = 0; i < x; i++) {", "t# += @; y += p[t#];", "}"),

	oneFunction("cases", "for (;;) switch (g(x)) {", "case #: { int t; if (y & #) t = g(#); else t = x; y += t; } break;", "default: return y; }"),
	oneFunction("falling-cases", "switch (x) {", "case #: { int t; if (y & #) t = g(#); else t = x; y += t; }", "}"),
	oneFunction("sparse-cases", "switch (x) {", "case # * 1009: y = y * @ + p[#]; break;", "}"),
	oneFunction("constant-cases", "switch (x) {", "case #: y = # * # % 251; break;", "}"),
	oneFunction("returning-cases", "switch (x) {", "case 2 * #: case 2 * # + 1: return g(y + #);", "}"),
	oneFunction("empty-cases", "switch (x) {", "case 3 * #: break;", "default: y++; }"),
	oneFunction("cases-to-two-labels", "switch (x) {", "case 2 * #: goto even; case 2 * # + 1: y++; goto odd;", "} g(0); even: g(y); odd:"),
	oneFunction("switches", "switch (p[#]) { case 0: y++; case 1: y ^= #; break; case 2: y = g(y); break; case 5: case 6: x--; }", "y += x;"),

	oneFunction("straight-line", "y = (y ^ x) * 3 + #; x += y >> 3;"),
	oneFunction("live-values", "int t# = g(#);", "y = 3 * y + t#;"),
	oneFunction("live-floats", "double t# = p[#] * 0.5;", "y += h(t#) * t#;"),
	oneFunction("live-across-branches", "int t# = v; if (v) t# = g(#);", "y = 3 * y + t#;"),
	oneFunction("live-across-loops", "int t# = p[#];", "while (g(#)) t# += x;", "y = 3 * y + t#;"),
	oneFunction("live-around-a-loop", "int t# = p[#];", "int t$ = 0; while (g(y)) {", "t# += t@;", "}", "y ^= t#;"),
	oneFunction("live-across-cases", "int t# = p[#];", "switch (x) {", "case #: y = t#; break;", "}", "y = 3 * y + t#;"),
	oneFunction("changed-in-cases", "int t# = p[#];", "while (g(y)) switch (g(x)) {", "case #: t# += y; break;", "}", "y = 3 * y + t#;"),
	oneFunction("changed-in-else-ifs", "int t# = 0;", "if (x == #) t# = g(y); else", ";", "y = 3 * y + t#;"),
	oneFunction("changed-between-gotos", "int t# = 0;", "t# = g(#); if (t# < 0) goto l#;", "l#: y += t#;"),
	oneFunction("one-value-in-many-joins", "{ int t = x; if (v) t = g(#); p[#] = t; }", "y += x;"),
	oneFunction("local-array", "int t[$];", "t[#] = p[#] + x;", "y = 3 * y + t[#];"),
	oneFunction("local-structs", "struct pair { int a, b; } s0 = {x, y};", "struct pair s@ = s#; if (v) s@.a += s#.b;", "y = s$.a;"),
	oneFunction("addresses-taken", "void keep(int *);", "int t# = #; keep(&t#);", "y += t#;"),

	file("functions", "int a[1000]; static int f0(int x) { return x; }", "static int f@(int x) { return f#(x + 1) ^ a[# % 1000]; } int g#(int x) { return f@(x); }"),
	file("separate-functions", "int n#; int f#(int *p, int n) { int s = n#; while (n--) s += p[n] > # ? p[n] : 1; return s; }"),
	file("recursive-chain", "int f0(int);", "int f@(int); int f#(int x) { return x > # ? f@(x - 1) + f0(x / 2) : x; }"),
	file("call-chain", "static int f0(int x) { return x; }", "static int f@(int x) { return x > # ? f#(x - 1) + # : x; }", "int g(int x) { return f$(x); }"),
	file("one-caller", "static int f#(int x) { return x < # ? x * @ : x - 1; }", "int g(int x) {", "x += f#(x);", "return x; }"),

	file("initialiser", "struct { int n; const char *name; } table[] = {", `{#, "#"}, {-#, "-#"}, {@, 0},`, "};"),
	file("designated-initialiser", "struct { int n[2]; struct { char c; double d; } s; } table[$] = {", "[$ - @] = {.s.d = #.5, .n = {[1] = #}},", "};"),
	oneFunction("local-initialiser", "int t[][3] = {", "{#, x + #, 7},", "}; y = t[y][x];"),
}
