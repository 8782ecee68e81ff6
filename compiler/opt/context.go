// Package opt holds the passes that improve a plain module's IR.
package opt

import "github.com/diffcc/diffcc/compiler/ir"

// Options say what the passes may assume.
type Options struct {
	Wrapv            bool // signed arithmetic wraps
	NoStrictAliasing bool // accesses of different classes may overlap
	Interposable     bool // a definition with external linkage may be replaced at run time
	NaiveSSA         bool
	RuleFired        func(rule string)
}

// A Context serves one goroutine that runs passes on a module.
type Context struct {
	Options
	module *ir.Module
}

// NewContexts returns a context for each of count goroutines.
func NewContexts(m *ir.Module, count int, options Options) []*Context {
	contexts := make([]*Context, count)
	for i := range contexts {
		contexts[i] = &Context{Options: options, module: m}
	}
	return contexts
}

// Run runs a pass on a function.
func (c *Context) Run(pass func(*Context, *ir.Func), f *ir.Func) { pass(c, f) }
