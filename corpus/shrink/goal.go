package shrink

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/proc"
)

// NoSymptomError says that there is nothing for a shrink to keep.
type NoSymptomError struct{ Reason string }

func (e *NoSymptomError) Error() string { return "no symptom to keep: " + e.Reason }

// goal is what every result must do: show a symptom, or satisfy a script.
type goal struct {
	judge   *oracle.Oracle
	input   oracle.Program
	symptom oracle.Symptom
	script  string
	seen    bool // the input has just been seen to meet the goal
	// shrinksCommand says that the flags of the compiler's own command are shrunk too.
	shrinksCommand bool
	comparing      bool // the current program is shrunk by comparison with the reference
	// guard, if set, returns what a candidate that is compared must pass too. Choosing that takes several builds.
	guard func() (guard, error)
	// anyWrongCode says that any wrong code in a defined candidate meets the goal. It holds from the start of a comparison
	// until a defined program prints something wrong: a wrong value that kills a library is only printed once it stands alone.
	anyWrongCode bool
}

// allowsAnyText reports whether the goal makes sense for a text that is no valid, defined program.
func (g *goal) allowsAnyText() bool {
	return g.script != "" || g.comparing || g.symptom.Kind == oracle.Crash || g.symptom.Kind == oracle.Timeout
}

// canMixBuilds reports whether one program can hold objects of both the faulty compiler and the reference.
func (g *goal) canMixBuilds() bool {
	tools := g.judge.Toolchain
	return tools.Reference != nil && tools.Named(g.symptom.Compiler).MakesObjects()
}

// steps returns how long the input is interpreted. A compiler's crash needs no run, and is not worth a long one.
func (g *goal) steps() int64 {
	if g.symptom.Kind == oracle.Crash || g.symptom.Kind == oracle.Timeout {
		return shortRun
	}
	return 0
}

func (g *goal) file(p *program) oracle.Program {
	if p.printed && len(g.input.Others) == 0 {
		return oracle.Program{Name: g.input.Name, Text: []byte(p.text), Folder: g.input.Folder}
	}
	return g.input.With([]byte(p.text))
}

// try returns how p shows the symptom, or nil if it does not.
func (g *goal) try(ctx context.Context, p *program) (*oracle.Symptom, error) {
	switch {
	case g.anyWrongCode && p.defined:
		return g.judge.Try(ctx, g.anyOfItsKind(), g.file(p), p.expected)
	case g.anyWrongCode && p.carved:
		return g.tryByComparison(ctx, p, g.anyOfItsKind())
	case g.symptom.Ran() && !p.defined:
		return g.tryByComparison(ctx, p, g.symptom)
	case g.script == "":
		shown, err := g.judge.Try(ctx, g.symptom, g.file(p), p.expected)
		if shown != nil && hasWrongStatus(*shown) && !hasWrongStatus(g.symptom) {
			return nil, err
		}
		return shown, err
	}
	if interesting, err := g.judge.Interesting(ctx, g.script, g.file(p)); !interesting {
		return nil, err
	}
	return &oracle.Symptom{}, nil
}

func (g *goal) anyOfItsKind() oracle.Symptom {
	symptom := g.symptom
	symptom.Signature = ""
	return symptom
}

func hasWrongStatus(s oracle.Symptom) bool {
	return s.Ran() && s.Actual.Death == "" && s.Actual.Status != s.Expected.Status
}

// resembles reports whether a behaviour departs from the expected one in the way that the symptom does.
func (g *goal) resembles(expected, actual oracle.Behaviour) bool {
	if g.anyWrongCode {
		return actual.Death != expected.Death || !sameResult(actual, expected)
	}
	if actual.Death != "" || g.symptom.Actual.Death != "" {
		return actual.Death == g.symptom.Actual.Death && expected.Death == ""
	}
	wrongStatus := actual.Status != expected.Status
	if g.symptom.Signature == oracle.WrongOutput {
		return actual.Output != expected.Output && (!wrongStatus || hasWrongStatus(g.symptom))
	}
	return actual.Output == expected.Output && wrongStatus
}

// observe returns what the faulty compiler's build of a bundle does, or nil if there is no such
// build. The program takes about so many of the interpreter's steps, and prints at most so many bytes.
func (g *goal) observe(ctx context.Context, text string, steps int64, output int) (*oracle.Behaviour, error) {
	neverPrinted := oracle.Behaviour{Output: strings.Repeat("\x00", output), Steps: steps}
	shown, err := g.judge.Try(ctx, g.anyOfItsKind(), oracle.Program{Name: g.input.Name, Text: []byte(text)}, neverPrinted)
	if shown == nil || !shown.Ran() {
		return nil, err
	}
	return &shown.Actual, nil
}

