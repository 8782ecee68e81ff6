package toolchain

import (
	"context"
	"slices"
	"syscall"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/oracle/interp"
	"github.com/diffcc/diffcc/oracle/proc"
)

// Interpreter is the runner, for the built-in compiler alone, that interprets the optimised IR in place of
// running the machine code. The back end still runs, for its verifiers. No process is started.
const Interpreter = "interp"

func (t *Toolchain) interpret(ctx context.Context, attempt Attempt) (Outcome, error) {
	c, unit := attempt.Compiler, attempt.Unit
	if unit == nil {
		unit = attempt.Program.Analyze(t.Model)
	}
	request := builtinRequest{Flags: slices.Concat(c.words[1:], attempt.Options), Product: object}
	if failure := t.builtin.answer(request, unit, t.Config.Tamper, attempt.Adjust).Failure; failure != nil || attempt.Goal != Run {
		return Outcome{Failure: failure}, nil
	}
	config, err := t.BuiltinConfig(c, attempt.Options)
	if err != nil {
		return Outcome{}, err
	}
	if config.Verify = false; attempt.Adjust != nil {
		attempt.Adjust(config)
	}
	module, err := compiler.Lower(unit, config)
	if err != nil {
		return Outcome{}, err
	}
	return Interpret(ctx, module, attempt.Effort), ctx.Err()
}

// Interpret runs a plain module, from any point in the pipeline, as if it were native code.
func Interpret(ctx context.Context, module *ir.Module, effort Effort) Outcome {
	steps := 10*effort.Steps + 1_000_000
	if effort.Steps == 0 { // not counted
		steps = 100_000_000
	}
	run := interp.Run(ctx, module, interp.Options{Steps: steps, Output: int64(effort.outputCap())})
	result := proc.Result{Stdout: run.Stdout}
	switch run.Outcome {
	case interp.Exited:
		result.Status = run.Status
	case interp.Aborted:
		result.Signal = syscall.SIGABRT
	case interp.Undefined:
		result.Signal = syscall.SIGSEGV
	case interp.Exhausted:
		result.Excess = proc.TooMuchCPU
	case interp.Unsupported:
		return Outcome{Failure: &Failure{Kind: Inconclusive, Message: run.Stop.Message}}
	}
	return Outcome{Run: result}
}
