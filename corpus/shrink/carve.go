package shrink

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// leastCarved is the size below which ordinary edits are quicker than the three builds that carving takes.
const leastCarved = 2000

// faultyCall is a call in which the fault shows if only that call runs the faulty compiler's code.
type faultyCall struct {
	function typed.Function
	number   int64 // from 1; 0 if no single call is enough
}

// carve returns a program that makes only one call of p, and has the symptom; or nil.
func (s *shrinker) carve(ctx context.Context, p *program, among typed.Divertible) (*program, error) {
	if err := s.observe(ctx, p, false); err != nil {
		return nil, err
	}
	call, err := s.goal.findFaultyCall(ctx, p.indexed, among)
	s.count()
	if call == nil {
		return nil, err
	}
	if call.function.Name != s.faultyFunction {
		s.faultyFunction = call.function.Name
		s.options.notice(call.String())
	}
	if call.number == 0 {
		return nil, nil
	}
	capture := p.indexed.Capture(call.function, call.number)
	captured, _, err := s.goal.judge.Behaviour(ctx, s.reference(), oracle.Program{
		Name: "capture.c", Text: []byte(capture.Source), Folder: s.goal.input.Folder,
		Others: []oracle.SourceFile{{Name: "runtime.c", Text: []byte(capture.Runtime)}},
	}, time.Minute)
	if captured == nil {
		return nil, err
	}
	carving := capture.Carve(captured.Output)
	if carving == nil {
		return nil, nil
	}
	if s.goal.comparing {
		s.checker.admitUndefinedOf(ctx, carving.Apply([]int{int(typed.AsCaptured)}))
	}
	editor := s.guarded(carving.Edits(), func(batch []int) *program {
		carved := s.checker.tree(ctx, carving.Apply(batch), p)
		if carved != nil {
			carved.carved = true
		}
		return carved
	})
	if carved, err := s.improveWithin(ctx, leadTries, p, editor); carved != nil || err != nil {
		return carved, err
	}
	// With all its data the call may be longer than the program, and still be far quicker to build and to cut.
	if exact := editor.apply([]int{int(typed.AsCaptured)}); exact != nil && !s.failed[digestOf(exact)] {
		return s.verify(ctx, exact)
	}
	return nil, nil
}

// admitUndefinedOf takes an exact carving. If that overflows, puns a type or points outside an array, so did the
// input, although the interpreter did not get that far.
func (c *checker) admitUndefinedOf(ctx context.Context, carved typed.Text) {
	p := &program{unit: c.analyze(carved.Source, true)}
	if !p.unit.Diagnostics.Fatal() && !c.isShortAndDefined(ctx, p, shortCandidateRun) &&
		slices.Contains([]string{"overflow", "shift", "where its type is", "pointer arithmetic"}, p.undefined) {
		c.undefined = append(c.undefined, p.undefined)
	}
}

func (c faultyCall) String() string {
	return fmt.Sprintf("it shows if only %s, and what that calls, is built by the faulty compiler", c.function.Name)
}

// findFaultyCall searches the goal's first file, which is indexed as p, for the function with the least code in which
// wrong code shows. It returns nil if there is none. It finds the call too if p's run has been observed.
func (g *goal) findFaultyCall(ctx context.Context, p *typed.Program, among typed.Divertible) (found *faultyCall, err error) {
	if !g.canMixBuilds() || g.symptom.Recipe != toolchain.OneCall {
		return nil, nil
	}
	diversion := p.Diversion(among, toolchain.InputFile)
	mixed := oracle.Program{
		Name: "diffcc-tested.c", Text: []byte(diversion.Tested), Folder: g.input.Folder,
		IncludeDirs: g.input.IncludeDirs, Defines: g.input.Defines,
		Others: append([]oracle.SourceFile{
			{Name: "diffcc-running.c", Text: []byte(diversion.Running)}, {Name: "diffcc-runtime.c", Text: []byte(diversion.Runtime)},
		}, g.input.Others...),
	}
	setup := g.symptom.Setup
	setup.ByReference = nil
	for _, file := range mixed.Others {
		setup.ByReference = append(setup.ByReference, file.Name)
	}
	err = g.judge.RunRepeatedly(ctx, setup, mixed, func(run oracle.Run) error {
		started := time.Now()
		right, err := run(diversion.Input(0, 0, 0), time.Minute)
		if err != nil || right.Death != "" {
			return err
		}
		limit := 2*time.Since(started) + 100*time.Millisecond
		fails := func(from, to int, calls int64) (bool, error) {
			actual, err := run(diversion.Input(from, to, calls), limit)
			return err == nil && (actual.Death != "" || !sameResult(actual, right)), err
		}
		count, err := leastFailing(int64(len(diversion.Functions)), func(n int64) (bool, error) { return fails(0, int(n), 0) })
		if count == 0 {
			return err
		}
		last := int(count) - 1
		if alone, err := fails(last, last+1, 0); !alone {
			return err
		}
		found = &faultyCall{function: diversion.Functions[last]}
		found.number, err = leastFailing(found.function.Calls, func(n int64) (bool, error) { return fails(last, last+1, n) })
		return err
	})
	return found, err
}

// leastFailing returns the least n from 1 to most for which fails holds, if it holds for all above that too; or 0.
func leastFailing(most int64, fails func(n int64) (bool, error)) (int64, error) {
	passing, failing := int64(0), most+1
	for failing-passing > 1 {
		middle := (passing + failing) / 2
		failed, err := fails(middle)
		if err != nil {
			return 0, err
		}
		if failed {
			failing = middle
		} else {
			passing = middle
		}
	}
	return failing % (most + 1), nil
}
