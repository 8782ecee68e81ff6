package typed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle/interp"
)

func observed(t *testing.T, source string) *Program {
	t.Helper()
	unit := compiler.Analyze("test.c", source, compiler.Options{})
	if err := unit.Err(); err != nil {
		t.Fatal(err)
	}
	text := Reprint(unit.File, unit.Set, true)
	if unit = compiler.Analyze("test.c", text.Source, compiler.Options{}); unit.Err() != nil {
		t.Fatal(unit.Err())
	}
	p := NewProgram(text, unit)
	p.Observe(t.Context(), nil)
	return p
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func outputOf(t *testing.T, source string) string {
	t.Helper()
	unit := compiler.Analyze("test.c", source, compiler.Options{})
	if err := unit.Err(); err != nil {
		t.Fatal(err)
	}
	run := interp.Run(t.Context(), compiler.Checked(unit), interp.Options{})
	if run.Outcome != interp.Exited {
		t.Fatalf("%s: %s\n%s", run.Outcome, run.Stop.Message, source)
	}
	return string(run.Stdout)
}

func sureEdits(e *Editor) (batch []int) {
	for i, edit := range e.Edits() {
		if edit.Chance >= Sure {
			batch = append(batch, i)
		}
	}
	return batch
}

func TestEdits(t *testing.T) {
	// In what is wanted, v stands for a new name.
	for _, test := range []struct{ kind, source, want string }{
		{"drop", "int a, b = 1; int f(void) { return b; } int main(void) { a = f(); return 0; }", "int main(void) { return 0; }"},
		{"drop parameter", "int f(int a, int b) { return b; } int (*p)(int, int) = f; int main(void) { return p(1, 2); }",
			"int f(int b) { return b; } int (*p)(int) = f; int main(void) { return p(2); }"},
		{"drop member", "struct S { int x, y; } s = {1, 2}; int main(void) { return s.y; }", "struct S { int y; } s = {2}; int main(void) { return s.y; }"},
		{"drop indirection", "int a[2][2] = {{1, 2}, {3, 4}}; int main(void) { return a[1][0]; }", "int a[2] = {3, 4}; int main(void) { return a[0]; }"},
		{"drop indirection", "int a; int f(int *p) { return *p; } int main(void) { return f(&a); }", "int a; int f(int p) { return p; } int main(void) { return f(a); }"},
		{"drop unread head", "int a[] = {1, 2, 3, 4}, i; int main(void) { return a[i + 2] + a[3]; }", "int a[] = {3, 4}, i; int main(void) { return a[i] + a[1]; }"},
		{"drop tail", "int a[] = {1, 2, 3, 4, 5, 6, 7, 8}; int main(void) { return *a; }", "int a[] = {1, 2, 3, 4, 5, 6}; int main(void) { return *a; }"},
		{"isolate store", `int printf(const char *, ...); short a[] = {0, 6}; int main(void) { a[1] = a[1] >> 1; printf("%d", a[1]); return 0; }`,
			`int printf(const char *, ...); short v = 6; int main(void) { v = v >> 1; printf("\n"); printf("%d\n", v); return 0; }`},
		{"negate", "int a; int main(void) { if (a) ; else a = 2; return a; }", "int a; int main(void) { if (!a) a = 2; return a; }"},
		{"unwrap record", "struct S { short x; }; struct S s = {1}; int main(void) { return s.x; }", "short s = 1; int main(void) { return s; }"},
		{"scalar", "int a[2] = {1, 2}; int main(void) { a[1] += 3; return a[1]; }", "int v = 2; int main(void) { v += 3; return v; }"},
		{"inline typedef", "typedef char *T[2]; T a; int main(void) { return !a[0]; }", "char *a[2]; int main(void) { return !a[0]; }"},
		{"inline variable", "int a; int main(void) { char c = a + 1; return c * 2; }", "int a; int main(void) { return (char)(a + 1) * 2; }"},
		{"inline call", "int f(int a) { a++; return a; } int main(void) { int a = 1; return f(a); }", "int main(void) { int a = 1; int av = a; av++; return av; }"},
		{"substitute", "int f(char c) { return c + 1; } int main(void) { return f(2); }", "int main(void) { return (char)2 + 1; }"},
		{"keep else", "int a; int main(void) { if (a++) a = 2; else a = 3; return a; }", "int a; int main(void) { a++; a = 3; return a; }"},
		{"unwrap", "int a; int main(void) { while (a < 3) { a++; continue; } return a; }", "int a; int main(void) { a++; return a; }"},
		{"one iteration", "int a; int main(void) { for (int i = 0; i < 5; i++) a += i; return a; }", "int a; int main(void) { { int i = 4; a += i; } return a; }"},
		{"constant", "unsigned a = 6; int main(void) { return a * 7 > 1; }", "int main(void) { return 42u > 1; }"},
		{"opaque", "static int a[] = {6, 7}; int main(void) { return a[0] * a[1] > 1; }", "int v = 42; int main(void) { return v > 1; }"},
		{"retype", "unsigned long long a; int main(void) { return a; }", "long a; int main(void) { return a; }"},
		{"void", "int a; int f(void) { return a++; } int main(void) { f(); return a; }", "int a; void f(void) { a++; } int main(void) { f(); return a; }"},
		{"prototype", "int f(a) char a; { return a; } int main(void) { return f(1); }", "int f(char a) { return a; } int main(void) { return f(1); }"},
	} {
		editor := observed(t, test.source).Editor(Options{RunTime: true})
		var got []string
		for i, edit := range editor.Edits() {
			if edit.Key.Kind == test.kind {
				text := editor.Apply([]int{i})
				got = append(got, strings.ReplaceAll(oneLine(text.Source), fmt.Sprint("v_", editor.text.nextID+1), "v"))
			}
		}
		if !slices.Contains(got, test.want) {
			t.Errorf("%s on %s\nwant %s\ngot  %s", test.kind, test.source, test.want, strings.Join(got, "\n     "))
		}
	}
}

func TestPolishKeepsWhatHidesWhat(t *testing.T) {
	editor := observed(t, `int abs(int); struct pair { int left; } both; int count; int total = 2;
		int main(void) { int count = abs(total); return count + both.left; }`).Polisher()
	const want = "int abs(int); struct S { int x; } a; int b, c = 2; int main(void) { int b = abs(c); return b + a.x; }"
	if got := oneLine(editor.Apply(sureEdits(editor)).Source); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestVariadicFunctionsKeepTheirHeader(t *testing.T) {
	p := observed(
		t,
		"#include <stdarg.h>\nint f(int n, ...) { va_list list; va_start(list, n); n = va_arg(list, int); va_end(list); return n; }\nint main(void) { return f(1, 2); }",
	)
	for _, source := range []string{p.text.Source, p.Editor(Options{}).Apply(nil).Source} {
		if strings.Contains(source, "__") || strings.Count(source, "#include <stdarg.h>") != 1 {
			t.Errorf("not strict C:\n%s", source)
		}
	}
}

// divergence compares a trace with a variant that stands for a faulty compiler's build.
func divergence(t *testing.T, trace *Trace, right, wrong string) *Divergence {
	t.Helper()
	faulty := strings.Replace(trace.Source(), trace.text, strings.Replace(trace.text, right, wrong, 1), 1)
	return trace.Compare(outputOf(t, trace.Source()), outputOf(t, faulty))
}

func TestTraceLeadsToTheFirstWrongValue(t *testing.T) {
	trace := observed(t, `int printf(const char *, ...);
		short table[] = {4, -9, 7};
		int halve(int i) { return table[i] >> 1; }
		int main(void) { int sum = 0; for (int i = 0; i < 3; i++) sum = sum * 3 + halve(i); printf("%d\n", sum); }`).Trace(AllValues, false)
	// This stands for a compiler that rounds the shift of a negative number towards zero.
	leads := divergence(t, trace, ">> 1", "/ 2").Leads(t.Context())
	first := slices.IndexFunc(leads.changes, func(c change) bool { return c.kind == "isolate" })
	got := strings.ReplaceAll(oneLine(leads.Apply([]int{first}).Source), fmt.Sprint("v_", leads.text.nextID+1), "v")
	if want := `int printf(const char *, ...); short v = -9; int main(void) { printf("%d\n", v >> 1); return 0; }`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if divergence(t, trace, "", "") != nil {
		t.Error("a right run diverges")
	}
}

func TestTraceFindsWrongBranches(t *testing.T) {
	for _, test := range []struct {
		right, wrong, want string
		visit              uint64
	}{
		{"i < 30001", "i <= 30001", "i < 30001", 30002},
		{"case 2", "case 7", "i % 5", 3},
	} {
		trace := observed(t, `int a; int main(void) { for (int i = 0; i < 40000; i++) {
			if (i < 30001) a++;
			switch (i % 5) { case 1: a++; case 2: a--; } } return 0; }`).Trace(AllValues, true)
		found := divergence(t, trace, test.right, test.wrong)
		for !found.IsExact() && found.Refine() {
			found = divergence(t, trace, test.right, test.wrong)
		}
		if first := found.earliest[0]; string(syntax.Print(first.x)) != test.want || first.visit != test.visit {
			t.Errorf("%s: found %s at visit %d", test.wrong, syntax.Print(first.x), first.visit)
		}
	}
}

func TestRecordingsAgreeWithTheInterpreter(t *testing.T) {
	for seed := range uint64(4) {
		generated, err := gen.Generate(gen.FromSeed(seed), gen.Options{Size: 40, Features: gen.AllFeatures})
		if err != nil {
			t.Fatal(err)
		}
		want := observed(t, generated.Text)
		got := NewProgram(want.text, want.unit)
		coverage := got.Coverage()
		if !coverage.Read(outputOf(t, coverage.Source), false) {
			t.Fatalf("seed %d: no coverage", seed)
		}
		values := got.Values()
		values.Read(outputOf(t, values.Source), true)
		compared := 0
		for i, n := range got.nodes {
			x, ok := n.Node.(syntax.Expr)
			if !ok || !n.valued || !want.nodes[i].valued || !x.Info().Type.IsInteger() || got.isIgnored(x) {
				continue
			}
			compared++
			if right := want.nodes[i].visits; n.visits.count != right.count || n.visits.last.value != right.last.value {
				t.Errorf("seed %d: %s: got %v, want %v", seed, syntax.Print(x), n.visits, right)
			}
		}
		if compared == 0 {
			t.Errorf("seed %d: no values", seed)
		}
	}
}

func TestLeadsReachBeyondTheWrongValue(t *testing.T) {
	for _, test := range []struct{ source, right, wrong, want string }{
		// A wrong store shows only when it is read.
		{`int a = 3, *p = &a; int main(void) { *p ^= 1; printf("%d", a); }`, "^= 1", "|= 1",
			`int v = 3; int main(void) { v ^= 1; printf("\n"); printf("%d\n", v); return 0; }`},
		// A wrong read of a bit-field needs its struct, and nothing needs the unused function.
		{`struct S { int x : 9; } a[2] = {{1}, {-1}}; void f(void) {} int main(void) { int i = 1; printf("%d", a[i].x); }`, "int x", "unsigned x",
			`struct S { int x : 9; } a[2] = {{1}, {-1}}; int v = 1; int main(void) { printf("%d\n", a[v].x); return 0; }`},
	} {
		const printf = "int printf(const char *, ...); "
		trace := observed(t, printf+test.source).Trace(OnlyReads, false)
		leads := divergence(t, trace, test.right, test.wrong).Leads(t.Context())
		var got []string
		for i := range leads.Edits() {
			got = append(got, strings.ReplaceAll(oneLine(leads.Apply([]int{i}).Source), fmt.Sprint("v_", leads.text.nextID+1), "v"))
		}
		if !slices.Contains(got, printf+test.want) {
			t.Errorf("want %s\ngot  %s", printf+test.want, strings.Join(got, "\n     "))
		}
	}
}

func TestGeneratedPrograms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	tried, valid := 0, 0
	for seed := range uint64(8) {
		generated, err := gen.Generate(gen.FromSeed(seed), gen.Options{Size: 60, Features: gen.AllFeatures})
		if err != nil {
			t.Fatal(err)
		}
		// The sure cuts leave exactly the line that is wrong.
		lines := slices.Collect(strings.Lines(generated.Output))
		wrong := random.IntN(len(lines))
		editor := observed(
			t,
			generated.Text,
		).Editor(Options{RunTime: true, Expected: generated.Output, Actual: strings.Join(lines[:wrong], "")})
		pruned := editor.Apply(sureEdits(editor)).Source
		if got := outputOf(t, pruned); got != lines[wrong] {
			t.Errorf("seed %d: pruned to print %q, want %q", seed, got, lines[wrong])
		}

		editor = observed(t, pruned).Editor(Options{RunTime: seed%2 == 0, Cascade: Cascade(seed % 3)})
		kinds := map[string]bool{}
		for _, i := range random.Perm(len(editor.Edits())) {
			if kind := editor.Edits()[i].Key.Kind; !kinds[kind] {
				kinds[kind], tried = true, tried+1
				if compiler.Analyze("test.c", editor.Apply([]int{i}).Source, compiler.Options{}).Err() == nil {
					valid++
				}
			}
		}
	}
	if valid < tried*2/3 || tried < 100 {
		t.Errorf("only %d of %d edits left a program that compiles", valid, tried)
	}
}

func TestPruneDropsUnusedEnumerations(t *testing.T) {
	editor := observed(t, "enum { A, B }; enum { C = 1, D }; enum { E }; int main(void) { return E; }").Editor(Options{RunTime: true})
	if got := oneLine(editor.Apply(sureEdits(editor)).Source); strings.Count(got, "enum") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestEveryEditOfALinkedListEnds(t *testing.T) {
	editor := observed(t, "struct L { struct L *next; }; struct L a; int main(void) { return !a.next; }").Editor(Options{RunTime: true})
	for i, edit := range editor.Edits() {
		if !strings.Contains(editor.Apply([]int{i}).Source, "main") {
			t.Errorf("%s loses main", edit.Key.Kind)
		}
	}
}
