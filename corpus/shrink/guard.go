package shrink

import (
	"context"
	"strings"
	"sync"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle"
)

// The interpreter stops at the first undefined operation, and so cannot see what an edit adds after it. Guards can.

// guardFlags are those with which the reference exposes undefined behaviour, the most thorough first.
var guardFlags = [][]string{
	{"-ftrivial-auto-var-init=pattern", "-fno-sanitize-recover=all", "-fsanitize=address,undefined"},
	{"-ftrivial-auto-var-init=pattern", "-fsanitize=address"},
	{"-ftrivial-auto-var-init=pattern", "-fno-sanitize-recover=all", "-fsanitize=undefined"},
	{"-ftrivial-auto-var-init=pattern"},
}

// guard is a build by the reference under which a candidate that is compared must behave as it does without.
type guard struct {
	flags []string
	// trapsAtEnds says that a function which must return a value dies if it reaches its end, as no sanitizer has it do in C.
	trapsAtEnds bool
}

// guardLike has the candidates that are compared pass the most thorough guard that p passes.
func (s *shrinker) guardLike(ctx context.Context, p *program) {
	if g := s.goal; g.comparing {
		g.guard = sync.OnceValues(func() (guard, error) { return g.chooseGuard(ctx, p) })
	}
}

func (g *goal) chooseGuard(ctx context.Context, p *program) (chosen guard, _ error) {
	expected, err := byReference(ctx, g.judge, g.file(p), timeFor(g.symptom.Expected))
	if expected == nil {
		return chosen, err
	}
	if chosen.trapsAtEnds, err = g.passes(ctx, p, guard{trapsAtEnds: true}, *expected); err != nil {
		return chosen, err
	}
	for _, flags := range guardFlags {
		stricter := guard{flags, chosen.trapsAtEnds}
		if passes, err := g.passes(ctx, p, stricter, *expected); passes || err != nil {
			return stricter, err
		}
	}
	return chosen, nil
}

// passes reports whether p behaves as expected under a guard.
func (g *goal) passes(ctx context.Context, p *program, guard guard, expected oracle.Behaviour) (bool, error) {
	guarded := *p
	if guard.trapsAtEnds {
		guarded.text = endingWith(p, "__builtin_trap();", func(def *syntax.FuncDef) bool {
			return def.Declarator.Name != "main" && def.Declarator.Type.Elem.Kind != types.Void
		})
	}
	actual, err := byReference(ctx, g.judge, g.file(&guarded), 5*timeFor(expected), guard.flags...)
	return actual != nil && sameResult(*actual, expected), err
}

// endingWith returns p's text with one more statement at the end of some functions.
func endingWith(p *program, statement string, chosen func(*syntax.FuncDef) bool) string {
	if p.unit == nil {
		return p.text
	}
	var text strings.Builder
	written := 0
	for _, decl := range p.unit.File.Decls {
		if def, ok := decl.(*syntax.FuncDef); ok && chosen(def) {
			// The brace of a function from a header or a macro is not in the text.
			if brace := int(def.Body.End) - 1; brace >= written && brace < len(p.text) && p.text[brace] == '}' {
				text.WriteString(p.text[written:brace] + statement)
				written = brace
			}
		}
	}
	return text.String() + p.text[written:]
}
