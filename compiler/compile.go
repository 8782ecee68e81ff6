package compiler

import (
	"fmt"

	"github.com/diffcc/diffcc/compiler/internal/amd64"
	"github.com/diffcc/diffcc/compiler/internal/arm64"
	"github.com/diffcc/diffcc/compiler/internal/backend"
	"github.com/diffcc/diffcc/compiler/internal/elf"
	"github.com/diffcc/diffcc/compiler/internal/mach"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/lower"
	"github.com/diffcc/diffcc/compiler/sema"
)

// The functions here take a unit without errors, and never change it. A bug in
// the compiler comes back as a *pass.Error.

// Checked returns the module in which the interpreter judges the unit.
func Checked(unit *sema.Unit) *ir.Module {
	return lower.File(unit.File, unit.Model, lower.Options{Checked: true})
}

// Lower returns the unit's plain module, optimised as config says.
func Lower(unit *sema.Unit, config *Config) (*ir.Module, error) {
	b, err := Begin(unit, config)
	if err != nil {
		return nil, err
	}
	return b.Module, nil
}

// Object compiles the unit to a relocatable object.
func Object(unit *sema.Unit, config *Config) (*elf.Object, error) {
	return compile(unit, config, (*Build).Object)
}

// Assembly compiles the unit to text for the GNU assembler.
func Assembly(unit *sema.Unit, config *Config) ([]byte, error) {
	return compile(unit, config, (*Build).Assembly)
}

func compile[T any](unit *sema.Unit, config *Config, finish func(*Build) (T, error)) (none T, err error) {
	b, err := Begin(unit, config)
	if err != nil {
		return none, err
	}
	defer b.Release()
	return finish(b)
}

// A Build is a unit that is ready for the back end.
type Build struct {
	// Module is plain, and optimised as the Config says. It is only to be read.
	Module *ir.Module

	config    *Config
	workspace *workspace
	failed    bool // a pass may have left its tables in any state
}

// Begin lowers and optimises the unit.
func Begin(unit *sema.Unit, config *Config) (*Build, error) {
	w := config.Memory.take()
	w.growWorkers(config.Workers())
	if err := config.Do(lowering, "", func() { w.lower(unit, config) }, w.verifyLowered); err != nil {
		return nil, err
	}
	if config.AfterPass != nil {
		config.AfterPass(lowering.Name, w.module)
	}
	if err := w.optimise(config); err != nil {
		return nil, err
	}
	return &Build{Module: w.module, config: config, workspace: w}, nil
}

// Object returns the module as a relocatable object.
func (b *Build) Object() (*elf.Object, error) { return generate(b, backend.Compile) }

// Assembly returns the module as text for the GNU assembler.
func (b *Build) Assembly() ([]byte, error) { return generate(b, backend.Assembly) }

// Release gives the build's memory back to Config.Memory. Nothing may use the
// module afterwards; what Object and Assembly returned stays valid.
func (b *Build) Release() {
	if !b.failed {
		b.config.Memory.keep(b.workspace)
	}
	*b = Build{}
}

// backEnds are by the name of their data model.
var backEnds = map[string]func() mach.Target{
	"amd64": amd64.New,
	"arm64": arm64.New,
}

// HasBackEnd reports whether the compiler makes code for the named target.
func HasBackEnd(target string) bool { return backEnds[target] != nil }

func generate[T any](b *Build, run func(*ir.Module, func() mach.Target, backend.Options) (T, error)) (none T, err error) {
	config, target := b.config, b.Module.Model.Name
	if !HasBackEnd(target) {
		return none, fmt.Errorf("the built-in compiler makes no code for %s", target)
	}
	options := backend.Options{
		Runner: &config.Runner, ReducedRegisters: config.FewRegisters, ReshapeFrames: config.ReshapeFrames,
		FramePointer: config.FramePointer, NoUnwindTables: config.NoUnwindTables,
		Amend: config.AmendMachine, Observe: config.AfterMachinePass, Memory: &b.workspace.machine,
	}
	switch {
	case config.PIC:
		options.Addressing = mach.PIC
	case config.NoPIC:
		options.Addressing = mach.Absolute
	}
	result, err := run(b.Module, backEnds[target], options)
	b.failed = b.failed || err != nil
	return result, err
}
