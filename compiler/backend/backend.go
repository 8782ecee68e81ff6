// Package backend turns a plain IR module into an ELF object or assembly text,
// for any mach.Target. It runs one table of passes over each function, and
// lays out the module's data.
//
// The module is only read. Functions are compiled independently and put
// together in the module's order, so the output does not depend on Options.Jobs.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/diffcc/diffcc/compiler/elf"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/mach"
	"github.com/diffcc/diffcc/compiler/regalloc"
)

// Options configure a compilation. The zero value is -O0 for a PIE.
type Options struct {
	Optimise   bool
	Addressing mach.Addressing
	// Check runs the symbolic checker after register allocation.
	Check bool
	// ReducedRegisters leaves the allocator only a few registers.
	ReducedRegisters bool
	// Disabled names optional passes to skip. Other names are ignored.
	Disabled []string
	// Passes replaces the table that the function Passes returns.
	Passes []Pass
	// Jobs is how many functions may be compiled at once; less than 1 means 1.
	Jobs int
	// Observe, if set, is called after each pass on each function, in order and
	// from the caller's goroutine. The unit is valid only during the call.
	Observe func(pass string, u *Unit)
	// Memory, if set, lends working memory from earlier compilations.
	Memory *Memory
}

// Memory keeps working memory between compilations, which pays when they are
// many and small. Its zero value is ready, and goroutines may share it.
type Memory struct{ units sync.Pool }

// Error is a failure of the back end itself: a panic, or a check that failed.
type Error struct {
	Stage    string // the name of a pass
	Function string
	Err      error
	Stack    []byte // if it was a panic
}

func (e *Error) Error() string {
	return fmt.Sprintf("internal error in %s of function %s: %v", e.Stage, e.Function, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// ErrTooLarge is wrapped by the errors that say that the input is past a limit.
var ErrTooLarge = errors.New("too large")

// Unit is one function on its way through the passes.
type Unit struct {
	Source    *ir.Func
	Func      mach.Func
	Target    mach.Target
	Names     mach.Names
	Allocator regalloc.Allocator
	Assembler mach.Assembler
	// Coloured says that the function gets the colouring allocator, not the quick one.
	Coloured bool

	options  *Options
	selector mach.Selector
	checker  regalloc.Checker
	layout   mach.Layout
}

// Compile returns the module as a relocatable object.
func Compile(module *ir.Module, newTarget func() mach.Target, options Options) (*elf.Object, error) {
	c := newCompilation(module, newTarget, options)
	functions, err := compileFunctions(c, captureCode)
	if err != nil {
		return nil, err
	}
	return buildObject(c, functions)
}

// Assembly returns the module as text for the GNU assembler.
func Assembly(module *ir.Module, newTarget func() mach.Target, options Options) ([]byte, error) {
	c := newCompilation(module, newTarget, options)
	functions, err := compileFunctions(c, formatFunction)
	if err != nil {
		return nil, err
	}
	return appendData(slices.Concat(functions...), module)
}

type compilation struct {
	module    *ir.Module
	funcs     []*ir.Func
	symbols   []*ir.Symbol // by id
	newTarget func() mach.Target
	options   Options
	format    *mach.ObjectFormat
}

func newCompilation(module *ir.Module, newTarget func() mach.Target, options Options) *compilation {
	c := &compilation{module: module, funcs: module.Funcs(), newTarget: newTarget, options: options}
	c.symbols = make([]*ir.Symbol, module.NumSymbols())
	for _, symbol := range module.Symbols {
		c.symbols[symbol.ID] = symbol
	}
	if options.Passes == nil {
		options.Passes = Passes(options.Optimise)
	}
	c.options.Passes = slices.DeleteFunc(slices.Clone(options.Passes), func(pass Pass) bool {
		return pass.Optional && slices.Contains(options.Disabled, pass.Name)
	})
	c.options.Memory = cmp.Or(options.Memory, &Memory{})
	c.format = &newTarget().Machine().Object
	return c
}

func (c *compilation) newUnit() *Unit {
	u, reused := c.options.Memory.units.Get().(*Unit)
	if !reused {
		u = &Unit{}
	}
	u.Target, u.options = c.newTarget(), &c.options
	u.Names.Symbol = func(ref int32) string {
		if ref < 0 {
			return c.format.Runtime[mach.RuntimeRef(ref)]
		}
		return quoteSymbol(c.symbols[ref].Name)
	}
	return u
}

// compileFunctions runs the passes on each function, and then capture.
func compileFunctions[T any](c *compilation, capture func(*Unit) T) ([]T, error) {
	results, errs := make([]T, len(c.funcs)), make([]error, len(c.funcs))
	var next atomic.Int64
	work := func() {
		u := c.newUnit()
		for i := int(next.Add(1)) - 1; i < len(c.funcs); i = int(next.Add(1)) - 1 {
			u.Source, u.Names.Function = c.funcs[i], i
			if errs[i] = u.run(func() { results[i] = capture(u) }); errs[i] != nil {
				return // its memory is in no state to be used again
			}
		}
		u.Source = nil
		c.options.Memory.units.Put(u)
	}
	var helpers sync.WaitGroup
	if c.options.Observe == nil {
		for range min(c.options.Jobs, len(c.funcs)) - 1 {
			helpers.Go(work)
		}
	}
	work()
	helpers.Wait()
	return results, cmp.Or(errs...)
}

func (u *Unit) run(finish func()) (err error) {
	name, stage := u.Source.Symbol.Name, ""
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Stage: stage, Function: name, Err: fmt.Errorf("%v", cause), Stack: debug.Stack()}
		}
	}()
	for _, pass := range u.options.Passes {
		stage = pass.Name
		if err := pass.Run(u); errors.Is(err, ErrTooLarge) {
			return fmt.Errorf("function %s: %w", name, err)
		} else if err != nil {
			return &Error{Stage: stage, Function: name, Err: err}
		}
		if u.options.Observe != nil {
			u.options.Observe(stage, u)
		}
	}
	finish()
	return nil
}
