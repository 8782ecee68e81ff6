// Package lower turns a checked syntax tree into IR.
package lower

import (
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// Options choose the form of the module.
type Options struct {
	// Checked makes a module for the interpreter to judge.
	Checked bool
	// BoundsCheck stops the program at an index outside an array of known size.
	// Files names the place in the message.
	BoundsCheck bool
	Files       *source.Set
	// Probe is asked, in a checked module, about each statement and each
	// expression that is evaluated for its value or its effects. The
	// interpreter reports visits to those that it gives a number.
	Probe func(syntax.Node) (number int, ok bool)
}

// File lowers a file that sema has accepted.
func File(file *syntax.File, model *types.Model, options Options) *ir.Module {
	return &ir.Module{Model: model, Checked: options.Checked}
}
