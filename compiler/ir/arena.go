package ir

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/scratch"
	"github.com/diffcc/diffcc/compiler/source"
)

// An Arena is the memory of functions: of their values, blocks, slots and lists.
// It serves one goroutine at a time. Its zero value is ready.
type Arena struct {
	values     scratch.Slab[Value]
	blocks     scratch.Slab[roomyBlock]
	slots      scratch.Slab[Slot]
	valueLists scratch.Slab[*Value]
	blockLists scratch.Slab[*Block]
	slotLists  scratch.Slab[*Slot]

	// Tables for the methods of Func.
	flags      []bool
	blockTable []*Block
	valueTable []*Value
}

// Reset makes the arena's memory serve again. Nothing may use the functions that were in it.
func (a *Arena) Reset() {
	a.values.Reset()
	a.blocks.Reset()
	a.slots.Reset()
	a.valueLists.Reset()
	a.blockLists.Reset()
	a.slotLists.Reset()
}

// A roomyBlock has space for the lists of a typical block.
type roomyBlock struct {
	Block
	preds, succs [2]*Block
	values       [4]*Value
}

func (f *Func) arena() *Arena {
	if f.Arena == nil {
		f.Arena = new(Arena)
	}
	return f.Arena
}

// NewBlock adds an empty block at the end of f.
func (f *Func) NewBlock() *Block {
	arena := f.arena()
	room := arena.blocks.New()
	b := &room.Block
	b.ID, b.Values, b.Preds, b.Succs = f.numBlocks, room.values[:0], room.preds[:0], room.succs[:0]
	f.numBlocks++
	f.Blocks = append(arena.blockLists.Grow(f.Blocks, 1), b)
	return b
}

// NewSlot adds a slot to f's frame.
func (f *Func) NewSlot(name string, size, align int64) *Slot {
	s := f.arena().slots.New()
	s.ID, s.Name, s.Size, s.Align = f.numSlots, name, size, align
	f.numSlots++
	f.Slots = append(f.Arena.slotLists.Grow(f.Slots, 1), s)
	return s
}

// NewValue returns a value that is in no block yet. It copies args.
func (f *Func) NewValue(op Op, t Type, pos source.Pos, args ...*Value) *Value {
	arena := f.arena()
	v := arena.values.New()
	v.ID, v.Op, v.Type, v.Pos = f.numValues, op, t, pos
	f.numValues++
	if len(args) > 0 {
		v.Args = arena.valueLists.Take(len(args))
		copy(v.Args, args)
	}
	return v
}

// NewValueLike returns a copy of v that is in no block yet.
func (f *Func) NewValueLike(v *Value) *Value {
	w := f.NewValue(v.Op, v.Type, v.Pos, v.Args...)
	w.Mem, w.Class, w.Flags, w.Int, w.Aux = v.Mem, v.Class, v.Flags, v.Int, v.Aux
	return w
}

// Emit adds a new value at the end of b.
func (f *Func) Emit(b *Block, op Op, t Type, pos source.Pos, args ...*Value) *Value {
	v := f.NewValue(op, t, pos, args...)
	if len(b.Values) == cap(b.Values) {
		b.Values = f.Arena.valueLists.Grow(b.Values, 8)
	}
	return b.Append(v)
}

// NewValues returns a list of n nil values.
func (f *Func) NewValues(n int) []*Value { return f.arena().valueLists.Take(n) }

// Replace puts values, which already name b as their block, in the place of b.Values[start:end].
func (f *Func) Replace(b *Block, start, end int, values ...*Value) {
	b.Values = slices.Replace(f.arena().valueLists.Grow(b.Values, len(values)-(end-start)), start, end, values...)
}

// Reserve makes room for n more values in b.
func (f *Func) Reserve(b *Block, n int) { b.Values = f.arena().valueLists.Grow(b.Values, n) }
