package lexical

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// results returns what each edit of one kind makes of text by itself.
func results(text, kind string) []string {
	editor := NewEditor(Read(text), Options{Depth: Plausible})
	var texts []string
	for i, edit := range editor.Edits() {
		if edit.Key.Kind == kind {
			texts = append(texts, editor.Apply([]int{i}).String())
		}
	}
	return texts
}

func TestSavedFormsReadAlike(t *testing.T) {
	const clean = "#define A(x) x\n// note\nint a::b /* c */ = A(1);\n  f(); // d\n"
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), strings.TrimSuffix(clean, "\n")} {
		if diff := cmp.Diff(clean, Read(text).String()); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestUnusedDeclarationsGoWithTheirLastUser(t *testing.T) {
	const text = `#define N 3
typedef struct S { int m[N]; } T;
enum { A, B };
T (*table)(int);
int unused;
int helper(void) { return 1; }
struct S f(void) { return table(B + helper()); }
`
	const want = "int unused;\nint helper(void) { return 1; }\n"
	if got := results(text, "drop item"); !slices.Contains(got, want) {
		t.Errorf("no edit leaves %q:\n%q", want, got)
	}
}

func TestConditionalsGoInPairs(t *testing.T) {
	got := results("#if A\n#ifdef B\nx\n#endif\n#endif\n", "unwrap conditional")
	if diff := cmp.Diff([]string{"#if A\nx\n#endif\n", "#ifdef B\nx\n#endif\n"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoEditOfAnyTextGrowsIt(t *testing.T) {
	pieces := strings.Fields(
		`( ) { } [ ] ; , = * a b 1 # define if endif struct enum else do " ' /* */ // \ __attribute__`,
	)
	pieces = append(pieces, "\n", "\n", "\r\n", "\x00", "\xff")
	random := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		var text strings.Builder
		for range random.IntN(30) {
			text.WriteString(pieces[random.IntN(len(pieces))] + " "[:random.IntN(2)])
		}
		file := Read(text.String())
		editor := NewEditor(file, Options{Depth(1 + random.IntN(3)), random.IntN(2) == 0})
		for i, edit := range editor.Edits() {
			if edited := editor.Apply([]int{i}); edited.Len() > file.Len() || edit.Gain <= 0 ||
				edited.Len() > 0 && edited.String() == "" {
				t.Fatalf("%q: %v gives %q", text.String(), edit, edited)
			}
		}
	}
}
