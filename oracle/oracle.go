// Package oracle decides what a program must do, and who got it wrong.
package oracle

import (
	"context"
	"errors"

	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Program is one C file.
type Program struct {
	Name        string // its path; outside compilers see the same base name
	Text        []byte
	IncludeDirs []string
	Defines     []string // NAME or NAME=VALUE
}

// Behaviour is what a run shows.
type Behaviour struct {
	Output string `json:"output"`          // standard output
	Status int    `json:"status"`          // exit status
	Death  string `json:"death,omitempty"` // why it did not exit: a signal's name, "timeout", ...
}

// Kind classifies a symptom.
type Kind string

// The kinds of symptom.
const (
	WrongCode       Kind = "wrong-code"
	Crash           Kind = "crash"
	Timeout         Kind = "timeout"
	RejectsValid    Kind = "rejects-valid"
	OraclesDisagree Kind = "oracles-disagree"
)

// Symptom is one compiler's failure on one program.
type Symptom struct {
	Kind     Kind
	Compiler string // the command that is charged
	// Signature is what must stay the same while the program shrinks: a crash's or rejection's message without
	// what drifts; for wrong code "output", "status", "hang" or a signal's name.
	Signature        string
	Message          string // what the compiler said
	Expected, Actual Behaviour
}

// Verdict is the judgement of one program.
type Verdict struct {
	Expected Behaviour
	Unjudged string // why the program cannot be judged, if it cannot
	Symptoms []Symptom
}

// Oracle judges programs on one toolchain. It is safe for concurrent use.
type Oracle struct{}

var errNotYet = errors.New("not implemented yet")

// New checks the toolchain and returns its oracle, which must be closed.
func New(config toolchain.Config) (*Oracle, error) { return nil, errNotYet }

// Close ends all processes and removes all temporary files.
func (o *Oracle) Close() error { return nil }

// Judge applies every rule against false alarms. An error means a broken environment, never a finding.
func (o *Oracle) Judge(ctx context.Context, program Program) (Verdict, error) {
	return Verdict{}, errNotYet
}

// Try reports how program, known to behave as expected, shows symptom: nil if it does not. It costs one
// compilation, and one run if the symptom is wrong code.
func (o *Oracle) Try(ctx context.Context, symptom Symptom, program Program, expected Behaviour) (*Symptom, error) {
	return nil, errNotYet
}

// CompileOnly returns the crashes and timeouts of the compilers on a file that need not be valid, link or run.
func (o *Oracle) CompileOnly(ctx context.Context, program Program) ([]Symptom, error) {
	return nil, errNotYet
}

// Interesting runs an interestingness script in a fresh folder that holds program under its base name.
func (o *Oracle) Interesting(ctx context.Context, script string, program Program) (bool, error) {
	return false, errNotYet
}

// Target names the machine that programs are built for.
func (o *Oracle) Target() string { return toolchain.HostTarget() }
