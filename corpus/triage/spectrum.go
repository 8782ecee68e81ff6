// Package triage tells which wrong-code failures are one bug.
//
// A trait is something that a piece of a program has: a typed operator or construct in its source, or a form of
// instruction in its assembly. A generated program is many independent units that pass or fail one by one, so a
// campaign soon has a spectrum: how often each trait is in failing units, and in passing ones. As in
// spectrum-based fault localisation, the suspect of a finding is that trait of its shrunk program which best
// tells failing from passing. Findings with one suspect are one bug, and a failing unit that holds a
// well-founded suspect need not be shrunk to be recognised.
package triage

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// Traits is a sorted set.
type Traits []string

// Has reports whether the set holds a trait.
func (t Traits) Has(trait string) bool {
	_, found := slices.BinarySearch(t, trait)
	return found
}

func (t Traits) hasAny(traits []string) bool { return slices.ContainsFunc(traits, t.Has) }

func traitsOf(set map[string]bool) Traits { return slices.Sorted(maps.Keys(set)) }

// Fingerprint is what grouping knows of a shrunk program.
type Fingerprint struct {
	Cause   string  `json:"cause,omitempty"`   // the pass that was blamed
	Proven  bool    `json:"proven,omitempty"`  // that pass was seen to go wrong; others only expose the bug
	Traits  Traits  `json:"traits,omitempty"`  // those that all shrunk programs of the bug have
	Suspect string  `json:"suspect,omitempty"` // the trait that best goes with failure
	Weight  float64 `json:"weight,omitempty"`  // of the evidence against the suspect, as a G statistic
	// Everyday are the Traits that most of this compiler's passing units have too. They show no likeness.
	Everyday Traits `json:"everyday,omitempty"`
}

// Degrees of Weight. Chance gives one trait in a hundred a weight of 7, and a program has dozens.
const (
	slight = 2
	fair   = 10
	strong = 20
)

// Founded reports whether the suspect is beyond chance.
func (f Fingerprint) Founded() bool { return f.Weight >= strong }

// accuses reports whether the other program holds f's suspect. A minimal program holds little by accident, so
// slight evidence is enough.
func (f Fingerprint) accuses(other Fingerprint) bool {
	return f.Weight >= slight && other.Traits.Has(f.Suspect)
}

// Matches reports whether two programs show one bug.
func (f Fingerprint) Matches(other Fingerprint) bool {
	forth, back := f.accuses(other), other.accuses(f)
	sameCause := f.Cause == other.Cause
	switch {
	case f.Proven && other.Proven && !sameCause:
		return false
	case f.Founded() && other.Founded():
		return forth && back
	case f.Proven && other.Proven:
		return true
	case forth && back || forth && f.Weight >= fair || back && other.Weight >= fair:
		return true
	case !sameCause && f.Cause != "" && other.Cause != "":
		return false
	}
	return forth || back || sameInstructions(f.notable(), other.notable()) || likeness(f.notable(), other.notable()) >= 0.9
}

// notable returns the traits that set the program apart.
func (f Fingerprint) notable() Traits {
	return slices.DeleteFunc(slices.Clone(f.Traits), func(trait string) bool { return isPlumbing(trait) || f.Everyday.Has(trait) })
}

// sameInstructions reports whether one program needs some instructions of note, and the other has them all.
func sameInstructions(a, b Traits) bool {
	ofNote := func(traits Traits) Traits {
		return slices.DeleteFunc(slices.Clone(traits), func(trait string) bool {
			return !strings.HasPrefix(trait, instructionPrefix) || strings.Count(trait, " ") > 1
		})
	}
	a, b = ofNote(a), ofNote(b)
	fewer := min(len(a), len(b))
	return fewer > 0 && len(common(a, b)) == fewer
}

// Shared returns the fingerprint of a bug that both programs show.
func (f Fingerprint) Shared(other Fingerprint) Fingerprint {
	switch {
	case len(f.Traits) == 0:
		return other
	case f.accuses(other), !f.Founded() && sameInstructions(f.notable(), other.notable()):
	case other.accuses(f):
		f.Suspect, f.Weight = other.Suspect, other.Weight
	default:
		return f
	}
	f.Traits = common(f.Traits, other.Traits)
	return f
}

