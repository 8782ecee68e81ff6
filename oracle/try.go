package oracle

import (
	"context"
	"fmt"
	"time"

	"github.com/diffcc/diffcc/oracle/proc"

	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Try reports how program, known to behave as expected, shows symptom: nil if it does not. An empty Signature
// stands for any of the symptom's kind. A try costs one compilation, and one run if the symptom is wrong code.
// Its time limits are short, so a hang that it shows must be confirmed by JudgeWith in the end.
func (o *Oracle) Try(ctx context.Context, symptom Symptom, program Program, expected Behaviour) (*Symptom, error) {
	attempt, err := o.PlanTry(symptom, program, expected)
	if err != nil {
		return nil, err
	}
	shown, _, err := o.Attempt(ctx, attempt, expected)
	if shown != nil && symptom.Kind == OraclesDisagree {
		*shown = shown.asDisagreement()
	}
	if shown == nil || shown.Kind != symptom.Kind || symptom.Signature != "" && shown.Signature != symptom.Signature {
		return nil, err
	}
	return shown, nil
}

// PlanTry returns the attempt that Try makes.
func (o *Oracle) PlanTry(symptom Symptom, program Program, expected Behaviour) (toolchain.Attempt, error) {
	attempt, err := o.Plan(symptom.Setup, program, expected)
	attempt.Goal, attempt.ShortRunTimeout, attempt.ShortCompileTimeout = symptom.goal(), true, symptom.Kind == Timeout
	return attempt, err
}

// goal returns how far an attempt must go to show the symptom.
func (s Symptom) goal() toolchain.Goal {
	switch {
	case s.Ran() || s.Signature == toolchain.NotExecutable:
		return toolchain.Run
	case s.Kind == Crash || s.Kind == Timeout:
		return toolchain.Compile
	}
	return toolchain.Link
}

// Observe builds and runs a program once, and applies no rule. It returns what went wrong, if anything, or else
// why the program could not be built or run through nobody's fault.
func (o *Oracle) Observe(ctx context.Context, setup Setup, examination *Examination) (symptom *Symptom, obstacle string, err error) {
	attempt, err := o.Plan(setup, examination.Program, examination.Expected)
	if err != nil {
		return nil, "", err
	}
	symptom, outcome, err := o.Attempt(ctx, attempt, examination.Expected)
	if symptom == nil && outcome.Failure != nil {
		obstacle = outcome.Failure.Message
	}
	return symptom, obstacle, err
}

// mostOutput is half of what a program may print if nothing is expected of it.
const mostOutput = 16 << 20

// Behaviour builds and runs a program of which nothing is expected, for at most limit of CPU time unless that is 0.
// It returns what the program does, or else how the build failed: with no Kind if that is nobody's bug.
func (o *Oracle) Behaviour(ctx context.Context, setup Setup, program Program, limit time.Duration) (*Behaviour, *Symptom, error) {
	attempt, err := o.Plan(setup, program, Behaviour{})
	if err != nil {
		return nil, nil, err
	}
	attempt.RunTime, attempt.Effort.Output = limit, mostOutput
	if limit == 0 {
		attempt.RunTime = time.Minute
	}
	symptom, outcome, err := o.Attempt(ctx, attempt, Behaviour{})
	switch {
	case err != nil:
		return nil, nil, err
	case outcome.Failure == nil:
		return new(behaviourOf(outcome.Run)), nil, nil
	case symptom == nil:
		symptom = &Symptom{Setup: setup, Message: outcome.Failure.Message}
	}
	return nil, symptom, nil
}

// Run runs a program that has been built, with an input that it finds in toolchain.InputFile.
type Run func(input string, limit time.Duration) (Behaviour, error)

// RunRepeatedly builds a program once, and lets use run it. It does not call use if the build fails.
func (o *Oracle) RunRepeatedly(ctx context.Context, setup Setup, program Program, use func(Run) error) error {
	attempt, err := o.Plan(setup, program, Behaviour{})
	if err != nil {
		return err
	}
	attempt.Effort.Output = mostOutput
	attempt.Repeat = func(run func(string, time.Duration) (proc.Result, error)) error {
		return use(func(input string, limit time.Duration) (Behaviour, error) {
			result, err := run(input, limit)
			return behaviourOf(result), err
		})
	}
	_, _, err = o.Attempt(ctx, attempt, Behaviour{})
	return err
}

// CompileOnly returns the crashes and timeouts of the compilers on a file that need not be valid, link or run.
func (o *Oracle) CompileOnly(ctx context.Context, program Program) ([]Symptom, error) {
	examination := &Examination{Program: program, Unjudged: fmt.Sprintf("%s is only compiled", program.Name)}
	verdict, err := o.JudgeWith(ctx, examination, o.Setups(program))
	return verdict.Symptoms, err
}

// Assembly returns the assembly that a setup makes of a program, or nil if the compiler will not say.
func (o *Oracle) Assembly(ctx context.Context, setup Setup, program Program) ([]byte, error) {
	attempt, err := o.Plan(setup.Plain(), program, Behaviour{})
	if err != nil {
		return nil, err
	}
	return o.Toolchain.Assembly(ctx, attempt)
}
