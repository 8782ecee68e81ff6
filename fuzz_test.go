package diffcc_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcc/diffcc"
)

// FuzzOptimiser starts no process: it interprets each program before and after optimisation, and runs the
// verifiers and the allocation checker.
func FuzzOptimiser(f *testing.F) { diffcc.Fuzz(f, diffcc.InProcess()) }

// FuzzNative runs machine code from both levels, and from gcc if that is installed.
func FuzzNative(f *testing.F) { diffcc.Fuzz(f, diffcc.Toolchain{}) }

// FuzzFrontEnd takes raw bytes for C.
func FuzzFrontEnd(f *testing.F) {
	diffcc.SkipMinimising(f)
	scripts, err := filepath.Glob("testscripts/language/*.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range scripts {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(regexp.MustCompile(`#include.*`).ReplaceAll(archive.Files[0].Data, nil))
	}
	for _, text := range []string{
		"int main(void) { return 0; }\n",
		"#define CAT(a, b) a ## b\n#define S(...) #__VA_ARGS__\n#if defined CAT && 1 << 2 > 3u\nchar CAT(s, 1)[] = S(a, \"b\");\n#endif\n",
		"struct s { int a : 3; union { float f; char c[4]; }; long rest[]; } v = {.c[1] = 'x', .a = -1};\nenum e { A = sizeof v, B };\n",
		"int f(a, b) short a; char *b; { switch (a) { case 1: do { default: a--; } while (a > *b); } l: if (a) goto l; return a; }\n",
		"typedef int (*t)(int, ...);\nint main(int n, char **v) {\n  long double m[n][2];\n  m[0][1] = 0x1p-3L;\n  return _Generic(m[0][1], int: 1, default: (int[]){0}[0]);\n}\n",
		"_Static_assert(_Alignof(double) > 1, u8\"\\u00e9\");\nstatic _Thread_local _Alignas(16) int x;\nint g(void) { return ({ typeof(x) y = x; y ?: L'a'; }); }\n",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := diffcc.CheckFrontEnd(text); err != nil {
			t.Fatal(err)
		}
	})
}
