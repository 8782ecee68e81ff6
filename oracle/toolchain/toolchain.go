// Package toolchain builds and runs C programs: with the built-in compiler, a command or a Go function, for any
// target, natively or under an emulator. It measures what C means to each compiler, and assumes as little as it can.
//
// It says what happened and judges nothing. An error from it always means wrong usage or a broken machine; what
// a compiler or its program does wrong is an Outcome. Commands come only from a Config.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/proc"
)

// NoReference is the Config.Reference that lets the interpreter decide alone.
const NoReference = "none"

// Toolchain is a checked Config. It is safe for concurrent use, and must be closed.
type Toolchain struct {
	Config    Config
	Target    Target      // the machine that the compilers under test build for
	Compilers []*Compiler // those under test
	Reference *Compiler   // nil if there is none
	// Tamper, if set, may change the options of each run of the built-in compiler. Tests plant faulty passes with it.
	Tamper func(*compiler.Config)

	std       types.Dialect // of Config.Std
	gcc       string        // the path of the target's, if installed
	sandboxes proc.Pool
	workers   proc.FreeList[*builtinWorker]
	calls     atomic.Int64 // of Go functions

	measurements memo[string, *Measurement]
	models       memo[types.Profile, *types.Model]
	builtins     memo[types.Profile, *builtinCompiler]
	versions     memo[string, string]
}

// State is a Config with what has been measured of it, from which another process gets the same toolchain.
type State struct {
	Config       Config
	Measurements map[string]*Measurement
}

// State returns the toolchain's present state.
func (t *Toolchain) State() State { return State{t.Config, t.measurements.all()} }

// Restore checks that every command exists, and measures each compiler under test that state does not hold yet.
func Restore(ctx context.Context, state State) (*Toolchain, error) {
	t := &Toolchain{Config: state.Config}
	t.measurements.add(state.Measurements)
	if err := t.open(ctx); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Toolchain) open(ctx context.Context) (err error) {
	if t.std, err = types.ParseDialect(t.Config.Std); err != nil {
		return fmt.Errorf("--std: %w", err)
	}
	target, err := TargetNamed(t.Config.Target)
	if err != nil {
		return err
	}
	t.setTarget(target)
	if _, err := t.Config.Model.apply(target.Profile); err != nil {
		return err
	}
	for _, spec := range t.Config.specs() {
		if t.Named(cmp.Or(spec.Name, spec.Command)) != nil {
			continue
		}
		tested, err := t.newCompiler(spec)
		if err != nil {
			return fmt.Errorf("--cc: %w", err)
		}
		if _, isCommand := tested.driver.(commandDriver); isCommand && t.Config.Dir != "" {
			tested.words = slices.Concat([]string{"env", "-C", t.Config.Dir}, tested.words)
		}
		t.Compilers = append(t.Compilers, tested)
	}
	for _, command := range t.Config.Others {
		if _, err := splitCommand(command); err != nil {
			return fmt.Errorf("--other: %w", err)
		}
	}
	if err := t.findMachine(ctx); err != nil {
		return err
	}
	return t.openReference(ctx)
}

func (t *Toolchain) setTarget(target Target) {
	t.Target, t.gcc = target, ""
	if path, err := exec.LookPath(target.GCC()); err == nil { // only some builds need it
		t.gcc = path
	}
}

// findMachine measures the compilers under test, and makes their machine the target.
func (t *Toolchain) findMachine(ctx context.Context) error {
	measured := make([]*Measurement, len(t.Compilers))
	var probes errgroup.Group
	for i, tested := range t.Compilers {
		probes.Go(func() (err error) {
			measured[i], err = t.Measure(ctx, tested, Setup{})
			return err
		})
	}
	if err := probes.Wait(); err != nil {
		return err
	}
	first := measured[0].Profile
	for i, m := range measured {
		if m.Profile.Name != first.Name {
			return fmt.Errorf("%s builds for %s, and %s for %s: test them in separate runs",
				t.Compilers[0].Name, first.Name, t.Compilers[i].Name, m.Profile.Name)
		}
	}
	if first.Name != t.Target.Name {
		t.setTarget(targetOf(first))
	}
	return nil
}

// targetOf returns the machine that a profile names.
func targetOf(profile types.Profile) Target {
	if target, err := TargetNamed(profile.Name); err == nil {
		return target
	}
	return Target{types.Target{Name: profile.Name, Profile: profile}}
}

func (config Config) specs() []Spec {
	commands := slices.DeleteFunc(slices.Clone(config.Compilers), func(command string) bool { return command == "" })
	if len(commands) == 0 {
		if len(config.Named) > 0 {
			return config.Named
		}
		commands = []string{builtinName + " -O0", builtinName + " -O2"}
	}
	specs := make([]Spec, len(commands))
	for i, command := range commands {
		specs[i] = Spec{Command: strings.TrimSpace(command)}
		if named := slices.IndexFunc(config.Named, func(spec Spec) bool { return spec.Name == command }); named >= 0 {
			specs[i] = config.Named[named]
		}
	}
	return specs
}

func (t *Toolchain) missingGCC() error {
	if !t.Target.IsKnown() {
		return errors.New("diffcc knows no assembler or linker for this machine: have the command write {exe}")
	}
	return fmt.Errorf("assembling and linking need %s (%s)", t.Target.GCC(), HowToInstall(t.Target.GCCPackages()))
}

// Close ends all processes and removes all temporary files.
func (t *Toolchain) Close() {
	t.workers.Drain((*builtinWorker).Close)
	t.sandboxes.Close()
}

// HasGCC reports whether the target's gcc is there to assemble and link.
func (t *Toolchain) HasGCC() bool { return t.gcc != "" }

// OutageLimit returns how long a compiler may be out of order before that is an error.
func (c *Compiler) OutageLimit() time.Duration { return cmp.Or(c.Limits.Outage, time.Minute) }

// Named returns the compiler under test, or else the reference, that has this name; nil if none has.
func (t *Toolchain) Named(name string) *Compiler {
	if i := slices.IndexFunc(t.Compilers, func(c *Compiler) bool { return c.Name == name }); i >= 0 {
		return t.Compilers[i]
	}
	if t.Reference != nil && t.Reference.Name == name {
		return t.Reference
	}
	return nil
}

// Model returns the one model of a profile.
func (t *Toolchain) Model(profile types.Profile) (*types.Model, error) {
	return t.models.get(profile, func() (*types.Model, error) { return types.NewModel(profile) })
}
