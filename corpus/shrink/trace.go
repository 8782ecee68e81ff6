package shrink

import (
	"context"
	"time"

	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/interp"
)

const (
	// leastTraced is the size below which a trace saves no tries.
	leastTraced = 120
	// leastRetraced is the same for a further trace, after the first has led nowhere.
	leastRetraced = 1000
	// leadTries bounds the tries that follow up one trace.
	leadTries = 8
	// A survey gets one try for so many tokens of the program, up to a limit.
	tokensPerSurveyTry, mostSurveyTries = 600, 40
	// traceRounds bounds how often a trace is run, each time with more detail.
	traceRounds = 3
	// tracedSteps is how many times more steps than the program itself its trace may take.
	tracedSteps = 100
	// movedMemory, added to a program, moves its heap and so changes what depends on addresses.
	movedMemory = "char diffcc_padding[1234567];\n"
)

// tracesHelp reports whether a program that only prints a wrong value would meet the goal.
func (s *shrinker) tracesHelp() bool {
	return s.instruments && (s.goal.symptom.Signature == oracle.WrongOutput || s.goal.anyWrongCode)
}

// survey tries an excerpt of each statement that ran in p, in bundles. It finds the faults that a trace hides.
func (s *shrinker) survey(ctx context.Context, p *program) (*program, error) {
	if !s.tracesHelp() || s.bundleCredit <= 0 || s.options.Quick || p.size.tokens < leastRetraced {
		return nil, nil
	}
	if err := s.observe(ctx, p, true); err != nil {
		return nil, err
	}
	return s.improveWithin(ctx, min(2+p.size.tokens/tokensPerSurveyTry, mostSurveyTries), p, s.checked(ctx, p, p.indexed.Survey()))
}

// followTrace finds where in p the first wrong value or branch arises, and returns a program that is cut down to
// that place and has the symptom, or nil.
func (s *shrinker) followTrace(ctx context.Context, p *program, reach typed.Reach) (*program, error) {
	worthwhile := p.size.tokens >= leastTraced
	if reach != typed.AllValues {
		worthwhile = p.size.tokens >= leastRetraced && !s.options.Quick
	}
	if !s.tracesHelp() || !worthwhile {
		return nil, nil
	}
	s.traced = p.size.tokens
	if err := s.observe(ctx, p, false); err != nil {
		return nil, err
	}
	trace := p.indexed.Trace(reach, s.goal.symptom.Actual.Death != "")
	for round := 1; trace != nil; round++ {
		divergence, err := s.runTrace(ctx, p, trace, round == 1)
		if divergence == nil {
			return nil, err
		}
		last := round == traceRounds || s.options.Quick || !divergence.Refine()
		if last || divergence.IsExact() {
			if found, err := s.followLeads(ctx, p, divergence); found != nil || err != nil || last {
				return found, err
			}
		}
	}
	return nil, nil
}

// runTrace returns where the faulty compiler's build of a trace of p departs from a right run, or nil.
func (s *shrinker) runTrace(ctx context.Context, p *program, trace *typed.Trace, first bool) (*typed.Divergence, error) {
	source, started := trace.Source(), time.Now()
	expected, err := s.rightOutput(ctx, p, source)
	if expected == "" {
		return nil, err
	}
	limit := time.Second/2 + time.Since(started)
	if first && !p.interpreted {
		again, err := s.rightOutput(ctx, p, source+movedMemory)
		if err != nil {
			return nil, err
		}
		trace.IgnoreNoise(expected, again)
	}
	actual, err := s.outputOf(ctx, s.goal.symptom.Setup, source, limit)
	s.count()
	if actual == "" {
		return nil, err
	}
	return trace.Compare(expected, actual), nil
}

// rightOutput returns what a trace of p must print.
func (s *shrinker) rightOutput(ctx context.Context, p *program, source string) (string, error) {
	if !p.interpreted {
		return s.outputOf(ctx, s.reference(), source, time.Minute)
	}
	unit := s.checker.analyze(source, true)
	if unit.Diagnostics.Fatal() {
		return "", nil
	}
	options := interp.Options{Steps: tracedSteps * (p.expected.Steps + spareSteps), Reuse: s.checker.workspaces}
	return string(interp.Judge(ctx, unit, options).Stdout), ctx.Err()
}

func (s *shrinker) followLeads(ctx context.Context, p *program, divergence *typed.Divergence) (*program, error) {
	if p.interpreted {
		return s.improveWithin(ctx, leadTries, p, s.checked(ctx, p, divergence.Leads(ctx)))
	}
	s.guardLike(ctx, p)
	recording := divergence.Recording()
	output, err := s.outputOf(ctx, s.reference(), recording.Source, time.Minute)
	if err != nil {
		return nil, err
	}
	return s.improveWithin(ctx, leadTries, p, s.checked(ctx, p, divergence.RecordedLeads(recording, output)))
}

// retrace follows a new trace once the program is a third of the size at the last one: by then the fault has
// less around it, and may be elsewhere.
func (s *shrinker) retrace(ctx context.Context) error {
	if tokens := s.current.size.tokens; !s.current.printed || tokens < leastRetraced/2 || tokens > s.traced/3 {
		return nil
	}
	return s.adopt(s.followTrace(ctx, s.current, typed.AllValues))
}
