package shrink

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

func TestFlagsShrinkByItem(t *testing.T) {
	flags := splitFlags(strings.Fields("-O2 -mllvm -a --param b=1 -fdisable=c,d,e -mllvm -f"))
	left, err := minimise(flags, func(fewer []flag) (bool, error) {
		words := strings.Join(slices.Concat(fewer...), " ")
		return strings.Contains(words, "b=1") && strings.Contains(words, "=c") && strings.Contains(words, "=e"), nil
	})
	if got := strings.Join(joinFlags(left), " "); got != "--param b=1 -fdisable=c,e" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoSymptomIsAnError(t *testing.T) {
	judge, err := oracle.New(t.Context(), toolchain.Config{
		Compilers: []string{"builtin -O2"}, Reference: toolchain.NoReference, Runner: toolchain.Interpreter,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer judge.Close()
	symptom := oracle.Symptom{Kind: oracle.WrongCode, Setup: oracle.Setup{Compiler: "builtin -O2"}, Signature: "status"}
	for _, text := range []string{"int main(void) { return 0; }", "int main(void) { int a; return a; }"} {
		program := oracle.Program{Name: "a.c", Text: []byte(text)}
		_, err := Shrink(t.Context(), judge, program, symptom, Options{})
		if _, none := errors.AsType[*NoSymptomError](err); !none {
			t.Errorf("%s: got %v", text, err)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Shrink(ended, judge, program, symptom, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: got %v", text, err)
		}
	}
}

func TestNoCandidateDoublesAPaste(t *testing.T) {
	c, parent := &checker{level: unreadable}, &program{text: "#define M(a, b) a ## b ## 1\n"}
	if c.text(t.Context(), "#define M(a, b) a ## ## 1\n", parent) != nil ||
		c.text(t.Context(), parent.text, parent) == nil {
		t.Error("only the text with ## ## must be refused")
	}
}

func TestC89GainsNoImplicitInt(t *testing.T) {
	profile := types.AMD64().Profile
	profile.Dialect = types.C89
	model, err := types.NewModel(profile)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"int f(const int a) { return a; }": false, "f(void) { return 0; }": true, "static a;": true, "int f(const a);": true,
	} {
		unit := oracle.Program{Name: "a.c", Text: []byte(text)}.Analyze(model)
		if got := warningsOf(unit, false)[implicitInt]; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestTheGuardRefusesNewUndefinedBehaviour(t *testing.T) {
	testenv.Need(t, "gcc")
	judge, err := oracle.New(t.Context(), toolchain.Config{Compilers: []string{"gcc -O2"}})
	if err != nil {
		t.Fatal(err)
	}
	defer judge.Close()
	g := &goal{judge: judge, input: oracle.Program{Name: "a.c"}}
	withBody := func(body string) *program {
		text := "int f(int a) { " + body + " }\nint main(void) { volatile int unread = f(1); return 0; }"
		return &program{text: text, printed: true, unit: g.input.With([]byte(text)).Analyze(judge.Model())}
	}
	guard, err := g.chooseGuard(t.Context(), withBody("return a;"))
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]bool{"return 0;": true, "if (!a) return 0;": false, "return a << 40;": false} {
		if got, err := g.passes(t.Context(), withBody(body), guard, oracle.Behaviour{}); got != want || err != nil {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}