func common(a, b Traits) Traits {
	return slices.DeleteFunc(slices.Clone(a), func(trait string) bool { return !b.Has(trait) })
}

// likeness is the Jaccard index.
func likeness(a, b Traits) float64 {
	both := len(common(a, b))
	if len(a)+len(b) == 0 {
		return 1
	}
	return float64(both) / float64(len(a)+len(b)-both)
}

// Spectrum holds recent units of one compiler, by their fate. The zero value is empty.
type Spectrum struct {
	failing, passing []Traits
	added            int // since the last Accuse
}

// Add notes one unit.
func (s *Spectrum) Add(traits Traits, failed bool) {
	const kept = 1000
	s.added++
	list := &s.passing
	if failed {
		list = &s.failing
	}
	if *list = append(*list, traits); len(*list) > 2*kept {
		*list = slices.Delete(*list, 0, kept)
	}
}

// HasGrown reports whether enough has been added since the last Accuse to pay for another.
func (s *Spectrum) HasGrown() bool { return 8*s.added >= len(s.failing)+len(s.passing) }

// Accuse chooses the suspect of each fingerprint anew. Each is judged on the units that the founded suspects of
// the others do not explain, so that a frequent bug casts no suspicion on what merely comes with it.
func (s *Spectrum) Accuse(fingerprints []*Fingerprint) {
	s.added = 0
	for _, f := range fingerprints {
		if len(s.passing) > 0 {
			f.Everyday = slices.DeleteFunc(slices.Clone(f.Traits), func(trait string) bool {
				with, without := count(trait, s.passing)
				return with <= without
			})
		}
		var explained []string
		for _, other := range fingerprints {
			if other != f && other.Founded() && !f.Traits.Has(other.Suspect) {
				explained = append(explained, other.Suspect)
			}
		}
		unexplained := func(units []Traits) []Traits {
			return slices.DeleteFunc(slices.Clone(units), func(unit Traits) bool { return unit.hasAny(explained) })
		}
		failing, passing := unexplained(s.failing), unexplained(s.passing)
		suspect, weight := likeliest(f.Traits, failing, passing)
		// A suspect from an earlier run stands until this one knows better.
		if !f.Founded() || weight >= strong {
			f.Suspect, f.Weight = suspect, math.Round(weight*10)/10
		}
	}
}

// likeliest returns the trait that best goes with failure. It prefers an instruction, for many constructs may lead
// to the one that is wrong, each of them failing more often than the instruction does overall.
func likeliest(traits Traits, failing, passing []Traits) (suspect string, weight float64) {
	best := -1.0
	for _, trait := range traits {
		against := association(trait, failing, passing)
		score := against
		if strings.HasPrefix(trait, instructionPrefix) && against >= slight {
			score = 1.5*against + fair
		}
		if score > best {
			suspect, weight, best = trait, against, score
		}
	}
	return suspect, weight
}

func count(trait string, units []Traits) (with, without float64) {
	for _, unit := range units {
		if unit.Has(trait) {
			with++
		}
	}
	return with, float64(len(units)) - with
}

// association is the G statistic of the table of a trait against failure, or 0 if the trait is no suspect.
func association(trait string, failing, passing []Traits) float64 {
	failWith, failWithout := count(trait, failing)
	passWith, passWithout := count(trait, passing)
	// What most passing units have too goes with failure merely by going with size, unless it is in nearly every
	// failing one. Accusing it would make one finding of a compiler's many bugs.
	everyday := passWith > passWithout
	if isPlumbing(trait) || everyday && failWithout > failWith/20 {
		return 0
	}
	// Some imagined empty units pass, which gives an answer even if no real one ever does.
	const imagined = 4
	passWithout += imagined
	if failWith*passWithout <= failWithout*passWith {
		return 0
	}
	entropy := func(a, b float64) float64 { return xLogX(a+b) - xLogX(a) - xLogX(b) }
	weight := 2 * (entropy(failWith+failWithout, passWith+passWithout) - entropy(failWith, passWith) - entropy(failWithout, passWithout))
	if everyday && weight < fair {
		return 0
	}
	return weight
}

func xLogX(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(x)
}
