package shrink

import (
	"context"
	"slices"

	"github.com/diffcc/diffcc/corpus/shrink/internal/lexical"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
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
		if readable, err := s.editUnreadable(ctx); !readable || err != nil {
			return err
		}
	}
	started, err := s.start(ctx)
	if err == nil && !started {
		if err := s.checkInput(ctx); err != nil {
			return err
		}
		if preprocessed, err := s.preprocess(ctx); err != nil {
			return err
		} else if preprocessed {
			return s.shrink(ctx)
		}
		s.options.notice("the symptom does not survive reprinting, so the original text is edited token by token")
		s.guardLike(ctx, s.current)
		if err = s.editText(ctx); err == nil && len(s.history) > 1 {
			started, err = s.start(ctx)
		}
		if err == nil && !started && !s.options.Quick {
			return s.editAroundMacros(ctx)
		}
	}
	if err != nil || !started || s.options.Quick {
		return err
	}
	if err := s.editTree(ctx); err != nil {
		return err
	}
	if err := s.dropDeadStores(ctx); err != nil {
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

// editUnreadable edits by tokens until the front end can read what is left, and reports whether it can.
func (s *shrinker) editUnreadable(ctx context.Context) (readable bool, err error) {
	if err := s.checkInput(ctx); err != nil {
		return false, err
	}
	if _, err := s.preprocess(ctx); err != nil || s.checker.level != unreadable {
		return err == nil, err
	}
	for _, depth := range []lexical.Depth{lexical.Slices, lexical.Outline} {
		if err := s.editTextBy(ctx, lexical.Options{Depth: depth}); err != nil || s.options.Quick {
			return false, err
		}
		if readable, err := s.reread(ctx); readable || err != nil {
			return readable, err
		}
	}
	s.guardLike(ctx, s.current)
	if err := s.editText(ctx); err != nil {
		return false, err
	}
	return s.reread(ctx)
}

// start moves from the text as it was given to its printed tree, cut down by what its run showed. It
// reports whether the symptom survived.
func (s *shrinker) start(ctx context.Context) (bool, error) {
	if s.checker.runTime {
		printed := s.checker.reprint(ctx, s.current)
		if printed == nil {
			return false, nil
		}
		printed.symptom, s.spelledOut = s.current.symptom, printed.size.tokens
		s.reportProgress()
		pruned, err := s.prune(ctx, printed)
		if err != nil {
			return false, err
		}
		err = s.localise(ctx, printed, pruned)
		if s.current.printed || err != nil || pruned == printed {
			return s.current.printed, err
		}
		// A script that needs what never runs is about compiling.
		s.checker.runTime = s.goal.script == ""
	}
	if !s.checker.runTime {
		if err := s.editTextBy(ctx, lexical.Options{Depth: lexical.Slices}); err != nil {
			return false, err
		}
	}
	printed := s.checker.reprint(ctx, s.current)
	if printed == nil {
		return false, nil
	}
	found, err := s.verify(ctx, printed)
	if err := s.adopt(found, err); found == nil || err != nil {
		return false, err
	}
	return true, s.traceWhole(ctx)
}

// prune makes the edits that the run shows to be harmless, without spending a try.
func (s *shrinker) prune(ctx context.Context, p *program) (*program, error) {
	for range pruneRounds {
		if err := s.observe(ctx, p, false); err != nil {
			return nil, err
		}
		editor := s.treeEditor(ctx, p, typed.Options{})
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
		if !p.interpreted {
			break // another round would cost a run of the reference
		}
	}
	return p, nil
}

// editTree makes typed edits, and token edits for what those miss, to a fixed point.
func (s *shrinker) editTree(ctx context.Context) error {
	s.guardLike(ctx, s.current)
	passes := []typed.Options{
		{Cascade: typed.KeepFunctions, Outline: true},
		{Cascade: typed.KeepFunctions},
		{Cascade: typed.KeepAll},
	}
	switch {
	case s.checker.runTime && s.goal.script == "":
		passes = []typed.Options{{}}
	case s.checker.runTime:
		passes = []typed.Options{{}, {Cascade: typed.KeepAll}}
	}
	for _, options := range passes {
		kinds := []editing{func(ctx context.Context, p *program) editor { return s.treeEditor(ctx, p, options) }}
		if !options.Outline {
			kinds = append(kinds, s.printedTokenEditor)
		}
		if err := s.descend(ctx, kinds...); err != nil {
			return err
		}
	}
	return nil
}

// dropDeadStores tries each store that nothing reads by itself. A bundle may have said wrongly that it is needed.
func (s *shrinker) dropDeadStores(ctx context.Context) error {
	credit := s.bundleCredit
	s.bundleCredit = 0
	defer func() { s.bundleCredit = credit }()
	return s.descend(ctx, func(ctx context.Context, p *program) editor {
		return s.checked(ctx, p, s.indexed(ctx, p).DeadStores())
	})
}

// editAroundMacros makes typed edits to all but the functions that use the preprocessor.
func (s *shrinker) editAroundMacros(ctx context.Context) error {
	before, kept := s.current, newVerbatim(s.current)
	if len(kept.bodies) == 0 || s.checker.split {
		return nil
	}
	s.checker.verbatim = kept
	var err error
	if restored := s.checker.formatted(ctx, before.text, before); restored != nil {
		err = s.adopt(s.verify(ctx, restored))
	}
	if err == nil && s.current != before {
		err = s.editTree(ctx)
	}
	if err == nil && s.current != before {
		err = s.descend(ctx, s.polisher)
	}
	s.checker.verbatim = nil
	if err != nil || s.current == before {
		return err
	}
	s.current.tokens = nil
	return s.editText(ctx)
}

// editText makes edits by brackets, lines and tokens to a fixed point.
func (s *shrinker) editText(ctx context.Context) error {
	for _, depth := range []lexical.Depth{lexical.Slices, lexical.Outline, lexical.Plausible} {
		if err := s.editTextBy(ctx, lexical.Options{Depth: depth}); err != nil || s.options.Quick {
			return err
		}
	}
	// Edits that break the syntax are many. They are worth trying if they cost no process, or if it does not matter.
	last := lexical.Options{Depth: lexical.Reckless, Thorough: true}
	if s.checker.level == unreadable {
		broken, err := s.verify(ctx, s.checker.text(ctx, "= =\n"+s.current.text, s.current))
		if err != nil {
			return err
		}
		if broken == nil {
			last.Depth = lexical.Plausible
		}
	}
	return s.editTextBy(ctx, last)
}

func (s *shrinker) editTextBy(ctx context.Context, options lexical.Options) error {
	return s.descend(ctx, func(ctx context.Context, p *program) editor {
		return s.tokenEditor(p, p.text, options, func(text string) *program { return s.checker.text(ctx, text, p) })
	})
}

// editing is a kind of editor.
type editing func(context.Context, *program) editor

// descend exhausts each kind of editor in turn, until none of them can improve the current program.
// What was learnt about edits is forgotten between turns and after big cuts, which may have cleared their way.
func (s *shrinker) descend(ctx context.Context, kinds ...editing) error {
	exhausted := make([]*program, len(kinds))
	for turn := 0; slices.ContainsFunc(exhausted, func(p *program) bool { return p != s.current }); turn = (turn + 1) % len(kinds) {
		if exhausted[turn] == s.current {
			continue
		}
		exhausted[turn] = s.current
		for memory, since := (plan.Memory{}), s.current.size.tokens; ; {
			if s.current.size.tokens < since/4 {
				memory, since = plan.Memory{}, s.current.size.tokens
			}
			if err := s.retrace(ctx); err != nil {
				return err
			}
			if err := s.observe(ctx, s.current, true); err != nil {
				return err
			}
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
