package shrink

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/lexical"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
	"github.com/diffcc/diffcc/oracle"
)

// observe has the reference observe the run of a printed program that is shrunk by comparison. It also records the
// values if they are wanted.
func (s *shrinker) observe(ctx context.Context, p *program, values bool) error {
	if !p.printed {
		return nil
	}
	s.indexed(ctx, p)
	if p.interpreted || s.checker.level != compared {
		return nil
	}
	return s.record(ctx, p, values)
}

// indexed returns the index of a printed program, with its run observed if the interpreter judges it.
func (s *shrinker) indexed(ctx context.Context, p *program) *typed.Program {
	if p.indexed == nil {
		p.indexed = typed.NewProgram(p.tree, p.unit)
		p.indexed.LinkWith(s.checker.others)
		if p.interpreted {
			p.indexed.Observe(ctx, s.checker.workspaces)
		}
	}
	return p.indexed
}

func (s *shrinker) treeEditor(ctx context.Context, p *program, options typed.Options) editor {
	options.RunTime = s.checker.runTime
	if p.symptom.Signature == oracle.WrongOutput {
		options.Expected, options.Actual = p.symptom.Expected.Output, p.symptom.Actual.Output
	}
	return s.checked(ctx, p, s.indexed(ctx, p).Editor(options))
}

func (s *shrinker) polisher(ctx context.Context, p *program) editor {
	// Once all else is done, main's last return can go unless the symptom is a wrong exit status.
	mayFallOff := !s.checker.model.Freestanding && s.checker.model.Dialect.AtLeast(types.C99)
	if mayFallOff && p.symptom.Signature != oracle.WrongStatus {
		p.warnings[implicitReturn] = true
	}
	return s.checked(ctx, p, s.indexed(ctx, p).Polisher())
}

func (s *shrinker) checked(ctx context.Context, p *program, edits *typed.Editor) editor {
	return s.guarded(edits.Edits(), func(batch []int) *program {
		edited := s.checker.tree(ctx, edits.Apply(batch), p)
		if edited != nil && !edited.defined && edits.IsExcerpt(batch) {
			return nil
		}
		return edited
	})
}

func (s *shrinker) printedTokenEditor(ctx context.Context, p *program) editor {
	if p.size.tokens > tokenEditLimit {
		return editor{}
	}
	return s.tokenEditor(p, p.tree.Source, lexical.Options{Depth: lexical.Plausible},
		func(text string) *program { return s.checker.formatted(ctx, text, p) })
}

func (s *shrinker) tokenEditor(p *program, text string, options lexical.Options, check func(string) *program) editor {
	if p.tokens == nil {
		p.tokens = lexical.Read(text)
	}
	edits := lexical.NewEditor(p.tokens, options)
	return s.guarded(edits.Edits(), func(batch []int) *program {
		tokens := edits.Apply(batch)
		edited := check(tokens.String())
		if edited != nil {
			edited.tokens = tokens
		}
		return edited
	})
}

// guarded returns an editor that survives a bug in diffcc itself. Candidates are stranger than any program
// that people write, and one that panics the front end or the interpreter should not cost the user a finding.
func (s *shrinker) guarded(edits []plan.Edit, apply func([]int) *program) editor {
	return editor{edits, func(batch []int) *program {
		defer func() {
			if cause := recover(); cause != nil && !s.panicked {
				s.panicked = true
				s.options.notice(fmt.Sprintf("internal error in diffcc; going on without the candidate: %v\n%s", cause, debug.Stack()))
			}
		}()
		return apply(batch)
	}}
}
