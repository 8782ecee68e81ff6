package shrink

import (
	"context"

	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
)

// localiser cuts a program that runs down to the place of its fault. Pruning may have lost the symptom, and an excerpt
// of the pruned program still have it.
type localiser struct {
	*shrinker
	before        *program // the current one when it began
	whole, pruned *program
	verified      bool // the pruned program has had its try
}

// localise takes each step that the size of the current program calls for, given that program as printed.
func (s *shrinker) localise(ctx context.Context, whole, pruned *program) error {
	l := &localiser{shrinker: s, before: s.current, whole: whole, pruned: pruned}
	traceBy := func(reach typed.Reach) func(context.Context) error {
		return func(ctx context.Context) error {
			if reach != typed.AllValues && !l.advanced() {
				return nil
			}
			return s.adopt(s.followTrace(ctx, l.subject(), reach))
		}
	}
	first, second := traceBy(typed.AllValues), l.carveOneCall
	if !pruned.interpreted {
		// A trace then takes three builds of a larger program, and carving two.
		first, second = second, first
	}
	for _, step := range []func(context.Context) error{
		first, second, l.verifyPruned, traceBy(typed.OnlyReads), l.surveySubject, traceBy(typed.OutsideLoops),
	} {
		if err := step(ctx); err != nil {
			return err
		}
		if s.current.carved && !whole.carved {
			return s.localiseCarved(ctx, s.current)
		}
	}
	return nil
}

// localiseCarved begins again, since one call runs far less of the program than all did.
func (s *shrinker) localiseCarved(ctx context.Context, carved *program) error {
	pruned, err := s.prune(ctx, carved)
	if err != nil {
		return err
	}
	if err := s.localise(ctx, carved, pruned); err != nil || s.current != carved {
		return err
	}
	return s.traceWhole(ctx)
}

// traceWhole is for a program whose pruning gave the optimiser what it needs to avoid its bug.
func (s *shrinker) traceWhole(ctx context.Context) error {
	for _, reach := range []typed.Reach{typed.AllValues, typed.OnlyReads, typed.OutsideLoops} {
		if found, err := s.followTrace(ctx, s.current, reach); found != nil || err != nil {
			return s.adopt(found, err)
		}
	}
	return nil
}

func (l *localiser) advanced() bool { return l.current != l.before }

// subject returns the pruned program until a later one has shown the symptom.
func (l *localiser) subject() *program {
	if l.advanced() {
		return l.current
	}
	return l.pruned
}

func (l *localiser) verifyPruned(ctx context.Context) error {
	if l.advanced() || l.verified || l.pruned == l.current {
		return nil
	}
	l.verified = true
	return l.adopt(l.verify(ctx, l.pruned))
}

func (l *localiser) surveySubject(ctx context.Context) error {
	return l.adopt(l.survey(ctx, l.subject()))
}

// carveOneCall goes back to the whole program if the pruned one has lost the symptom.
func (l *localiser) carveOneCall(ctx context.Context) error {
	from := l.subject()
	if !l.tracesHelp() || l.options.Quick || from.size.tokens < leastCarved || l.whole.carved {
		return nil
	}
	carved, err := l.carve(ctx, from, typed.EveryFunction)
	if carved != nil || err != nil {
		return l.adopt(carved, err)
	}
	if err := l.verifyPruned(ctx); err != nil {
		return err
	}
	if !l.advanced() && l.pruned != l.whole {
		from = l.whole
		if carved, err = l.carve(ctx, from, typed.EveryFunction); carved != nil || err != nil {
			return l.adopt(carved, err)
		}
	}
	return l.adopt(l.carve(ctx, from, typed.ExposedFunctions))
}
