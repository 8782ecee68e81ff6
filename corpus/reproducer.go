package corpus

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/triage"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/blame"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Reproducer is a program that shows a bug, with all that it needs to show it again. All of it is data: its
// options reach a compiler only if they could have been drawn for it, and nothing else in it is ever run.
type Reproducer struct {
	// ID comes from what was first seen, so it outlives all that is learnt later. A finding has that of its first.
	ID string `json:"id"`
	oracle.Symptom
	IncludeDirs []string `json:"include_dirs,omitempty"`
	Defines     []string `json:"defines,omitempty"`

	Command  string           `json:"command,omitempty"` // for people to read, if Compiler is a name from a config
	Version  string           `json:"compiler_version"`  // when it last failed
	Family   toolchain.Family `json:"family,omitempty"`
	Emulator string           `json:"emulator,omitempty"` // that ran it, with its version
	Target   string           `json:"target"`
	Profile  *types.Profile   `json:"profile,omitempty"`  // under which it was judged
	Flags    string           `json:"flags"`              // with which check shows it
	WorkDir  string           `json:"work_dir,omitempty"` // from which the paths in Flags lead

	Blame   string       `json:"blame"`
	Details *blame.Blame `json:"blame_details,omitempty"` // nil until it has been blamed
	// Synopsis says what the program does that goes wrong, where no pass could be blamed.
	Synopsis string    `json:"title,omitempty"`
	FirstBad *FirstBad `json:"first_bad,omitempty"` // nil until it has been bisected
	triage.Fingerprint

	Shrunk    bool      `json:"shrunk"`
	Tokens    int       `json:"tokens"`
	Generator Generator `json:"generator"`

	// Key names the files of a reproducer that is not its finding's first. It is a hash of the program.
	Key      string `json:"key,omitempty"`
	Repro    []byte `json:"-"`
	Original []byte `json:"-"` // the program that it was shrunk from; nil until the finding is loaded whole
}

// FirstBad is the commit of a compiler's repository since which a program fails.
type FirstBad struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Skipped has the commits just before it that could not be tested. Any of them may be the first bad one.
	Skipped []string `json:"skipped,omitempty"`
}

// Excludes reports whether two bisections have ended at different commits. A nil one excludes nothing.
func (b *FirstBad) Excludes(other *FirstBad) bool {
	if b == nil || other == nil {
		return false
	}
	possible := func(commit string) bool { return commit == b.Commit || slices.Contains(b.Skipped, commit) }
	return !possible(other.Commit) && !slices.ContainsFunc(other.Skipped, possible)
}

// Generator holds what made a reproducer's original program.
type Generator struct {
	Version  string     `json:"version"`
	Seed     uint64     `json:"seed"`
	Size     int        `json:"size"`
	Features string     `json:"features"`
	Policy   gen.Policy `json:"policy,omitempty"`
	Split    bool       `json:"split,omitempty"`
	Parent   string     `json:"parent,omitempty"` // the file that it is a variant of
	Input    *gen.Input `json:"input,omitempty"`  // all its choices, if the seed alone does not give them
}

// NewReproducer returns the reproducer of a symptom, not yet shrunk.
func NewReproducer(symptom oracle.Symptom, program oracle.Program) *Reproducer {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", symptom.Setup, symptom.Signature, program.Text))
	return &Reproducer{
		ID: fmt.Sprintf("%s-%x", symptom.Kind, hash[:5]), Symptom: symptom, Repro: program.Text, Original: program.Text,
		IncludeDirs: program.IncludeDirs, Defines: program.Defines,
	}
}

// Program returns the program.
func (r *Reproducer) Program() oracle.Program {
	return oracle.Program{Name: reproFile, Text: r.Repro, IncludeDirs: r.IncludeDirs, Defines: r.Defines}
}

// Blamed returns the blame, which is empty until there is one.
func (r *Reproducer) Blamed() blame.Blame {
	if r.Details == nil {
		return blame.Blame{}
	}
	return *r.Details
}

// contentKey is a hash of the program and of how it is built.
func (r *Reproducer) contentKey() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", r.Setup, r.Repro))
	return fmt.Sprintf("%x", hash[:5])
}

// BuildScript returns the script that builds the program from a file of that name, or "" if one call does.
func (r *Reproducer) BuildScript(source string) string {
	var flags []string
	for _, dir := range r.IncludeDirs {
		flags = append(flags, "-I"+dir)
	}
	for _, define := range r.Defines {
		flags = append(flags, "-D"+define)
	}
	return r.Setup.BuildScript(r.Family, source, flags)
}

// Tool returns a compiler's name without its flags, for a bug is one bug at -O2 and -O3.
func Tool(compiler string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(compiler), func(word string) bool { return word[0] == '-' }), " ")
}

// Class is what can be told of a failure without shrinking it.
type Class struct {
	Kind         oracle.Kind
	Tool, Target string
	Ran          bool   // the symptom is the program's
	Mixed        bool   // the reference built a part
	Signature    string // of the compiler's own failure; one miscompilation prints wrongly here and dies there
}

// Class returns the reproducer's class.
func (r *Reproducer) Class() Class {
	class := Class{Kind: r.Kind, Tool: Tool(r.Compiler), Target: r.Target, Ran: r.Ran(), Mixed: r.Part != 0}
	if !class.Ran {
		class.Signature, class.Mixed = r.Signature, false
	}
	return class
}

// SameBug reports whether two reproducers have one cause, as far as their signatures and experiments tell.
func (r *Reproducer) SameBug(other *Reproducer) bool {
	own, others := r.Class(), other.Class()
	sameMessage := own.Signature == others.Signature
	own.Signature, others.Signature = "", ""
	switch {
	case own != others || r.FirstBad.Excludes(other.FirstBad):
		return false
	case r.Shrunk && r.contentKey() == other.contentKey():
		return true // even if a run ended before one of them was blamed
	case !r.Ran():
		return sameMessage || r.Kind == oracle.RejectsValid && triage.SameConstruct(r.Fingerprint, other.Fingerprint)
	}
	return r.Details != nil && other.Details != nil && triage.SameBug(r.evidence(), other.evidence())
}

func (r *Reproducer) evidence() triage.Evidence {
	return triage.Evidence{Blame: r.Blamed(), Options: r.Options, Fingerprint: r.Fingerprint}
}
