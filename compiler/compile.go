package compiler

import (
	"fmt"

	"github.com/diffcc/diffcc/compiler/amd64"
	"github.com/diffcc/diffcc/compiler/arm64"
	"github.com/diffcc/diffcc/compiler/backend"
	"github.com/diffcc/diffcc/compiler/elf"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/lower"
	"github.com/diffcc/diffcc/compiler/mach"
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
	return new(workspace).lower(unit, config)
}

func (w *workspace) lower(unit *sema.Unit, config *Config) (*ir.Module, error) {
	var m *ir.Module
	w.hire(1)
	if err := config.Do(lowering, "", func() {
		m = lower.File(unit.File, unit.Model, lower.Options{BoundsCheck: config.BoundsCheck, Files: unit.Set, Arena: &w.arena})
		config.amend(lowering.Name, m.Funcs()...)
	}, func() error { return w.verifiers[0].Module(m, w.contexts[0].Analyses()) }); err != nil {
		return nil, err
	}
	if config.AfterPass != nil {
		config.AfterPass(lowering.Name, m)
	}
	if err := w.optimise(m, config); err != nil {
		return nil, err
	}
	return m, nil
}

// Object compiles the unit to a relocatable object.
func Object(unit *sema.Unit, config *Config) (*elf.Object, error) {
	return generate(unit, config, backend.Compile)
}

// Assembly compiles the unit to text for the GNU assembler.
func Assembly(unit *sema.Unit, config *Config) ([]byte, error) {
	return generate(unit, config, backend.Assembly)
}

// backEnds are by the name of their data model.
var backEnds = map[string]func() mach.Target{
	"amd64": amd64.New,
	"arm64": arm64.New,
}

// HasBackEnd reports whether the compiler makes code for the named target.
func HasBackEnd(target string) bool { return backEnds[target] != nil }

func generate[T any](unit *sema.Unit, config *Config, run func(*ir.Module, func() mach.Target, backend.Options) (T, error)) (none T, err error) {
	if !HasBackEnd(unit.Model.Name) {
		return none, fmt.Errorf("the built-in compiler makes no code for %s", unit.Model.Name)
	}
	w := config.Memory.take()
	options := backend.Options{
		Runner: &config.Runner, ReducedRegisters: config.FewRegisters,
		Amend: config.AmendMachine, Observe: config.AfterMachinePass, Memory: &w.machine,
	}
	switch {
	case config.PIC:
		options.Addressing = mach.PIC
	case config.NoPIC:
		options.Addressing = mach.Absolute
	}
	m, err := w.lower(unit, config)
	if err != nil {
		return none, err
	}
	result, err := run(m, backEnds[unit.Model.Name], options)
	if err == nil { // a pass that failed may have left its tables in any state
		config.Memory.keep(w, m)
	}
	return result, err
}
