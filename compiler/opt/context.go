// Package opt holds the passes that improve a plain module's IR, one to a file.
//
// Each pass takes a valid function or module and leaves one that behaves the
// same, whichever passes ran before, and takes time about linear in its size.
// A pass on a function reads nothing that a pass on another function writes, so
// functions may be optimised at once and the result is the same.
//
// The IR has no lists of uses. A pass replaces a value by making it a Move, and
// the moves are swept away when it ends. Constants and fixed addresses, the leaves,
// are kept once each at the head of the entry block, so that equal leaves are one value.
package opt

import (
	"math"
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/scratch"
	"github.com/diffcc/diffcc/compiler/ssa"
)

// Options apply to all passes.
type Options struct {
	Interposable bool // a definition with external linkage may be replaced at run time
	Construction ssa.Construction
	RuleFired    func(rule string)
}

// A Context serves one goroutine that runs passes on a module. It is ready after Begin.
type Context struct {
	Options
	module  *ir.Module
	symbols *symbolFacts // shared by the module's contexts; only passes on the module write it

	f         *ir.Func    // under way
	leaves    valueTable  // of f, once indexed
	indexed   bool        //
	newLeaves []*ir.Value // not yet in the entry block
	places    edgePlaces
	littered  bool // f holds values that a sweep will take out
	// A pass that makes values, forwards or discards them, or edits edges with the
	// methods here need do no more. For any other edit it sets changed.
	changed, moduleChanged bool
	workspace              ssa.Workspace
	arena                  ir.Arena // of what passes add

	// Tables that serve one function after another.
	counts      []int32
	flags       []bool
	succIndex   []int32 // by BlockID: a hint of its place among the successors of a switch
	values      []*ir.Value
	known       []knownBits
	expressions valueTable
	memory      memory
	trails      []trail    // by BlockID, from the block's end
	ranges      []interval // by ValueID, where visited
	builder     builder
	duplicator  duplicator
	propagator  propagator
}

// Begin readies the contexts, one for each goroutine, for a module. It takes
// back the memory of all that they added to the module before.
func Begin(contexts []*Context, m *ir.Module, options Options) {
	symbols := &symbolFacts{}
	for _, c := range contexts {
		c.Options, c.module, c.symbols = options, m, symbols
		c.arena.Reset()
	}
}

// Run runs a pass on a function, and reports whether the function may have changed.
func (c *Context) Run(pass func(*Context, *ir.Func), f *ir.Func) (changed bool) {
	c.f, c.indexed, c.places, f.Arena = f, false, nil, &c.arena
	c.changed, c.littered = false, false
	values := f.NumValues()
	pass(c, f)
	c.flushLeaves()
	c.sweep()
	c.changed = c.changed || f.NumValues() != values
	c.moduleChanged = c.moduleChanged || c.changed
	return c.changed
}

// RunOnModule runs a pass on the module, and reports whether the module may have changed.
func (c *Context) RunOnModule(pass func(*Context, *ir.Module)) (changed bool) {
	symbols := len(c.module.Symbols)
	c.moduleChanged = false
	pass(c, c.module)
	return c.moduleChanged || len(c.module.Symbols) != symbols
}

// Analyses returns those that the passes share, for the verifier to share too.
func (c *Context) Analyses() *ir.Analyses { return &c.workspace.Analyses }

// forward makes each use of v a use of by, at the next sweep.
func (c *Context) forward(v, by *ir.Value) {
	if cap(v.Args) == 0 {
		v.Args = c.f.NewValues(1)
	}
	v.Become(ir.Move, by)
	c.littered = true
}

// discard deletes v, which nothing uses, at the next sweep.
func (c *Context) discard(v *ir.Value) { v.Op, c.littered = ir.Invalid, true }

// sweep takes out the values that have been forwarded or discarded.
func (c *Context) sweep() {
	if c.littered {
		c.f.Sweep()
		c.changed, c.littered = true, false
	}
}

// Restrain takes from a module what lowering assumed of the program: with
// wraps, that signed arithmetic never overflows; with puns, that accesses of
// different types never overlap.
func Restrain(m *ir.Module, wraps, puns bool) {
	for _, f := range m.Funcs() {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if wraps {
					v.Flags &^= ir.Signed
				}
				if puns {
					v.Class = ir.ClassAny
				}
			}
		}
	}
}

// Promote turns the variables of f into values.
func Promote(c *Context, f *ir.Func) {
	if !f.CallsSetjmp {
		c.changed = c.workspace.Promote(f, f.Slots, c.Construction)
	}
}

func (c *Context) dominators() *ir.DomTree { return c.workspace.Dominators(c.f) }

// leaf returns the function's one leaf that equals like.
func (c *Context) leaf(like *ir.Value) *ir.Value {
	if !c.indexed {
		c.indexLeaves(nil)
	}
	place := c.leaves.place(like)
	if *place == nil {
		v := c.f.NewValue(like.Op, like.Type, c.f.Pos)
		v.Int, v.Aux, v.Block = like.Int, like.Aux, c.f.Blocks[0]
		*place, c.newLeaves = v, append(c.newLeaves, v)
	}
	return *place
}

