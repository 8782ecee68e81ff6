package campaign

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// material is what all inputs of a campaign share.
type material struct {
	Size          int
	NoClosedUnits bool
	Parents       []oracle.Program // to make variants of, in place of generated programs
	Donors        []oracle.Program // to splice functions from
}

// failure is a program on which something went wrong once.
type failure struct {
	Program  oracle.Program
	Origin   corpus.Generator
	Setups   []oracle.Setup
	Symptoms []oracle.Symptom
}

// screening is what came of one input.
type screening struct {
	corpus.Progress
	Failures  []failure
	Incidents []corpus.Incident
	Notes     []string
	Obstacle  string // why a program was not tested

	Coverage []string
	Choices  *gen.Input // of the program that Coverage is of
}

func (s *screening) discard(origin corpus.Generator, text []byte, kind oracle.IncidentKind, reason string) {
	s.Discarded++
	s.Obstacle = reason
	s.Incidents = append(s.Incidents, corpus.Incident{Incident: oracle.Incident{Kind: kind, Reason: reason}, Generator: origin, Text: text})
}

// screener makes and screens the programs of inputs, in this process. It is safe for concurrent use.
type screener struct {
	material
	judge     *oracle.Oracle
	version   string
	frontEnds sync.Pool // of *compiler.FrontEnd

	mutex    sync.Mutex
	variants map[parsedKey]func() (*gen.Variants, error)
	donors   map[parsedKey]func() (*gen.Donor, error)
}

type parsedKey struct {
	text     string
	model    *types.Model
	features gen.Features
}

func newScreener(judge *oracle.Oracle, content material) *screener {
	s := &screener{
		material: content, judge: judge, version: toolchain.OwnVersion(),
		variants: map[parsedKey]func() (*gen.Variants, error){}, donors: map[parsedKey]func() (*gen.Donor, error){},
	}
	s.frontEnds.New = func() any { return new(compiler.FrontEnd) }
	return s
}

// screen builds and runs the programs of an input once each.
func (s *screener) screen(ctx context.Context, in input) (result screening, err error) {
	err = s.generate(ctx, in, &result, func(made generated) error {
		seen := oracle.Screening{Tested: true}
		if !in.OnlyGenerate {
			var err error
			if seen, err = made.judge.ScreenFully(ctx, made.Examination, made.setups, in.Coverage); err != nil {
				return err
			}
		}
		result.take(made, seen)
		if in.OnlyGenerate || len(seen.Symptoms) > 0 {
			if flaw := made.flaw(ctx); flaw != "" {
				result.discard(made.origin, made.Program.Text, oracle.InternalError, "the generator made a bad program: "+flaw)
				return ctx.Err()
			}
			result.Failures = append(result.Failures, failure{made.Program, made.origin, made.setups, seen.Symptoms})
		}
		return ctx.Err()
	})
	return result, err
}

// take adds what one program's builds showed, other than symptoms.
func (s *screening) take(made generated, seen oracle.Screening) {
	if seen.Tested {
		s.Programs = 1 // a seed counts once
		s.SourceBytes += int64(len(made.Program.Text))
	} else {
		s.Discarded++
		s.Obstacle = cmp.Or(seen.Unjudged, cmp.Or(seen.Notes...))
	}
	for _, incident := range seen.Incidents {
		s.Incidents = append(s.Incidents, corpus.Incident{Incident: incident, Generator: made.origin, Text: made.Program.Text})
		seen.Notes = slices.DeleteFunc(seen.Notes, func(note string) bool { return note == incident.Reason })
	}
	s.Notes = append(s.Notes, seen.Notes...)
	if seen.Unjudged != "" {
		s.Notes = append(s.Notes, "a program was skipped: "+firstLine(seen.Unjudged))
	}
	if s.Choices == nil && made.choices != nil {
		s.Choices, s.Coverage = made.choices, seen.Coverage
	}
}

// generated is a program of an input, ready to be built.
type generated struct {
	*oracle.Examination
	judge   *oracle.Oracle
	setups  []oracle.Setup
	origin  corpus.Generator
	choices *gen.Input // if they make the same program again
}

// flaw examines the program in full, as the generator did not, and returns what is wrong with it, if anything.
func (g generated) flaw(ctx context.Context) string {
	full := g.judge.Examine(ctx, g.Program, 0)
	if flaw := cmp.Or(full.Unjudged, full.Unspecified); flaw != "" || full.Expected.Output == g.Expected.Output {
		return flaw
	}
	return "its repairs changed its output"
}

// ExaminationOf spares a second analysis and run of a program that the generator has just run.
func ExaminationOf(program *gen.Program) *oracle.Examination {
	return &oracle.Examination{
		Program:  oracle.Program{Name: gen.FileName, Text: []byte(program.Text)},
		Unit:     program.Unit,
		Expected: oracle.Behaviour{Output: program.Output, Status: program.Status, Steps: program.Steps},
	}
}

func (s *screener) origin(in input) corpus.Generator {
	return corpus.Generator{Version: s.version, Seed: in.Seed, Size: s.Size, Input: in.Choices}
}

