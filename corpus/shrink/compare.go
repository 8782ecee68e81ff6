package shrink

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/oracle"
)

// Real programs are often undefined by the letter, run for long, or use what the interpreter lacks. Such a program is
// shrunk by comparison: the reference's build of a candidate says what to expect of it. As soon as a candidate is short
// and defined, the interpreter takes over for good.

const (
	// shortRun is the number of steps for which an input is interpreted if the reference can stand in, and
	// shortCandidateRun the same for a candidate.
	shortRun, shortCandidateRun = 50_000_000, 3_000_000
	// lastRun is the same for a result, in the hope that it proves defined after all.
	lastRun = 1_000_000_000
	// stepTime is the time that the oracle allows a native run for each step of the interpreter's.
	stepTime = 200 * time.Nanosecond
	// mostValued is the number of statements that a program may run for all its values to be recorded.
	mostValued = 30_000_000
)

// undefinedKind returns what the interpreter's messages about one kind of undefined behaviour have in common.
func undefinedKind(message string) string {
	for _, phrase := range []string{
		"uninitialised", "lifetime", "freed", "null", "misaligned", "where its type is", "pointer arithmetic", "outside",
		"overflow", "shift", "division", "unsequenced", "restrict", "read-only", "pointers into two",
	} {
		if strings.Contains(message, phrase) {
			return phrase
		}
	}
	words := strings.Fields(message)
	return strings.Join(words[:min(len(words), 2)], " ")
}

// mayRun reports whether a program seems to have a main function.
func mayRun(program oracle.Program, unit *sema.Unit) bool {
	if unit == nil || unit.Diagnostics.Fatal() || len(program.Others) > 0 {
		return slices.ContainsFunc(program.Units(), func(file oracle.Program) bool {
			return strings.Contains(string(file.Text), "main")
		})
	}
	return slices.ContainsFunc(unit.File.Symbols, func(s *syntax.Symbol) bool { return s.Name == "main" && s.Def != nil })
}

// byReference returns how the reference's build of a program behaves, or nil if there is none or it does not exit. Its
// steps stand for the time that it took.
func byReference(
	ctx context.Context, judge *oracle.Oracle, program oracle.Program, limit time.Duration, flags ...string,
) (*oracle.Behaviour, error) {
	started := time.Now()
	behaviour, _, err := judge.Behaviour(ctx, oracle.Setup{Compiler: judge.Toolchain.Reference.Name, Options: flags}, program, limit)
	if behaviour == nil || behaviour.Death != "" {
		return nil, err
	}
	behaviour.Steps = int64(time.Since(started) / stepTime)
	return behaviour, nil
}

func timeFor(behaviour oracle.Behaviour) time.Duration {
	return time.Duration(behaviour.Steps)*stepTime + 200*time.Millisecond
}

func sameResult(a, b oracle.Behaviour) bool { return a.Output == b.Output && a.Status == b.Status }

// compare returns the symptom of the first compiler under test that crashes on a program, or whose build differs from the
// reference's. Without one, agreed says whether every build ran and behaved like the reference's.
func compare(ctx context.Context, judge *oracle.Oracle, program oracle.Program) (_ *oracle.Symptom, agreed bool, _ error) {
	expected, err := byReference(ctx, judge, program, 0)
	if expected == nil {
		return nil, false, err
	}
	agreed = true
	for _, setup := range judge.Setups(program) {
		symptom, obstacle, err := judge.Observe(ctx, setup, &oracle.Examination{Program: program, Expected: *expected})
		if err != nil {
			return nil, false, err
		}
		if symptom != nil && symptom.Kind != oracle.RejectsValid {
			return symptom, false, nil
		}
		agreed = agreed && symptom == nil && obstacle == ""
	}
	return nil, agreed, nil
}

// tryByComparison is try for a program that the interpreter does not judge.
func (g *goal) tryByComparison(ctx context.Context, p *program, symptom oracle.Symptom) (*oracle.Symptom, error) {
	expected, err := byReference(ctx, g.judge, g.file(p), timeFor(symptom.Expected))
	if expected == nil {
		return nil, err
	}
	if !p.interpreted {
		p.expected = *expected
	}
	shown, err := g.judge.Try(ctx, symptom, g.file(p), *expected)
	if shown == nil || g.guard == nil || p.interpreted || p.carved {
		return shown, err
	}
	guard, err := g.guard()
	if err != nil {
		return nil, err
	}
	if passes, err := g.passes(ctx, p, guard, *expected); !passes {
		return nil, err
	}
	return shown, nil
}

// endComparison hands the shrink over to the interpreter, now that p is defined.
func (s *shrinker) endComparison(p *program) {
	s.goal.comparing, s.goal.guard = false, nil
	s.checker.level = defined
	s.options.notice(fmt.Sprintf("down to a defined program of %d tokens, which the interpreter judges", p.size.tokens))
}

// record has the reference observe the run of p, which is indexed. Its values are recorded too if they are wanted and
// the run is short.
func (s *shrinker) record(ctx context.Context, p *program, values bool) error {
	limit := 10 * timeFor(s.goal.symptom.Expected)
	if !p.covered {
		p.covered = true
		coverage := p.indexed.Coverage()
		output, err := s.outputOf(ctx, s.reference(), coverage.Source, limit)
		if err != nil || !coverage.Read(output, false) {
			return err
		}
	}
	if visits := p.indexed.Visits(); !values || p.valued || visits == 0 || visits > mostValued {
		return nil
	}
	p.valued = true
	recording := p.indexed.Values()
	output, err := s.outputOf(ctx, s.reference(), recording.Source, limit)
	recording.Read(output, true)
	return err
}

func (s *shrinker) reference() oracle.Setup {
	return oracle.Setup{Compiler: s.goal.judge.Toolchain.Reference.Name}
}

// outputOf returns what a trace or a recording prints, however it ends. That is nothing if it cannot be built.
func (s *shrinker) outputOf(ctx context.Context, setup oracle.Setup, text string, limit time.Duration) (string, error) {
	behaviour, _, err := s.goal.judge.Behaviour(ctx, setup, s.goal.file(&program{text: text, printed: true}), limit)
	if behaviour == nil {
		return "", err
	}
	return behaviour.Output, nil
}
