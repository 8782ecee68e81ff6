package corpus

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffcc/diffcc/corpus/triage"
	"github.com/diffcc/diffcc/oracle"
)

// Status is how a finding stands after the last run on its folder.
type Status string

// The statuses.
const (
	New       Status = "new"       // first seen in that run
	Known     Status = "known"     // seen before it, and not seen to be fixed
	Fixed     Status = "fixed"     // its program no longer fails
	Regressed Status = "regressed" // fixed before that run, and failing again in it
)

// Finding is one bug. All of it is data: nothing in it is ever run or used as a path.
type Finding struct {
	Format  int      `json:"format"`
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"` // the ids of the findings that were folded into it
	Status  Status   `json:"status"`
	oracle.Symptom
	Version string `json:"compiler_version"` // of the compiler when it last failed
	Target  string `json:"target"`
	Flags   string `json:"flags"` // with which check shows it
	Blame   string `json:"blame"`
	triage.Fingerprint

	Shrunk    bool      `json:"shrunk"` // false while repro.c is still on its way down
	Tokens    int       `json:"tokens"`
	Generator Generator `json:"generator"`
	Seeds     []uint64  `json:"seeds"` // of each hit, in order
	Found     time.Time `json:"found"`
	Checked   time.Time `json:"checked"` // when Status was last settled

	Repro    []byte `json:"-"`
	Original []byte `json:"-"`
}

// Generator holds what, beside a seed, made a finding's original program.
type Generator struct {
	Version  string `json:"version"`
	Seed     uint64 `json:"seed"`
	Size     int    `json:"size"`
	Features string `json:"features"`
	Split    bool   `json:"split,omitempty"`
	Parent   string `json:"parent,omitempty"` // the file that it is a variant of
}

// NewFinding returns the finding of a symptom, not yet shrunk. Its id comes from what was first seen, so it
// outlives all that is learnt later.
func NewFinding(symptom oracle.Symptom, text []byte) *Finding {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", symptom.Setup, symptom.Signature, text))
	now := time.Now().UTC()
	return &Finding{
		Format: Format, ID: fmt.Sprintf("%s-%x", symptom.Kind, hash[:5]), Status: New, Symptom: symptom,
		Found: now, Checked: now, Repro: text, Original: text,
	}
}

// Dir returns the finding's folder, relative to the campaign's.
func (f *Finding) Dir() string { return findingsDir + "/" + f.ID }

// Program returns repro.c.
func (f *Finding) Program() oracle.Program { return oracle.Program{Name: reproFile, Text: f.Repro} }

// Failing reports whether the bug is still there, as far as is known.
func (f *Finding) Failing() bool { return f.Status != Fixed }

// Hit notes that the program of a seed shows the bug. A seed counts once.
func (f *Finding) Hit(seed uint64) {
	if at, known := slices.BinarySearch(f.Seeds, seed); !known {
		f.Seeds = slices.Insert(f.Seeds, at, seed)
	}
}

// Tool returns a compiler's name without its flags, for a bug is one bug at -O2 and -O3.
func Tool(compiler string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(compiler), func(word string) bool { return word[0] == '-' }), " ")
}

// Rivals reports whether a symptom on a target is of the kind and the compiler of f, and so might be its bug.
func (f *Finding) Rivals(symptom oracle.Symptom, target string) bool {
	return f.Kind == symptom.Kind && f.Ran() == symptom.Ran() && f.Target == target &&
		Tool(f.Compiler) == Tool(symptom.Compiler) && (f.Part == 0) == (symptom.Part == 0)
}

// SameBug reports whether two findings have one cause, as far as their signatures and fingerprints tell.
func (f *Finding) SameBug(other *Finding) bool {
	switch {
	case f.answersTo(other.ID) || other.answersTo(f.ID):
		return true
	case !f.Rivals(other.Symptom, other.Target):
		return false
	case !f.Ran():
		return f.Signature == other.Signature
	}
	return f.Shrunk && other.Shrunk && f.Matches(other.Fingerprint)
}

func (f *Finding) answersTo(id string) bool { return f.ID == id || slices.Contains(f.Aliases, id) }

// Absorb takes in the hits of another finding of the same bug, and its program if that is better.
func (f *Finding) Absorb(other *Finding) {
	f.Seeds = union(f.Seeds, other.Seeds)
	shared := f.Shared(other.Fingerprint)
	if other.betterThan(f) {
		f.TakeProgram(other)
	}
	f.Fingerprint = shared
}

// betterThan prefers a program that still fails, then one that is shrunk, then the smaller.
func (f *Finding) betterThan(other *Finding) bool {
	switch {
	case f.ID != other.ID && f.Failing() != other.Failing():
		return f.Failing()
	case f.Shrunk != other.Shrunk:
		return f.Shrunk
	}
	return f.Tokens < other.Tokens
}

// TakeProgram replaces the finding's program, and all that describes it, by another's.
func (f *Finding) TakeProgram(other *Finding) {
	f.Symptom, f.Version, f.Flags, f.Blame = other.Symptom, other.Version, other.Flags, other.Blame
	f.Shrunk, f.Tokens, f.Generator, f.Repro, f.Original = other.Shrunk, other.Tokens, other.Generator, other.Repro, other.Original
}

func union[T cmp.Ordered](a, b []T) []T {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}
