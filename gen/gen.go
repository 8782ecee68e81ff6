// Package gen turns a stream of choices into a C program that is strictly valid,
// does nothing undefined, depends on nothing unspecified, and ends soon.
//
// It generates freely and repairs by running. Rules write a draft in bare C, in
// which loop bounds, lifetimes, aliasing, initialisation and constant
// expressions are right by construction, but arithmetic is unguarded. The checked
// interpreter runs the draft and lists each operation that went wrong on the
// program's inputs. Only those are repaired, in the typed tree, and a second run
// of the printed text confirms the result and gives its output.
//
// A program is a few suites of small, independent units. A unit is a function
// that a driver calls on many inputs which the compiler cannot see; the program
// prints one line for each, with its name and a hash of all that it computed.
package gen

import (
	"cmp"
	"fmt"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/gen/internal/tree"
	"github.com/diffcc/diffcc/oracle/interp"
)

// Sizes count statements.
const (
	DefaultSize = 1000
	MaxSize     = 1_000_000
)

// Limits are the bytes that a small machine has for a program's data, stack, largest frame and code.
type Limits = tree.Limits

// codePerStatement is a little less than the bytes that tree.Fit estimates for an average statement.
const codePerStatement = 110

// room returns the most that one local object may take, or 0 if there is no limit.
func (g *generator) room() int { return cmp.Or(g.limits.Frame, g.limits.Stack, g.limits.Data) }

// Options say what kind of program to generate.
type Options struct {
	// Size is how many statements to write; those that were begun by then are
	// still finished. Zero means DefaultSize.
	Size int
	// Features are the constructs that may be used. The zero value is the base.
	// Those that Supported does not allow for the model are left out.
	Features Features
	// Beyond are features that the compiler takes although its dialect lacks them, so that they are not left out.
	Beyond Features
	// Policy says what the program is made of. If it is empty, the choices draw one.
	Policy Policy
	// Limits make the program fit a small machine, by estimates that err on the large side.
	Limits Limits
	// MoreInputs calls each unit on four times as many inputs, which pays where compiling costs more than judging.
	MoreInputs bool
	// NoClosedUnits draws no suite whose values the compiler can know.
	NoClosedUnits bool
	// Model is the target's data model, dialect and meaning. Nil means amd64.
	Model *types.Model
	// Split asks for the policy Conventions: a test of the calling convention, in two parts.
	Split bool
	// SkipConfirmation skips the run that confirms the repairs, where the first run has already
	// shown what they give. The program is the same unless the generator has a bug,
	// so it is good for seeing that a compiler agrees, but not for reporting one that does not.
	SkipConfirmation bool
	// Reuse, if set, lends the interpreter memory.
	Reuse *interp.Workspaces
	// FrontEnd, if set, holds the program's Unit until its next use.
	FrontEnd *compiler.FrontEnd
}

// Program is a generated program, and what the run that confirmed it showed.
type Program struct {
	Text string
	// Output is what it must print.
	Output string
	// Status is what it must exit with: 0, unless it is a variant of a user's program.
	Status int
	// Steps is the work that the interpreter had with it.
	Steps int64
	// Unit is Text after analysis.
	Unit *sema.Unit
	// Policy is the one that made it.
	Policy Policy
	// Split says that it has two parts, as PrintSplit lays them out.
	Split bool
	// Input makes it again, if Generate made it.
	Input Input
	// Discarded holds the drafts that were given up before this one.
	Discarded []Discard
}

// FileName is what a program is called in diagnostics.
const FileName = "program.c"

// maxAttempts bounds the drafts of one program.
const maxAttempts = 8

// Generate returns the program that the choices describe. It depends on them, on
// the options and on the version of this package, and on nothing else. If no draft
// comes out well, the error is a *DiscardError.
func Generate(choices *Choices, options Options) (*Program, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	if choices.input != nil {
		options.Policy = choices.input.Policy
	}
	if options.Policy == "" {
		options.Policy = drawPolicy(choices, options)
	}
	p, err := policyNamed(options.Policy)
	if err != nil {
		return nil, err
	}
	return retry(func(text *string) (*Program, error) { return writeAndRepair(choices, p, options, text) })
}

// complete checks the options, and fills in their defaults.
func (o Options) complete() (Options, error) {
	if o.Size < 0 || o.Size > MaxSize {
		return o, fmt.Errorf("the size must be from 1 to %d, not %d", MaxSize, o.Size)
	}
	if min(o.Limits.Data, o.Limits.Stack, o.Limits.Frame, o.Limits.Code) < 0 {
		return o, fmt.Errorf("a limit is negative: %+v", o.Limits)
	}
	o.Size = cmp.Or(o.Size, DefaultSize)
	if o.Limits.Code > 0 {
		o.Size = min(o.Size, 1+o.Limits.Code/codePerStatement)
	}
	if o.Model == nil {
		o.Model = types.AMD64()
	}
	if o.Split {
		o.Policy = Conventions
	}
	allowed, _ := supported(o.Model, o.Beyond)
	o.Features = o.Features.Without(^allowed)
	return o, nil
}

// writeAndRepair writes a draft, and repairs it until it runs clean.
func writeAndRepair(choices *Choices, p *policy, options Options, text *string) (*Program, error) {
	var input Input
	switch {
	case choices.input != nil:
		input, choices.input = *choices.input, nil // if it fails, the next draft is another
	case choices.seeded():
		input.Seed = choices.word()
	}
	if choices.seeded() {
		choices = FromSeed(input.Seed)
	}
	g := newGenerator(choices, input, p, options)
	g.draft()
	options.Features, options.Split = g.features, g.split
	f := newFinisher(choices, options, text)
	f.policy = p.name
	program, err := f.finish(newPage(g.chunks))
	if err != nil {
		return nil, err
	}
	program.Input = g.record
	return program, nil
}
