package oracle

import (
	"context"
	"fmt"
	"slices"

	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Verdict is the judgement of one program.
type Verdict struct {
	Expected Behaviour
	Unjudged string // why the program, or a mismatch in it, cannot be judged; empty if there are symptoms
	Symptoms []Symptom
	Notes    []string // what was seen but charges nobody
	// Incomplete says that a setup could not be built for want of a tool, or failed only once. Notes say which.
	Incomplete bool
}

// Judge judges a program on every compiler under test.
func (o *Oracle) Judge(ctx context.Context, program Program) (Verdict, error) {
	return o.JudgeWith(ctx, o.Examine(ctx, program, 0), o.Setups(program))
}

// Setups returns the ways to build a program with the compilers under test, with no drawn options.
func (o *Oracle) Setups(program Program) []Setup {
	var setups []Setup
	for _, compiler := range o.Toolchain.Compilers {
		setups = append(setups, Setup{Compiler: compiler.Name})
		if program.HasParts() && o.Toolchain.Reference != nil {
			setups = append(setups, Setup{Compiler: compiler.Name, Part: 1}, Setup{Compiler: compiler.Name, Part: 2})
		}
	}
	return setups
}

// Screen builds and runs a program once in each setup, and with the reference if the built-in compiler is among
// them, since that shares its front end with the interpreter. What it returns is only suspected: see JudgeWith.
func (o *Oracle) Screen(ctx context.Context, examination *Examination, setups []Setup) ([]Symptom, error) {
	return (&hearing{Oracle: o, Examination: examination}).screen(ctx, setups)
}

// JudgeWith judges an examined program in the given setups, by every rule against false alarms.
func (o *Oracle) JudgeWith(ctx context.Context, examination *Examination, setups []Setup) (Verdict, error) {
	if examination.Unjudged != "" {
		return Verdict{Unjudged: examination.Unjudged}, ctx.Err()
	}
	h := &hearing{Oracle: o, Examination: examination, verdict: Verdict{Expected: examination.Expected}}
	suspects, err := h.screen(ctx, setups)
	if err != nil {
		return Verdict{}, err
	}
	for _, suspect := range suspects {
		if err := h.hear(ctx, suspect, slices.ContainsFunc(setups, suspect.equal)); err != nil {
			return Verdict{}, err
		}
	}
	if len(h.verdict.Symptoms) > 0 {
		h.verdict.Unjudged = ""
	}
	return h.verdict, nil
}

func (s Setup) equal(other Setup) bool {
	return s.Compiler == other.Compiler && s.Part == other.Part && slices.Equal(s.Options, other.Options)
}

// hearing is the judging of one program.
type hearing struct {
	*Oracle
	*Examination
	verdict Verdict

	consulted bool // the reference has been
	doubted   bool // the interpreter is: the reference differs, and nobody broke the tie in its favour
}

func (h *hearing) screen(ctx context.Context, setups []Setup) ([]Symptom, error) {
	if reference := h.Toolchain.Reference; reference != nil {
		plain := Setup{Compiler: reference.Name}
		if !slices.ContainsFunc(setups, plain.equal) && slices.ContainsFunc(setups, h.isBuiltin) {
			setups = append(slices.Clip(setups), plain)
		}
	}
	var suspects []Symptom
	for _, setup := range setups {
		// A program that fails whole says nothing about calls between its parts.
		if setup.Part != 0 && slices.ContainsFunc(suspects, func(s Symptom) bool { return s.Compiler == setup.Compiler }) {
			continue
		}
		suspect, err := h.attempt(ctx, setup)
		if err != nil {
			return nil, err
		}
		if suspect != nil {
			suspects = append(suspects, *suspect)
		}
	}
	return suspects, nil
}

func (o *Oracle) isBuiltin(setup Setup) bool {
	compiler := o.Toolchain.Named(setup.Compiler)
	return compiler != nil && compiler.IsBuiltin()
}

// attempt builds and runs the program in one setup, and returns what went wrong, if anything.
func (h *hearing) attempt(ctx context.Context, setup Setup) (*Symptom, error) {
	attempt, err := h.plan(setup, h.Program, h.Expected)
	if err != nil {
		return nil, err
	}
	attempt.Unit = h.Unit
	symptom, outcome, err := h.observe(ctx, attempt, h.Expected)
	if failure := outcome.Failure; failure != nil && failure.Kind == toolchain.Inconclusive {
		if setup.Part == 0 {
			h.excuse(setup, failure.Message)
		} else {
			h.verdict.Incomplete = true
			h.note("%s was not checked: %s", setup, failure.Message)
		}
	}
	return symptom, err
}

func (h *hearing) note(format string, arguments ...any) {
	h.verdict.Notes = append(h.verdict.Notes, fmt.Sprintf(format, arguments...))
}

func (h *hearing) excuse(setup Setup, reason string) {
	h.verdict.Unjudged = fmt.Sprintf("%s (so %s cannot be judged)", reason, setup)
}

// hear charges a suspect if no rule speaks against it. The reference is not under test unless it is named as such.
func (h *hearing) hear(ctx context.Context, suspect Symptom, underTest bool) error {
	switch {
	case suspect.Kind == WrongCode && h.Open != "":
		if underTest {
			h.excuse(suspect.Setup, h.Open)
		}
		return nil
	case suspect.Kind == RejectsValid && h.Lax != "":
		if underTest {
			h.excuse(suspect.Setup, "not strict C11: "+h.Lax)
		}
		return nil
	case !underTest:
		return h.consultReference(ctx)
	}
	symptom, err := h.repeat(ctx, suspect)
	if symptom == nil {
		return err
	}
	// A crash or a hang is a bug whatever the program means.
	if symptom.Kind == WrongCode || symptom.Kind == RejectsValid {
		if err := h.checkEmptyProgram(ctx, *symptom); err != nil {
			return err
		}
		if reason, err := h.readsAnotherProgram(ctx, *symptom); reason != "" || err != nil {
			h.excuse(symptom.Setup, reason)
			return err
		}
		if err := h.consultReference(ctx); err != nil || h.doubted {
			return err
		}
		if sound, err := h.partsAreSound(ctx, symptom.Setup); !sound {
			return err
		}
	}
	h.verdict.Symptoms = append(h.verdict.Symptoms, *symptom)
	return nil
}

// partsAreSound reports whether a program means the same in two parts as the interpreter saw in the whole, by
// having the reference build both.
func (h *hearing) partsAreSound(ctx context.Context, setup Setup) (bool, error) {
	if setup.Part == 0 {
		return true, nil
	}
	symptom, remarks, err := h.Observe(ctx, Setup{Compiler: h.Toolchain.Reference.Name, Part: setup.Part}, h.Examination)
	if symptom != nil || remarks != "" {
		h.excuse(setup, "the program fails in two parts with the reference alone")
		return false, err
	}
	return err == nil, err
}

// repeat returns the symptom of a second attempt, if that is of the same kind.
func (h *hearing) repeat(ctx context.Context, suspect Symptom) (*Symptom, error) {
	again, err := h.attempt(ctx, suspect.Setup)
	if err == nil && (again == nil || again.Kind != suspect.Kind) {
		h.verdict.Incomplete = true
		h.note("%s: %s (%s) was seen once and did not repeat", suspect.Setup, suspect.Kind, suspect.Signature)
		return nil, nil
	}
	return again, err
}

// consultReference settles, once, whether the interpreter is to be believed.
func (h *hearing) consultReference(ctx context.Context) error {
	reference := h.Toolchain.Reference
	if h.consulted || reference == nil {
		return nil
	}
	h.consulted = true
	dissent, err := h.attempt(ctx, Setup{Compiler: reference.Name})
	if dissent != nil {
		dissent, err = h.repeat(ctx, *dissent)
	}
	if dissent == nil || dissent.Kind == WrongCode && h.Open != "" {
		return err
	}
	if err := h.checkEmptyProgram(ctx, *dissent); err != nil {
		return err
	}
	if reason, err := h.readsAnotherProgram(ctx, *dissent); reason != "" || err != nil {
		h.note("the reference %s differs: %s", reference.Name, reason)
		return err
	}
	if other := h.Toolchain.TieBreaker(ctx); other != nil {
		attempt := newAttempt(other, h.Program, h.Expected)
		symptom, outcome, err := h.observe(ctx, attempt, h.Expected)
		if err == nil && symptom == nil && outcome.Failure == nil {
			h.note("the reference %s is outvoted by the interpreter and %s: %s (%s)", reference.Name, other.Name, dissent.Kind, dissent.Signature)
			return nil
		}
	}
	h.doubted = true
	if dissent.Kind == RejectsValid && h.Lax != "" {
		h.excuse(dissent.Setup, "not strict C11: "+h.Lax)
		return ctx.Err()
	}
	h.verdict.Symptoms = append(h.verdict.Symptoms, dissent.asDissent())
	return ctx.Err()
}

// asDissent turns a symptom of the reference into one of the oracles.
func (s Symptom) asDissent() Symptom {
	if s.Kind != WrongCode && s.Message == "" {
		s.Message = s.Signature
	}
	s.Kind = OraclesDisagree
	return s
}

// checkEmptyProgram returns an error if the symptom's compiler or runner fails in the same way whatever the program.
func (h *hearing) checkEmptyProgram(ctx context.Context, symptom Symptom) error {
	if symptom.Kind != RejectsValid && (symptom.Actual.Status == 0 || symptom.Actual.Output != "") {
		return nil
	}
	setup := Setup{Compiler: symptom.Compiler, Options: symptom.Options}
	attempt, err := h.plan(setup, Program{Name: "empty.c", Text: []byte("int main(void) { return 0; }\n")}, Behaviour{})
	if err != nil {
		return err
	}
	empty, outcome, err := h.observe(ctx, attempt, Behaviour{})
	switch {
	case empty == nil:
		return err
	case empty.Kind == RejectsValid:
		return fmt.Errorf("%s cannot build even an empty program:\n%s", setup, empty.Evidence())
	case empty.Actual.Status != 0 && empty.Actual.Status == symptom.Actual.Status:
		return fmt.Errorf("even an empty program from %s ends with status %d; is the runner right?\n%s", setup, empty.Actual.Status, outcome.Run.Stderr)
	}
	return nil
}
