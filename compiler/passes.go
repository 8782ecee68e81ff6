package compiler

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/opt"
	"github.com/diffcc/diffcc/compiler/pass"
)

// An irPass works on each function by itself, or else on the whole module.
type irPass struct {
	name     string
	level    int
	function func(*opt.Context, *ir.Func)
	module   func(*opt.Context, *ir.Module)
}

func (p *irPass) info() pass.Info { return pass.Info{Name: p.name, Level: p.level} }

// irPasses is the optimiser, in order. Any subset of it is correct.
var irPasses = []irPass{}

// lowering is the pass that makes the IR.
var lowering = pass.Info{Name: "lower", Required: true}

// Passes returns all passes in order: lowering, those on the IR, and the back end's.
func Passes() []pass.Info {
	passes := []pass.Info{lowering}
	for i := range irPasses {
		passes = append(passes, irPasses[i].info())
	}
	return passes
}

// OptionalPasses returns the names of the passes that can be switched off,
// each once and without its number.
func OptionalPasses() []string {
	var names []string
	for _, p := range Passes() {
		if name := pass.Base(p.Name); !p.Required && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