// indexLeaves enters the leaves at the head of the entry block, and calls repeated, unless it is nil, for each that equals an earlier one.
func (c *Context) indexLeaves(repeated func(v, first *ir.Value)) (head int) {
	values := c.f.Blocks[0].Values
	for values[head].Op == ir.Param || values[head].IsLeaf() {
		head++
	}
	c.leaves.reset(head)
	c.indexed = true
	for _, v := range values[:head] {
		if v.Op == ir.Param {
			continue
		}
		if place := c.leaves.place(v); *place == nil {
			*place = v
		} else if repeated != nil {
			repeated(v, *place)
		}
	}
	return head
}

// flushLeaves puts the leaves that the pass has made into the function.
func (c *Context) flushLeaves() {
	if len(c.newLeaves) > 0 {
		c.f.AddLeaves(c.newLeaves...)
		c.newLeaves = c.newLeaves[:0]
	}
}

// constant returns the integer n, cut to the width of t, or a floating value with those bits.
func (c *Context) constant(t ir.Type, n int64) *ir.Value {
	return c.leaf(&ir.Value{Op: ir.Const, Type: t, Int: wrap(t, n)})
}

func (c *Context) undefined(t ir.Type) *ir.Value { return c.leaf(&ir.Value{Op: ir.Undef, Type: t}) }

func (c *Context) slotAddress(slot *ir.Slot) *ir.Value {
	return c.leaf(&ir.Value{Op: ir.SlotAddr, Type: ir.Ptr, Aux: slot})
}

// countUses returns, by ValueID, how many arguments name each value. The next call reuses the table.
func (c *Context) countUses() []int32 {
	c.counts = scratch.Cleared(c.counts, c.f.NumValues())
	for _, b := range c.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				c.counts[arg.ID]++
			}
		}
	}
	return c.counts
}

// useBlock returns the block that needs argument i of v: for a phi, a predecessor.
func useBlock(v *ir.Value, i int) *ir.Block {
	if v.Op == ir.Phi {
		return v.Block.Preds[i]
	}
	return v.Block
}

// speculable reports whether v may run on paths where it did not. The caller clears ir.Signed.
func speculable(v *ir.Value) bool {
	if v.Op.Traps() {
		divisor := v.Args[1]
		return divisor.Op == ir.Const && divisor.Int != 0 && divisor.Int != -1
	}
	return v.Op.Pure()
}

// A builder adds values to the end of a list, for a pass that rebuilds a block in order.
type builder struct {
	*Context
	at  *ir.Value // lends its block and position
	out []*ir.Value
}

func (b *builder) emit(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := b.f.NewValue(op, t, b.at.Pos, args...)
	v.Block = b.at.Block
	b.out = append(b.out, v)
	return v
}

// apply emits an operation on x and a constant of its type.
func (b *builder) apply(op ir.Op, x *ir.Value, n int64) *ir.Value {
	if isShift(op) {
		if n == 0 {
			return x
		}
		return b.emit(op, x.Type, x, b.constant(ir.I32, n))
	}
	return b.emit(op, resultType(op, x.Type), x, b.constant(x.Type, n))
}

func (b *builder) offset(address *ir.Value, bytes int64) *ir.Value {
	if bytes == 0 {
		return address
	}
	return b.emit(ir.PtrAdd, ir.Ptr, address, b.constant(ir.I64, bytes))
}

func (b *builder) load(mem ir.Mem, address *ir.Value) *ir.Value {
	v := b.emit(ir.Load, mem.Type(), address)
	v.Mem = mem
	return v
}

func (b *builder) store(mem ir.Mem, address, value *ir.Value) *ir.Value {
	v := b.emit(ir.Store, ir.Void, address, value)
	v.Mem = mem
	return v
}

// rewrite calls visit on each value of the blocks in turn. What visit emits goes before the value.
func (c *Context) rewrite(blocks []*ir.Block, visit func(*builder, *ir.Value)) {
	c.rewriteOnly(nil, blocks, visit)
}

// An opSet is by ir.Op.
type opSet [math.MaxUint8 + 1]bool

func setOf(ops ...ir.Op) *opSet {
	set := new(opSet)
	for _, op := range ops {
		set[op] = true
	}
	return set
}

// rewriteOnly is rewrite for the values with some operations, or for all if ops is nil.
func (c *Context) rewriteOnly(ops *opSet, blocks []*ir.Block, visit func(*builder, *ir.Value)) {
	build := &c.builder
	build.Context = c
	for _, b := range blocks {
		copied, settled := 0, 0 // of the block's values, and of those in build.out
		build.out = build.out[:0]
		for i, v := range b.Values {
			if ops != nil && !ops[v.Op] {
				continue
			}
			build.at = v
			if visit(build, v); len(build.out) > settled {
				build.out = slices.Insert(build.out, settled, b.Values[copied:i]...)
				copied, settled = i, len(build.out)
			}
		}
		if len(build.out) > 0 {
			c.f.Replace(b, 0, copied, build.out...)
		}
	}
}
