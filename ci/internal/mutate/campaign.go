package mutate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	fuzzing "github.com/diffcc/diffcc/corpus/campaign"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/proc"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// CPU time for one request. A build takes a hundredth of its limit.
const (
	emitTime    = 2 * time.Second
	observeTime = 10 * time.Second
	blameTime   = time.Minute
)

// process is a worker with one mutant on, or the original.
type process struct {
	proc.Worker[string, request, response]
}

func newProcess(program, target string, mutant int) *process {
	return &process{
		proc.Worker[string, request, response]{Args: []string{program, strconv.Itoa(mutant)}, Setup: target},
	}
}

func (p *process) ask(ctx context.Context, r request, limit time.Duration) (response, error) {
	return p.Call(ctx, r, proc.Limits{CPU: limit, Memory: 2 << 30})
}

// campaign is the trials for one target, with what the original compiler does on them.
type campaign struct {
	program  string
	original *process
	trials   []fuzzing.Build
	digests  [][sha256.Size]byte // by trial
	reaching map[int][]int       // by mutant: the trials that run its site. It cannot change the others.
	passes   map[int][]string    // by mutant: those that run its site; none if it is in a table, or writes the output
}

func newCampaign(ctx context.Context, program, target string, options Options) (c *campaign, err error) {
	c = &campaign{
		program: program, original: newProcess(program, target, original), reaching: map[int][]int{},
		passes: map[int][]string{},
	}
	fuzz := fuzzing.Campaign{
		Toolchain: toolchain.Config{Target: target}, Seed: &options.FirstProgram, Programs: options.Programs,
	}
	if c.trials, err = fuzz.Builds(ctx); err != nil {
		return c, err
	}
	everywhere, err := c.startUp(ctx)
	if err != nil {
		return c, err
	}
	for i, trial := range c.trials {
		answer, err := c.original.ask(ctx, request{Action: emit, Trial: trial}, observeTime)
		if err != nil {
			return c, err
		}
		c.digests = append(c.digests, answer.Digest)
		reached := slices.Clone(everywhere)
		for name, mutants := range answer.Reached {
			reached = append(reached, mutants...)
			for _, mutant := range mutants {
				if name != "" && !slices.Contains(c.passes[mutant], name) {
					c.passes[mutant] = append(c.passes[mutant], name)
				}
			}
		}
		slices.Sort(reached)
		for _, mutant := range slices.Compact(reached) {
			c.reaching[mutant] = append(c.reaching[mutant], i)
		}
	}
	return c, nil
}

// startUp returns the mutants whose sites run only once in a process, to make tables that any trial may use.
func (c *campaign) startUp(ctx context.Context) ([]int, error) {
	var reached [2][]int
	for i := range reached {
		trial := c.trials[len(c.trials)-1] // one that optimises
		trial.Setup.Options = nil
		answer, err := c.original.ask(ctx, request{Action: emit, Trial: trial}, observeTime)
		if err != nil {
			return nil, err
		}
		for _, mutants := range answer.Reached {
			reached[i] = append(reached[i], mutants...)
		}
	}
	return slices.DeleteFunc(reached[0], func(mutant int) bool { return slices.Contains(reached[1], mutant) }), nil
}

// try runs the campaign on a mutant, up to its first symptom.
func (c *campaign) try(ctx context.Context, result *Result, withBlame bool) error {
	mutant := newProcess(c.program, c.original.Setup, result.Mutant)
	defer mutant.Close()
	result.Target, result.Passes, result.Reached = mutant.Setup, c.passes[result.Mutant], len(c.reaching[result.Mutant])
	for _, i := range c.reaching[result.Mutant] {
		trial := c.trials[i]
		answer, err := mutant.ask(ctx, request{Action: emit, Trial: trial}, emitTime)
		if err == nil && answer.Digest == c.digests[i] {
			continue
		}
		result.Changed++
		if err == nil && result.Outcome != Verifier {
			err = c.recordSymptom(ctx, mutant, trial, result, withBlame)
		}
		// A verifier has caught the mutant. The trials go on without verifiers, to learn whether
		// they alone would catch it.
		if err == nil && result.Outcome == Verifier {
			trial.Setup.Options = append(slices.Clip(trial.Setup.Options), "-fno-verify")
			_, result.Unverified, err = c.symptom(ctx, mutant, trial)
		}
		if death, died := errors.AsType[*proc.Death](err); died {
			result.noteDeath(death, trial)
		} else if err != nil {
			return err
		}
		if result.Outcome.Caught() && (result.Outcome != Verifier || result.Unverified.Caught()) {
			return nil
		}
	}
	switch {
	case result.Outcome == Verifier:
	case result.Changed > 0:
		result.Outcome = Survived
	case result.Reached > 0:
		result.Outcome = NoChange
	default:
		result.Outcome = NotReached
	}
	return nil
}

// recordSymptom notes the symptom of a trial, if it has one.
func (c *campaign) recordSymptom(ctx context.Context, mutant *process, trial fuzzing.Build, result *Result, withBlame bool) error {
	symptom, outcome, err := c.symptom(ctx, mutant, trial)
	if symptom == nil {
		return err
	}
	result.Outcome, result.Seed, result.Setup = outcome, trial.Seed, trial.Setup
	if withBlame {
		answer, err := mutant.ask(ctx, request{Action: findCause, Trial: trial, Symptom: *symptom}, blameTime)
		if _, died := errors.AsType[*proc.Death](err); err != nil && !died {
			return err
		}
		result.Blame = &answer.Blame
	}
	return nil
}

// symptom returns what goes wrong twice with the mutant, and not with the original.
func (c *campaign) symptom(ctx context.Context, mutant *process, trial fuzzing.Build) (*oracle.Symptom, Outcome, error) {
	var answer response
	var err error
	for range 2 {
		answer, err = mutant.ask(ctx, request{Action: observe, Trial: trial}, observeTime)
		if answer.Symptom == nil {
			return nil, Survived, err
		}
	}
	control, err := c.original.ask(ctx, request{Action: observe, Trial: trial}, observeTime)
	if control.Symptom != nil {
		err = errors.New(control.Symptom.Title())
	}
	if err != nil {
		failure := fmt.Errorf("seed %d fails on %s with no mutant", trial.Seed, mutant.Setup)
		return nil, Survived, errors.Join(failure, err)
	}
	switch symptom := answer.Symptom; {
	case symptom.Kind == oracle.WrongCode:
		return symptom, WrongCode, nil
	case symptom.Kind == oracle.RejectsValid:
		return symptom, Refused, nil
	case symptom.Kind == oracle.Timeout:
		return symptom, Timeout, nil
	case symptom.Pass != "" && !strings.Contains(symptom.Message, "panic: "):
		return symptom, Verifier, nil
	}
	return answer.Symptom, Crash, nil
}

func (r *Result) noteDeath(death *proc.Death, trial fuzzing.Build) {
	outcome := Crash
	if death.Excess == proc.TooMuchCPU {
		outcome = Timeout
	}
	if r.Outcome == Verifier {
		r.Unverified = outcome
	} else {
		r.Outcome, r.Seed, r.Setup = outcome, trial.Seed, trial.Setup
	}
}
