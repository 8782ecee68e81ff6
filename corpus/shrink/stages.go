package shrink

import (
	"context"
	"slices"

	"github.com/diffcc/diffcc/corpus/shrink/lexical"
	"github.com/diffcc/diffcc/corpus/shrink/plan"
	"github.com/diffcc/diffcc/corpus/shrink/typed"
)

const (
	// pruneRounds bounds the in-process cuts that are made before the first try.
	pruneRounds = 6
	// tokenEditLimit is the size up to which a printed program is also edited token by token.
	tokenEditLimit = 400
)

// shrink runs the stages that suit the input.
func (s *shrinker) shrink(ctx context.Context) error {
	if s.checker.level == unreadable {
		return s.editText(ctx)
	}
	started, err := s.start(ctx)
	if err == nil && !started {
		s.options.notice("the symptom does not survive reprinting, so the original text is edited token by token")
		if err = s.editText(ctx); err == nil && len(s.history) > 1 {
			started, err = s.start(ctx)
		}
	}
	if err != nil || !started || s.options.Quick {
		return err
	}
	if err := s.editTree(ctx); err != nil {
		return err
	}
	if err := s.descend(ctx, s.polisher); err != nil {
		return err
	}
	if s.checker.level == compiles && s.goal.script != "" {
		// Nothing is promised of the result, so the script alone may decide.
		s.checker.level = unreadable
		return s.editText(ctx)
	}
	return nil
}

// start moves from the text as it was given to its printed tree, cut down by what its run showed. It
// reports whether the symptom survived.
func (s *shrinker) start(ctx context.Context) (bool, error) {
	printed := s.checker.reprint(ctx, s.current)
	if printed == nil {
		return false, nil
	}
	if s.runTime {
		printed.symptom = s.current.symptom
		pruned := s.prune(ctx, printed)
		found, err := s.followTrace(ctx, pruned)
		if found == nil && err == nil && pruned != printed {
			found, err = s.ifVerified(ctx, pruned)
		}
		if found != nil || err != nil {
			return true, s.adopt(found, err)
		}
		// A script that needs what never runs is about compiling.
		s.runTime = s.goal.script == "" || pruned == printed
	}
	found, err := s.ifVerified(ctx, printed)
	return found != nil, s.adopt(found, err)
}

func (s *shrinker) ifVerified(ctx context.Context, p *program) (*program, error) {
	ok, err := s.verify(ctx, p)
	if !ok {
		s.failed[digestOf(p)] = true
		return nil, err
	}
	return p, nil
}

// prune makes the edits that the run shows to be harmless, without spending a try.
func (s *shrinker) prune(ctx context.Context, p *program) *program {
	for range pruneRounds {
		editor := s.treeEditor(ctx, p, typed.DropUnused)
		planner := plan.New(editor.edits, nil, typed.Sure)
		var smaller *program
		for attempts := 0; smaller == nil && attempts < 4*pruneRounds && ctx.Err() == nil; attempts++ {
			batch := planner.Next()
			if batch == nil {
				break
			}
			smaller = editor.apply(batch)
		}
		if smaller == nil || smaller.size.compare(p.size) >= 0 {
			break
		}
		p = smaller
	}
	return p
}

// followTrace finds where in p the first wrong value arises, and returns a program that is cut down to
// that place and has the symptom, or nil.
func (s *shrinker) followTrace(ctx context.Context, p *program) (*program, error) {
	if !s.instruments || p.size.tokens < bundleTokens/20 {
		return nil, nil
	}
	trace := s.indexed(ctx, p).Trace()
	if trace == nil {
		return nil, nil
	}
	if !s.affords(1) {
		return nil, errOutOfTries
	}
	traced, err := s.goal.observe(ctx, trace.Source, 10*p.expected.Steps, len(p.expected.Output)+typed.TraceBytes)
	if s.count(); traced == nil {
		return nil, err
	}
	return s.improve(ctx, p, s.checked(ctx, p, trace.Leads(ctx, traced.Output)), plan.Memory{})
}

