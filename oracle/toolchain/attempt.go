package toolchain

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/proc"
)

// Goal is how far an attempt goes.
type Goal int

// The goals.
const (
	Run     Goal = iota
	Link         // build the program
	Compile      // run the compiler alone
)

// InputFile is where a program that is run repeatedly finds the input of each run.
const InputFile = "diffcc-input"

// Attempt is one build of one program, and its run.
type Attempt struct {
	Compiler *Compiler
	Setup    Setup
	Program  Program
	// Model is what the program means. The built-in compiler follows it, and the reference gets flags to match.
	Model  *types.Model
	Unit   *sema.Unit // Program as analysed, if it has been; the built-in compiler then starts from there
	Goal   Goal
	Effort Effort
	// Adjust changes the built-in compiler's settings beyond what flags can, and so keeps it in this process.
	Adjust func(*compiler.Config)
	// These shorten the default time limits, for tries whose result is checked later.
	ShortCompileTimeout, ShortRunTimeout bool
	RunTime                              time.Duration // replaces the default limit on the run, unless 0
	// Coverage asks gcc or clang to report which optimisations fired.
	Coverage bool
	// Repeat, if set, takes the place of the one run. It may run the program any number of times, each with a text that
	// the program finds in InputFile, and a limit on its time.
	Repeat func(run func(input string, limit time.Duration) (proc.Result, error)) error

	measured *Measurement // of the setup, as far as it is known
	probing  bool         // the default limits hold, since the user's may be too short for the probe
}

// Outcome is what came of an attempt.
type Outcome struct {
	Failure *Failure    // why there is no program, or no result of it
	Run     proc.Result // otherwise, if the goal was to run
	Said    []byte      // the standard error of an outside compiler that succeeded
	// NoStatus says that the runner passes on no exit status, so only the output counts.
	NoStatus bool
	Coverage []string // a name for each kind of optimisation that fired, if the attempt asked

	header []byte // the first bytes of the executable
}

// Outage is the error for a compiler, runner or disk that is out of order, whatever the program. It may pass.
type Outage struct{ Cause error }

func (o *Outage) Error() string { return o.Cause.Error() }
func (o *Outage) Unwrap() error { return o.Cause }

// Do makes an attempt.
func (t *Toolchain) Do(ctx context.Context, attempt Attempt) (Outcome, error) {
	var err error
	if attempt.measured, err = t.measuredForRun(ctx, attempt); err != nil {
		return Outcome{}, err
	}
	outcome, err := t.do(ctx, attempt)
	// A header may call libm too, which only the link shows.
	if failure := outcome.Failure; failure != nil && failure.Kind == Rejected && strings.Contains(failure.Message, "undefined") &&
		bytes.Contains(attempt.Program.Text, []byte("include")) && !attempt.Program.needsMath() {
		attempt.Program.linksMath = true
		return t.do(ctx, attempt)
	}
	return outcome, err
}

// measuredForRun returns what is known of how an attempt's programs are run.
func (t *Toolchain) measuredForRun(ctx context.Context, attempt Attempt) (*Measurement, error) {
	if attempt.Compiler.trusted {
		return &Measurement{}, nil
	}
	return t.Measure(ctx, attempt.Compiler, attempt.Setup)
}

func (t *Toolchain) do(ctx context.Context, attempt Attempt) (Outcome, error) {
	if err := attempt.Compiler.runnerError; err != nil && attempt.Goal == Run {
		return Outcome{}, err
	}
	if attempt.Compiler.interpreted && attempt.Setup.Part == 0 {
		return t.interpret(ctx, attempt)
	}
	var outcome Outcome
	err := t.inSandbox(ctx, attempt, func(b *build) (err error) {
		err = b.buildAndRun()
		outcome = b.outcome
		return err
	})
	if errors.As(err, &outcome.Failure) {
		err = nil
	}
	return outcome, err
}

// Assembly returns the assembly that a compiler makes of a program, or nil if it will not say.
func (t *Toolchain) Assembly(ctx context.Context, attempt Attempt) ([]byte, error) {
	if attempt.Compiler.interpreted || !attempt.Compiler.MakesObjects() {
		return nil, nil
	}
	var text []byte
	err := t.inSandbox(ctx, attempt, func(b *build) error {
		made, err := b.compile(b.own(attempt.Program, assembly, "out"))
		if err == nil && made.product == assembly {
			text, err = os.ReadFile(made.path)
		}
		return err
	})
	if _, refused := errors.AsType[*Failure](err); refused || bytes.IndexByte(text, 0) >= 0 {
		return nil, nil
	}
	return text, err
}