// generate calls use on each program of an input, which is valid only until use returns. What goes to waste is
// noted in result.
func (s *screener) generate(ctx context.Context, in input, result *screening, use func(generated) error) error {
	frontEnd := s.frontEnds.Get().(*compiler.FrontEnd)
	defer s.frontEnds.Put(frontEnd)
	for _, b := range in.Batches {
		judge, err := s.judge.For(ctx, b.Setups[0])
		if err != nil {
			return err
		}
		options := gen.Options{
			Size: s.Size, Features: b.Language.Features, Beyond: b.Language.Beyond, Policy: b.Policy, Limits: b.Language.Limits,
			MoreInputs: b.MoreInputs, NoClosedUnits: s.NoClosedUnits,
			Model: judge.Model(), SkipConfirmation: true, Reuse: &judge.Workspaces, FrontEnd: frontEnd,
		}
		made := generated{judge: judge, setups: b.Setups, origin: s.origin(in)}
		made.origin.Features = b.Language.Features.String()
		like := oracle.Program{Name: gen.FileName}
		write := func() (*gen.Program, error) { return s.write(in, options) }
		if len(s.Parents) > 0 && in.Derive == "" {
			like = s.Parents[in.Seed%uint64(len(s.Parents))]
			made.origin.Parent = like.Name
			write = func() (*gen.Program, error) { return s.vary(like, in.Seed, options) }
		}
		if !made.adopt(write, like, result) {
			continue
		}
		parent := made.Program
		if err := use(made); err != nil {
			return err
		}
		if in.Seed%extraEvery != variantRemainder || made.origin.Parent != "" || made.origin.Split {
			continue
		}
		variants, tiny := gen.NewVariants(parent.Name, string(parent.Text), parent.Options(options.Model), b.Language.Features)
		made.origin.Parent = parent.Name
		if tiny == nil && made.adopt(func() (*gen.Program, error) { return variants.Generate(gen.FromSeed(in.Seed)) }, like, result) {
			if err := use(made); err != nil {
				return err
			}
		}
	}
	return nil
}

// adopt makes g the program that write returns, and reports whether there is one. Every draft that was discarded on
// the way is noted in result.
func (g *generated) adopt(write func() (*gen.Program, error), like oracle.Program, result *screening) (written bool) {
	defer func() {
		if cause := recover(); cause != nil {
			result.discard(g.origin, nil, oracle.InternalError, fmt.Sprintf("in the generator: %v\n%s", cause, debug.Stack()))
		}
	}()
	program, err := write()
	discards := gen.Discards(program, err)
	for _, draft := range discards {
		kind := oracle.Discarded
		if draft.Internal {
			kind = oracle.InternalError
		}
		result.discard(g.origin, []byte(draft.Text), kind, draft.Reason)
	}
	if err != nil {
		if len(discards) == 0 {
			result.Discarded++
			result.Obstacle, result.Notes = err.Error(), append(result.Notes, "a program was skipped: "+firstLine(err.Error()))
		}
		return false
	}
	g.Examination, g.choices = ExaminationOf(program), nil
	g.Program = like.With(g.Program.Text)
	g.origin.Policy, g.origin.Split = program.Policy, program.Split
	if g.origin.Parent == "" && !program.Split && slices.Contains(gen.Policies(), program.Policy) {
		g.choices = &program.Input
	}
	if !program.Split {
		g.setups = slices.Clone(g.setups)
		for i, setup := range g.setups {
			if setup.Recipe == toolchain.Modules { // a variant of the user's has one part
				g.setups[i] = setup.Plain()
			}
		}
	}
	return true
}

// write returns the generated program of an input.
func (s *screener) write(in input, options gen.Options) (*gen.Program, error) {
	choices := gen.FromSeed(in.Seed)
	if options.Policy != "" { // the setup needs a program of its own kind
		return gen.Generate(choices, options)
	}
	var donors []*gen.Donor
	switch in.Derive {
	case gen.Varied:
		for _, text := range in.Donors {
			donors = s.appendDonor(donors, oracle.Program{Name: "repro.c", Text: text}, options.Model)
		}
		// Donors that this model cannot read, or that give no defined mutant, leave the seed to a fresh program.
		if program, err := gen.Vary(choices, donors, options); len(donors) > 0 && (err == nil || len(gen.Discards(nil, err)) > 0) {
			return program, err
		}
		choices = gen.FromSeed(in.Seed)
	case gen.Spliced:
		for _, file := range s.Donors {
			donors = s.appendDonor(donors, file, options.Model)
		}
		return gen.Splice(choices, donors, options)
	}
	if in.Choices != nil {
		choices = gen.FromInput(*in.Choices)
	}
	return gen.Generate(choices, options)
}

// appendDonor adds a file, if it has anything to give under a model.
func (s *screener) appendDonor(donors []*gen.Donor, file oracle.Program, model *types.Model) []*gen.Donor {
	donor, err := parseOnce(s, s.donors, parsedKey{text: string(file.Text), model: model}, func() (*gen.Donor, error) {
		return gen.ParseDonor(file.Name, string(file.Text), file.Options(model))
	})
	if err != nil {
		return donors
	}
	return append(donors, donor)
}

// vary returns a variant of a user's program.
func (s *screener) vary(parent oracle.Program, seed uint64, options gen.Options) (*gen.Program, error) {
	key := parsedKey{parent.Name, options.Model, options.Features}
	variants, err := parseOnce(s, s.variants, key, func() (*gen.Variants, error) {
		return gen.NewVariants(parent.Name, string(parent.Text), parent.Options(options.Model), options.Features)
	})
	if err != nil {
		return nil, err
	}
	return variants.Generate(gen.FromSeed(seed))
}

func parseOnce[T any](s *screener, parsed map[parsedKey]func() (T, error), key parsedKey, parse func() (T, error)) (T, error) {
	s.mutex.Lock()
	if parsed[key] == nil {
		parsed[key] = sync.OnceValues(parse)
	}
	once := parsed[key]
	s.mutex.Unlock()
	return once()
}