// editTree makes typed edits, and token edits for what those miss, to a fixed point.
func (s *shrinker) editTree(ctx context.Context) error {
	cascades := []typed.Cascade{typed.KeepFunctions, typed.KeepAll}
	if s.runTime {
		cascades[0] = typed.DropUnused
		if s.goal.script == "" {
			cascades = cascades[:1]
		}
	}
	for _, cascade := range cascades {
		err := s.descend(ctx, func(ctx context.Context, p *program) editor { return s.treeEditor(ctx, p, cascade) }, s.printedTokenEditor)
		if err != nil {
			return err
		}
	}
	return nil
}

// editText makes edits by brackets, lines and tokens to a fixed point.
func (s *shrinker) editText(ctx context.Context) error {
	for _, thorough := range []bool{false, true} {
		err := s.descend(ctx, func(ctx context.Context, p *program) editor {
			return tokenEditor(p, p.text, thorough, func(text string) *program { return s.checker.text(ctx, text, p) })
		})
		if err != nil || s.options.Quick {
			return err
		}
	}
	return nil
}

// descend exhausts each kind of editor in turn, until none of them can improve the current program.
// What was learnt about edits is forgotten between turns, as other edits may have cleared their way.
func (s *shrinker) descend(ctx context.Context, kinds ...func(context.Context, *program) editor) error {
	exhausted := make([]*program, len(kinds))
	for turn := 0; slices.ContainsFunc(exhausted, func(p *program) bool { return p != s.current }); turn = (turn + 1) % len(kinds) {
		if exhausted[turn] == s.current {
			continue
		}
		exhausted[turn] = s.current
		for memory := (plan.Memory{}); ; {
			better, err := s.improve(ctx, s.current, kinds[turn](ctx, s.current), memory)
			if err := s.adopt(better, err); err != nil {
				return err
			}
			if better == nil {
				break
			}
		}
	}
	return nil
}

// indexed returns the index of a printed program, with its run observed if it has one.
func (s *shrinker) indexed(ctx context.Context, p *program) *typed.Program {
	if p.indexed == nil {
		p.indexed = typed.NewProgram(p.tree, p.unit.File, p.unit.Model)
		if s.checker.level == defined {
			p.indexed.Observe(ctx)
		}
	}
	return p.indexed
}

func (s *shrinker) treeEditor(ctx context.Context, p *program, cascade typed.Cascade) editor {
	options := typed.Options{Cascade: cascade, RunTime: s.runTime}
	if p.symptom.Signature == wrongOutput {
		options.Expected, options.Actual = p.symptom.Expected.Output, p.symptom.Actual.Output
	}
	return s.checked(ctx, p, s.indexed(ctx, p).Editor(options))
}

func (s *shrinker) polisher(ctx context.Context, p *program) editor {
	return s.checked(ctx, p, s.indexed(ctx, p).Polisher())
}

func (s *shrinker) checked(ctx context.Context, p *program, edits *typed.Editor) editor {
	return editor{edits.Edits(), func(batch []int) *program { return s.checker.tree(ctx, edits.Apply(batch), p) }}
}

func (s *shrinker) printedTokenEditor(ctx context.Context, p *program) editor {
	if p.size.tokens > tokenEditLimit {
		return editor{}
	}
	return tokenEditor(p, p.tree.Source, false, func(text string) *program { return s.checker.formatted(ctx, text, p) })
}

func tokenEditor(p *program, text string, thorough bool, check func(string) *program) editor {
	if p.tokens == nil {
		p.tokens = lexical.Read(text)
	}
	edits := lexical.NewEditor(p.tokens, thorough)
	return editor{edits.Edits(), func(batch []int) *program {
		tokens := edits.Apply(batch)
		edited := check(tokens.String())
		if edited != nil {
			edited.tokens = tokens
		}
		return edited
	}}
}
