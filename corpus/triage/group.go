// Package triage tells which wrong-code failures are one bug.
//
// Where a compiler has flags, experiments decide: two programs show one bug if the same pass first makes them wrong,
// the same flags hide them, and the same releases fail. Where it has none, statistics do. A trait is something that
// a piece of a program has: a typed operator or construct in its source, or a form of instruction in its assembly.
// A generated program is many units that pass or fail one by one, so a campaign soon has a spectrum: how often each
// trait is in failing units, and in passing ones. As in spectrum-based fault localisation, a shrunk program's top
// trait is the one that best tells the two apart. Likeness of traits is the last resort.
package triage

import (
	"slices"
	"strings"

	"github.com/diffcc/diffcc/oracle/blame"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Evidence is what is known of one shrunk program.
type Evidence struct {
	Blame   blame.Blame
	Options []string // the drawn flags that it needs
	Fingerprint
}

// SameBug reports whether two shrunk programs show one bug.
func SameBug(a, b Evidence) bool {
	if overlap(a.Blame.FailsOn, b.Blame.WorksOn) || overlap(a.Blame.WorksOn, b.Blame.FailsOn) {
		return false
	}
	alike := likeness(a.notable(), b.notable())
	if len(a.Traits) > 0 && slices.Equal(a.Traits, b.Traits) { // even if none of them is notable
		alike = 1
	}
	samePass := a.Blame.Cause() == b.Blame.Cause()
	// A construct such as a designator occurs in many bugs' programs, so it unites only those that are alike anyway.
	// Many unlike constructs lead to one wrong instruction.
	explains := func(a, b Evidence) bool {
		return a.explains(b.Fingerprint) && (alike >= 0.35 || isInstruction(a.TopTrait))
	}
	forth, back := explains(a, b), explains(b, a)
	significant := a.Significant() && b.Significant()
	switch {
	case a.Blame.Proven && b.Blame.Proven:
		return samePass && (!significant || a.explains(b.Fingerprint) && b.explains(a.Fingerprint))
	case !samePass && a.Blame.Pass != "" && b.Blame.Pass != "" && unlikeOperations(a.Fingerprint, b.Fingerprint):
		return false
	case significant && forth && back:
		return true
	case a.Blame.Pass != "" && samePass:
		return answerAlike(a, b, alike)
	case !a.Significant() && !b.Significant() && unlikeOperations(a.Fingerprint, b.Fingerprint):
		return false
	case significant:
		return alike >= 0.8
	case forth && back:
		return true
	case (forth && a.Weight >= fair || back && b.Weight >= fair) && alike >= 0.25:
		// One program may hold the other's instruction by the way, as any with a double holds a move of one.
		return true
	case a.Blame.Pass != "" || b.Blame.Pass != "":
		// A rule that several passes share goes wrong in whichever meets it first.
		return alike >= 0.7
	}
	return (forth || back) && alike >= 0.5 || sameInstructions(a.notable(), b.notable()) && alike >= 0.2 || alike >= 0.7
}

// SameConstruct reports whether two shrunk programs that a compiler refuses, each with its own message, are made
// of the same notable things. A parser that has lost its way may say anything.
func SameConstruct(a, b Fingerprint) bool {
	return len(a.notable()) >= 2 && likeness(a.notable(), b.notable()) >= 0.75
}

// Recognises reports whether a failing unit can be put down to the fingerprint's bug without being shrunk.
func (f Fingerprint) Recognises(unit Traits) bool {
	return f.Significant() && unit.Has(f.TopTrait) && (isInstruction(f.TopTrait) || f.Resemblance(unit) >= 0.7)
}

func isInstruction(trait string) bool { return strings.HasPrefix(trait, instructionPrefix) }

// answerAlike reports whether two programs that go wrong in one pass do so for one reason. A large pass, such as a
// vectoriser, has many bugs.
func answerAlike(a, b Evidence, alike float64) bool {
	own, others := slices.Sorted(slices.Values(a.Blame.HiddenBy)), slices.Sorted(slices.Values(b.Blame.HiddenBy))
	sameHiders := likeness(own, others)
	first, second := a.operations(), b.operations()
	if alike >= 0.5 || alike >= 0.25 && (sameHiders >= 0.5 || len(own)+len(others) == 0) || sameOperations(first, second) {
		return true
	}
	// Where all flags that hide one hide the other, less likeness of the programs will do.
	shared, nested := common(first, second), len(common(own, others)) == max(min(len(own), len(others)), 1)
	return (nested || overlap(a.unusualOptions(), b.unusualOptions())) &&
		(len(shared) == min(len(first), len(second)) || shared.Has(extendedInteger))
}

func (e Evidence) unusualOptions() []string {
	return slices.DeleteFunc(slices.Clone(e.Options), func(word string) bool { return toolchain.IsUsualFlag(word) || word == "-mllvm" })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

// Resemblance returns the share of a shrunk program's notable traits that a unit holds too.
func (f Fingerprint) Resemblance(unit Traits) float64 {
	notable := f.notable()
	if len(notable) == 0 {
		return 0
	}
	return float64(len(common(notable, unit))) / float64(len(notable))
}
