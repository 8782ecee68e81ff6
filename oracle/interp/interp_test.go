package interp_test

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/lower"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle/interp"
)

func run(t *testing.T, text string, model *types.Model, form lower.Options, options interp.Options) (*interp.Result, *source.Set) {
	t.Helper()
	unit := compiler.Analyze("test.c", text, compiler.Options{Model: model, EmbeddedHeaders: true})
	if err := unit.Err(); err != nil {
		t.Fatal(err)
	}
	return interp.Run(t.Context(), lower.File(unit.File, model, form), options), unit.Set
}

func judge(t *testing.T, text string, options interp.Options) (*interp.Result, *source.Set) {
	t.Helper()
	return run(t, text, types.AMD64(), lower.Options{Checked: true}, options)
}

func eachProgram(t *testing.T, archive string, test func(t *testing.T, text string)) {
	programs, err := txtar.ParseFile("testdata/" + archive)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range programs.Files {
		t.Run(file.Name, func(t *testing.T) { test(t, string(file.Data)) })
	}
}

var markPattern = regexp.MustCompile(`/\* (?:ub|unspecified): (.*?) \*/`)

// mark returns the text and the line of a program's one comment.
func mark(text string) (string, int) {
	at := markPattern.FindStringSubmatchIndex(text)
	return text[at[2]:at[3]], 1 + strings.Count(text[:at[0]], "\n")
}

func TestUndefined(t *testing.T) {
	eachProgram(t, "undefined.txtar", func(t *testing.T, text string) {
		message, line := mark(text)
		result, files := judge(t, text, interp.Options{})
		if result.Outcome != interp.Undefined || !strings.Contains(result.Stop.Message, message) ||
			files.Position(result.Stop.Pos).Line != line {
			t.Errorf("want %q on line %d, got %v\n%s", message, line, result.Outcome,
				result.Report(source.Plain, files))
		}
	})
}

func TestUnspecified(t *testing.T) {
	eachProgram(t, "unspecified.txtar", func(t *testing.T, text string) {
		choice, line := mark(text)
		result, files := judge(t, text, interp.Options{})
		if result.Outcome != interp.Exited || len(result.Notes) != 1 || result.Notes[0].Choice.String() != choice ||
			files.Position(result.Notes[0].Pos).Line != line {
			t.Errorf("want one note of %s on line %d, got\n%s", choice, line, result.Report(source.Plain, files))
		}
	})
}

func TestDefined(t *testing.T) {
	eachProgram(t, "defined.txtar", func(t *testing.T, text string) {
		for _, model := range types.Models() {
			if excluded, ok := strings.CutPrefix(text, "// Not on"); ok &&
				strings.Contains(excluded, " "+model.Name+";") {
				continue
			}
			for _, checked := range []bool{true, false} {
				result, files := run(t, text, model, lower.Options{Checked: checked}, interp.Options{Steps: 1e9})
				if report := result.Report(source.Plain, files); report != "" || result.Status != 0 {
					t.Errorf("on %s, checked %v: status %d\n%s", model.Name, checked, result.Status, report)
				}
			}
		}
	})
}

// TestShortcutsChangeNothing compares the two modes on every test program and on generated ones.
func TestShortcutsChangeNothing(t *testing.T) {
	options := compiler.Options{Model: types.AMD64(), EmbeddedHeaders: true}
	compare := func(t *testing.T, text string) {
		unit := compiler.Analyze("test.c", text, options)
		if err := unit.Err(); err != nil {
			t.Fatal(err)
		}
		describe := func(options interp.Options) string {
			options.Steps = 30_000_000
			result := interp.Judge(t.Context(), unit, options)
			if result.Outcome == interp.Exhausted {
				t.Skip("the two modes count steps differently")
			}
			return fmt.Sprint(result.Outcome, result.Status, string(result.Stdout),
				result.Report(source.Plain, unit.Set))
		}
		if diff := cmp.Diff(describe(interp.Options{NoShortcuts: true}), describe(interp.Options{})); diff != "" {
			t.Errorf("shortcuts change the result:\n%s", diff)
		}
	}
	for _, archive := range []string{"defined.txtar", "undefined.txtar", "unspecified.txtar"} {
		eachProgram(t, archive, compare)
	}
	for seed := range uint64(*programs) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			program, err := gen.Generate(gen.FromSeed(seed),
				gen.Options{Model: types.AMD64(), Features: gen.AllFeatures | gen.Extensions})
			if err != nil {
				t.Fatal(err)
			}
			compare(t, program.Text)
			// With other operators, most programs are undefined somewhere.
			changed := strings.Replace(program.Text, " + ", " - ", int(seed%40))
			if compiler.Analyze("test.c", changed, options).Err() == nil {
				compare(t, changed)
			}
		})
	}
}

var programs = flag.Int("programs", 10, "how many generated programs TestShortcutsChangeNothing runs")

func TestRepairGoesOn(t *testing.T) {
	result, files := judge(t, `int printf(const char *, ...);
		int big = 2147483647, zero, far = 33; double huge = 1e10, tenth = 0.1;
		int main(void) { for (int i = 0; i < 2; i++) {
			int sum = big + 2;
			int shifted = 3 << far;
			int quotient = 7 / zero;
			int whole = (int)huge;
			double product = tenth * tenth;
			printf("%d %d %d %d %g\n", sum, shifted, quotient, whole, product + 1);
		} }`, interp.Options{Repair: true})
	if diff := cmp.Diff(strings.Repeat("-2147483647 6 7 0 1.01\n", 2), string(result.Stdout)); diff != "" {
		t.Error(diff)
	}
	type site struct {
		Line  int
		Fault interp.Fault
	}
	var got []site
	for _, s := range result.Sites {
		got = append(got, site{files.Position(s.Pos).Line, s.Fault})
	}
	want := []site{{4, interp.Overflow}, {5, interp.ShiftCount}, {6, interp.Division}, {7, interp.FloatRange},
		{8, interp.Fusion}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"loop":      "int main(void) { for (;;); }",
		"recursion": "int main(void) { return main() + 1; }",
		"heap":      "void *malloc(unsigned long); int main(void) { for (;;) malloc(999); }",
		"huge":      "char a[1L << 30]; int main(void) { return a[1]; }",
		"vla":       "int main(void) { long n = 1L << 42; int a[n]; a[0] = 0; }",
		"output":    "int putchar(int); int main(void) { for (;;) putchar('x'); }",
	} {
		if result, files := judge(t, text,
			interp.Options{Steps: 1 << 20, Memory: 1 << 20, Output: 999}); result.Outcome != interp.Exhausted {
			t.Errorf("%s: %v\n%s", name, result.Outcome, result.Report(source.Plain, files))
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	unit := compiler.Analyze("test.c", "int main(void) { for (;;); }", compiler.Options{})
	if result := interp.Run(ctx, lower.File(unit.File, unit.Model, lower.Options{}),
		interp.Options{}); result.Outcome != interp.Exhausted || result.Steps > 100 {
		t.Errorf("%v after %d steps", result.Outcome, result.Steps)
	}
}