// confirm applies the rules against false alarms that a try leaves out. It returns p's symptom, or nil.
func (g *goal) confirm(ctx context.Context, p *program) (*oracle.Symptom, error) {
	if g.script != "" {
		return &p.symptom, nil
	} else if g.symptom.Kind == oracle.Crash && !p.defined {
		return g.judge.Try(ctx, p.symptom, g.file(p), oracle.Behaviour{})
	}
	examination := &oracle.Examination{Program: g.file(p), Unjudged: "it is only compiled"}
	switch {
	case p.defined:
		examination = g.judge.Examine(ctx, g.file(p), 0)
	case p.symptom.Ran():
		examination = g.judge.Examine(ctx, g.file(p), lastRun)
		p.doubt = cmp.Or(examination.Unjudged, examination.Unspecified)
		p.defined = p.doubt == ""
	}
	if p.isCompared() {
		// A program that the reference's builds do not agree on shows nothing.
		shown, err := g.tryByComparison(ctx, p, p.symptom)
		if shown == nil || !sameResult(shown.Expected, p.symptom.Expected) {
			return nil, err
		}
		return shown, nil
	}
	verdict, err := g.judge.JudgeWith(ctx, examination, []oracle.Setup{p.symptom.Setup})
	for _, symptom := range verdict.Symptoms {
		if symptom.Kind == g.symptom.Kind {
			return &symptom, nil
		}
	}
	return nil, err
}

// findGoal returns the goal of keeping the first thing that goes wrong with a program.
func findGoal(ctx context.Context, judge *oracle.Oracle, program oracle.Program) (*goal, error) {
	g := &goal{judge: judge, input: program, seen: true, shrinksCommand: true}
	g.input.Folder = "" // only a program that is compared can read files
	var steps int64
	if judge.Toolchain.Reference != nil {
		steps = shortRun
	}
	examination := judge.Examine(ctx, program, steps)
	reason := cmp.Or(examination.Unjudged, examination.Unspecified)
	var comparisonError error
	if steps != 0 && reason != "" && mayRun(program, examination.Unit) {
		symptom, agreed, err := compare(ctx, judge, program)
		if symptom != nil {
			g.input, g.symptom, g.comparing = program, *symptom, symptom.Ran()
			return g, nil
		} else if agreed {
			return nil, &NoSymptomError{"every compiler under test agrees with the reference"}
		}
		// A command with -c cannot be compared, but may still crash.
		comparisonError, examination = err, judge.Examine(ctx, program, 0)
	}
	var err error
	g.symptom, err = findSymptom(ctx, judge, examination)
	if err != nil {
		return nil, cmp.Or(comparisonError, err)
	}
	return g, nil
}

// findSymptom returns the first thing that goes wrong with an examined program. A crash or wrong output is taken at
// first sight, since the shrink repeats it, and the other rules cost less on the result.
func findSymptom(ctx context.Context, judge *oracle.Oracle, examination *oracle.Examination) (oracle.Symptom, error) {
	program := examination.Program
	reason := examination.Unjudged
	var runError error
	if reason == "" {
		var verdict oracle.Verdict
		verdict, runError = judgeQuickly(ctx, judge, examination)
		if len(verdict.Symptoms) > 0 {
			return verdict.Symptoms[0], nil
		}
		if reason = verdict.Unjudged; reason == "" && runError == nil {
			return oracle.Symptom{}, &NoSymptomError{"every compiler under test gets it right"}
		}
	}
	// A command with -c or -S makes nothing that could run, but it can still crash.
	symptoms, err := crashesOn(ctx, judge, program)
	if examination.Unit != nil && examination.Unit.Diagnostics.Fatal() {
		// A flood of errors is a fair answer to what is not C, and so is giving up, if the compiler works otherwise.
		symptoms = slices.DeleteFunc(symptoms, func(s oracle.Symptom) bool {
			return s.Signature == string(proc.TooMuchOutput) || s.Signature == string(proc.TooMuchMemory)
		})
		if err != nil {
			_, err = judge.CompileOnly(ctx, program.With([]byte("int main(void) { return 0; }\n")))
		}
	}
	switch {
	case len(symptoms) > 0:
		return symptoms[0], nil
	case runError != nil:
		return oracle.Symptom{}, runError
	case err != nil:
		return oracle.Symptom{}, err
	}
	return oracle.Symptom{}, &NoSymptomError{"no compiler crashes on it, and it cannot be judged otherwise:\n" + reason +
		"\nMend that, or say what to keep with --test SCRIPT."}
}

// crashesOn is CompileOnly, but compiles only once if that shows a crash.
func crashesOn(ctx context.Context, judge *oracle.Oracle, program oracle.Program) ([]oracle.Symptom, error) {
	crash, err := judge.Try(ctx, oracle.Symptom{Kind: oracle.Crash, Setup: judge.Setups(program)[0]}, program, oracle.Behaviour{})
	if crash != nil {
		return []oracle.Symptom{*crash}, nil
	} else if err != nil {
		return nil, err
	}
	return judge.CompileOnly(ctx, program)
}

func judgeQuickly(ctx context.Context, judge *oracle.Oracle, examination *oracle.Examination) (oracle.Verdict, error) {
	setups := judge.Setups(examination.Program)
	unconfirmed, err := judge.Screen(ctx, examination, setups)
	if err != nil || len(unconfirmed) == 0 {
		return oracle.Verdict{}, err
	}
	if first := unconfirmed[0]; len(setups) == 1 && len(unconfirmed) == 1 && first.Compiler == setups[0].Compiler &&
		(first.Kind == oracle.Crash || first.Signature == oracle.WrongOutput && examination.Unspecified == "") {
		return oracle.Verdict{Symptoms: unconfirmed}, nil
	}
	return judge.JudgeWith(ctx, examination, setups)
}
