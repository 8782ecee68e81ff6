package oracle

import (
	"cmp"
	"slices"
	"sort"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// backEnd is blamed when the IR is right to the last, and no optional pass is needed.
const backEnd = "back end"

// selection is what is left of the back end once allocation has been checked, and encoding and linking replaced.
const selection = "select or frame"

// step is one optional pass on one function.
type step struct{ pass, function string }

// builtin blames the first pass after which the interpreter gives another result. If there is none, it blames
// the last optional step of the back end that the symptom needs, or else the back end's required part.
func (b *bisection) builtin() {
	if b.symptom.Kind != WrongCode {
		return
	}
	unit := b.attempt.Program.Analyze(b.oracle.Model())
	if unit.Diagnostics.Fatal() {
		return
	}
	b.attempt.Unit = unit
	var onIR []string
	if b.Pass, onIR = b.firstWrongPass(unit, nil); b.Pass != "" {
		steps := b.steps(func(pass string) bool { return pass == b.Pass })
		b.Function = lastNeeded(steps, func(skip func(string, string) bool) bool {
			pass, _ := b.firstWrongPass(unit, skip)
			return pass == b.Pass
		}).function
	} else {
		steps := b.steps(func(pass string) bool { return !slices.Contains(onIR, pass) })
		guilty := lastNeeded(steps, func(skip func(string, string) bool) bool {
			attempt := b.attempt
			attempt.Adjust = func(config *compiler.Config) { config.Skip = skip }
			return b.shows(attempt)
		})
		if b.Pass, b.Function = guilty.pass, guilty.function; b.Pass == "" {
			b.Pass = b.requiredStage()
		}
	}
	b.Proven = b.Pass != backEnd && b.Pass != selection
	if b.Function == "" {
		b.Function = likelyFunction(unit, b.Value)
	}
}

// requiredStage has the system's tools do the last stages in turn.
func (b *bisection) requiredStage() string {
	switch {
	case !b.oracle.Toolchain.HasGCC():
		return backEnd
	case !b.showsWith(toolchain.SystemLinker):
		return "link" // or the embedded C library
	case !b.showsWith(toolchain.ThroughAssembly):
		return "encode"
	}
	return selection
}

// lastNeeded returns the step at which the symptom appears when the steps are switched on in order, or none if
// it shows without any.
func lastNeeded(steps []step, shows func(skip func(pass, function string) bool) bool) step {
	count := sort.Search(len(steps), func(count int) bool {
		skipped := make(map[step]bool)
		for _, later := range steps[count:] {
			skipped[later] = true
		}
		return shows(func(pass, function string) bool { return skipped[step{pass, function}] })
	})
	if count == 0 {
		return step{}
	}
	return steps[count-1]
}

// steps lists what the optional passes that are wanted do, pass by pass.
func (b *bisection) steps(wanted func(pass string) bool) []step {
	config, err := b.oracle.Toolchain.BuiltinConfig(b.attempt.Compiler, b.attempt.Options)
	if err != nil {
		b.err = err
		return nil
	}
	byPass := make(map[string][]step)
	config.Skip = func(pass, function string) bool {
		byPass[pass] = append(byPass[pass], step{pass, function})
		return false
	}
	_, _ = compiler.Object(b.attempt.Unit, config) // it compiled before
	var steps []step
	for _, pass := range compiler.Passes() {
		if wanted(pass.Name) {
			steps = append(steps, byPass[pass.Name]...)
		}
	}
	return steps
}

// firstWrongPass interprets the IR after each pass. It also returns the passes that it saw.
func (b *bisection) firstWrongPass(unit *sema.Unit, skip func(pass, function string) bool) (guilty string, seen []string) {
	config, err := b.oracle.Toolchain.BuiltinConfig(b.attempt.Compiler, b.attempt.Options)
	if err != nil {
		b.err = err
		return "", nil
	}
	config.Skip = skip
	config.AfterPass = func(pass string, module *ir.Module) {
		if seen = append(seen, pass); guilty == "" && !b.computes(module) {
			guilty = pass
		}
	}
	_, _ = compiler.Lower(unit, config) // what the passes before a failure did still counts
	return guilty, seen
}

// computes reports whether a module has the expected behaviour. One that is beyond the interpreter gets the
// benefit of the doubt.
func (b *bisection) computes(module *ir.Module) bool {
	outcome := toolchain.Interpret(b.ctx, module, b.attempt.Effort)
	b.err = cmp.Or(b.err, b.ctx.Err())
	return outcome.Failure != nil || b.symptom.Expected.departure(behaviourOf(outcome.Run)) == ""
}

// likelyFunction names the function that has the wrong value's name, or main if it is alone.
func likelyFunction(unit *sema.Unit, value string) string {
	var others []string
	for _, function := range compiler.Checked(unit).Funcs() {
		if name := function.Symbol.Name; name != "main" {
			others = append(others, name)
		}
	}
	switch {
	case slices.Contains(others, value):
		return value
	case len(others) == 0:
		return "main"
	}
	return ""
}
