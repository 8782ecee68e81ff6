// Package ir is the compiler's intermediate representation: functions as
// control-flow graphs of typed three-address values.
//
// Every value is defined once and dominates its uses. Fresh from lowering,
// variables live in stack slots behind loads and stores and there are no phis;
// package ssa promotes them. The order of a block's values is the order in
// which they run: phis first, then the body, then exactly one terminator.
// A block's successors are distinct, so an edge is a pair of blocks, and a
// phi's arguments follow the order of its block's predecessors.
//
// Integer arithmetic is 32 or 64 bits wide. A narrower C value is held in an
// I32, extended by its own signedness.
//
// A module is either plain, for optimising and code generation, or checked,
// for the interpreter alone: a checked module also spells out C's lifetimes,
// types and sequencing, with the operations that Op.Checked reports.
package ir

import (
	"cmp"
	"slices"

	"github.com/diffcc/diffcc/compiler/scratch"
	"github.com/diffcc/diffcc/compiler/source"
)

// Dense ids, which index slices and bitsets.
type (
	ValueID int32
	BlockID int32
	SlotID  int32
)

// A Value is one instruction and its result.
type Value struct {
	ID    ValueID
	Op    Op
	Type  Type  // Void when there is no result
	Mem   Mem   // the format in memory, for loads and stores
	Class Class // which objects a load or store may touch
	Flags Flags
	Pos   source.Pos
	Int   int64 // an immediate; see Op
	Aux   Aux   // see Op
	Args  []*Value
	Block *Block
}

// Aux is an operand that is neither a value nor an integer.
type Aux interface{ aux() }

// Flags qualify a value's operation.
type Flags uint8

const (
	// Signed marks an Add, Sub, Mul, Neg or Shl that C did in a signed type, so
	// that the source program never overflows there. A pass that makes the
	// operation run with other operands or on new paths must clear it.
	Signed Flags = 1 << iota
	// Volatile marks a Load, Store, Copy or Zero that must happen as written.
	Volatile
	// Initial marks a write that initialises its object, which may be const (checked).
	Initial
	// InUnion marks an access whose lvalue names a union member, and so may pun.
	InUnion
	// Discarded marks a Call whose result the program ignores (checked).
	Discarded
)

// Has reports whether any of the given flags is set.
func (v *Value) Has(flags Flags) bool { return v.Flags&flags != 0 }

// A Block is a straight run of values that ends in a terminator.
type Block struct {
	ID     BlockID
	Values []*Value
	Preds  []*Block
	Succs  []*Block
}

// Terminator returns the block's last value.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// Phis returns the phis at the head of the block.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n]
}

// Append adds v at the end of the block and returns it.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// AddSucc adds an edge from b to succ. The caller extends succ's phis.
func (b *Block) AddSucc(succ *Block) {
	b.Succs = append(b.Succs, succ)
	succ.Preds = append(succ.Preds, b)
}

// A Slot is a piece of a function's frame: a variable or a temporary.
type Slot struct {
	ID SlotID
	// Crowded says that its phis were too many to make, so that no pass need try again.
	Crowded bool
	Name    string // empty for a temporary
	Size    int64
	Align   int64
	// Source describes the variable to the interpreter; nil in a plain module.
	Source *Variable
}

// A Func is a function's body.
type Func struct {
	Symbol *Symbol
	Sig    *Signature
	Pos    source.Pos
	Blocks []*Block // Blocks[0] is the entry, which has no predecessors
	Slots  []*Slot

	// CallsSetjmp is set when a call in the function may return twice. Such a
	// function is not inlined, keeps its variables in their slots, and does not
	// share frame space between them.
	CallsSetjmp bool
	Inlining    Inlining

	// Arena holds what is added to the function. If it is nil, the function makes its own.
	Arena *Arena

	numValues ValueID
	numBlocks BlockID
	numSlots  SlotID
}

// Inlining is what the source asks of the inliner.
type Inlining uint8

// The requests that a function can make of the inliner.
const (
	InlineDefault Inlining = iota
	InlineHint
	InlineAlways
	InlineNever
)

// NumValues bounds the ids of f's values from above.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks bounds the ids of f's blocks from above.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// NumSlots bounds the ids of f's slots from above.
func (f *Func) NumSlots() int { return int(f.numSlots) }

// Renumber makes the ids of f's values, blocks and slots dense again, in order.
func (f *Func) Renumber() {
	f.numValues = 0
	for i, b := range f.Blocks {
		b.ID = BlockID(i)
		for _, v := range b.Values {
			v.ID = f.numValues
			f.numValues++
		}
	}
	for i, s := range f.Slots {
		s.ID = SlotID(i)
	}
	f.numBlocks, f.numSlots = BlockID(len(f.Blocks)), SlotID(len(f.Slots))
}

// RemoveUnreachable deletes the blocks that the entry cannot reach, with
// their arguments in the phis of those that stay. It reports whether any went.
func (f *Func) RemoveUnreachable() bool {
	arena := f.arena()
	arena.flags, arena.blockTable = scratch.Cleared(arena.flags, f.NumBlocks()), scratch.Reserved(arena.blockTable, len(f.Blocks))
	reached, count := arena.flags, 1
	reached[f.Blocks[0].ID] = true
	for work := append(arena.blockTable, f.Blocks[0]); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, succ := range b.Succs {
			if !reached[succ.ID] {
				reached[succ.ID] = true
				count++
				work = append(work, succ)
			}
		}
	}
	if count == len(f.Blocks) {
		return false
	}
	dead := func(b *Block) bool { return !reached[b.ID] }
	f.Blocks = slices.DeleteFunc(f.Blocks, dead)
	for _, b := range f.Blocks {
		if !slices.ContainsFunc(b.Preds, dead) {
			continue
		}
		for _, phi := range b.Phis() {
			kept := phi.Args[:0]
			for i, pred := range b.Preds {
				if !dead(pred) {
					kept = append(kept, phi.Args[i])
				}
			}
			phi.Args = kept
		}
		b.Preds = slices.DeleteFunc(b.Preds, dead)
	}
	return true
}

// MergeBlocks makes blocks maximal: a block without phis whose only
// predecessor jumps to it joins that predecessor. It reports whether any did.
func (f *Func) MergeBlocks() bool {
	arena, found := f.arena(), false
	arena.flags = scratch.Cleared(arena.flags, f.NumBlocks())
	absorbable := arena.flags
	for _, b := range f.Blocks {
		if len(b.Preds) == 1 && len(b.Preds[0].Succs) == 1 && b.Preds[0] != b && b.Preds[0].Terminator().Op == Jump && b.Values[0].Op != Phi {
			absorbable[b.ID], found = true, true
		}
	}
	if !found {
		return false
	}
	arena.blockTable = scratch.Cleared(arena.blockTable, f.NumBlocks())
	absorbedBy := arena.blockTable
	for _, b := range f.Blocks {
		// Only the head of a chain absorbs, so each value moves once.
		for !absorbable[b.ID] && len(b.Succs) == 1 && absorbable[b.Succs[0].ID] {
			next := b.Succs[0]
			b.Values, b.Succs = b.Values[:len(b.Values)-1], next.Succs
			f.Reserve(b, len(next.Values))
			for _, v := range next.Values {
				b.Append(v)
			}
			absorbedBy[next.ID], next.Values = b, nil
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool { return absorbedBy[b.ID] != nil })
	for _, b := range f.Blocks {
		for i, pred := range b.Preds {
			b.Preds[i] = cmp.Or(absorbedBy[pred.ID], pred)
		}
	}
	return true
}
