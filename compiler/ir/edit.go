package ir

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/scratch"
)

// Rare marks a Call that the optimiser has put on a path that hardly ever runs, and that returns.
const Rare = Discarded << 1

// IsLeaf reports whether v is a constant or a fixed address: a value that
// depends on nothing, and that code generation makes afresh where it is used.
func (v *Value) IsLeaf() bool { return v.Op.Pure() && len(v.Args) == 0 }

// AddLeaves puts values without arguments into the entry block, after the
// parameters, where they dominate every use.
func (f *Func) AddLeaves(leaves ...*Value) {
	entry, params := f.Blocks[0], 0
	for params < len(entry.Values) && entry.Values[params].Op == Param {
		params++
	}
	for _, v := range leaves {
		v.Block = entry
	}
	f.Replace(entry, params, params, leaves...)
}

// Become gives v another operation and arguments, and keeps its id, type and place.
func (v *Value) Become(op Op, args ...*Value) {
	v.Op, v.Mem, v.Class, v.Flags, v.Int, v.Aux = op, MemNone, ClassAny, 0, 0, nil
	v.Args = append(v.Args[:0], args...)
}

// Source returns the value that v stands for, past any moves.
func (v *Value) Source() *Value {
	if v.Op != Move {
		return v
	}
	return v.shortenMoves()
}

func (v *Value) shortenMoves() *Value {
	source := v
	for source.Op == Move {
		source = source.Args[0]
	}
	for v != source {
		v, v.Args[0] = v.Args[0], source
	}
	return source
}

// SkipMoves makes v use the sources of its arguments.
func (v *Value) SkipMoves() {
	for i, arg := range v.Args {
		if arg.Op == Move {
			v.Args[i] = arg.shortenMoves()
		}
	}
}

// Sweep finishes a round of edits. A pass replaces a value by making it a Move,
// and deletes one by making it Invalid; Sweep leaves neither in the function.
func (f *Func) Sweep() {
	for _, b := range f.Blocks {
		kept := 0
		for i, v := range b.Values {
			if v.Op == Move || v.Op == Invalid {
				continue
			}
			v.SkipMoves()
			if kept != i {
				b.Values[kept] = v
			}
			kept++
		}
		b.Values = b.Values[:kept]
	}
}

// InsertAtEnd puts v before the block's terminator, and returns it.
func (b *Block) InsertAtEnd(v *Value) *Value {
	last := len(b.Values) - 1
	b.Append(v)
	b.Values[last], b.Values[last+1] = v, b.Values[last]
	return v
}

// Prepend puts values, usually phis, at the head of the block.
func (b *Block) Prepend(values ...*Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = slices.Insert(b.Values, 0, values...)
}

// Edges tells for each edge which of its target's predecessors it is, and so
// which argument of the phis there. It holds until an edge changes.
type Edges struct {
	first []int32 // by BlockID, into index
	index []int32
}

// Compute numbers the edges of f, in time linear in their count. It reuses the memory of e.
func (e *Edges) Compute(f *Func) {
	e.first = scratch.Resized(e.first, f.NumBlocks())
	count := 0
	for _, b := range f.Blocks {
		e.first[b.ID] = int32(count)
		count += len(b.Succs)
	}
	e.index = scratch.Resized(e.index, count)
	// Search the shorter list. The few edges between two long lists go through a map.
	const short = 4
	var wide map[[2]*Block]int32
	for _, b := range f.Blocks {
		for i, pred := range b.Preds {
			if len(pred.Succs) <= short {
				e.index[int(e.first[pred.ID])+slices.Index(pred.Succs, b)] = int32(i)
			} else if len(b.Preds) > short {
				if wide == nil {
					wide = map[[2]*Block]int32{}
				}
				wide[[2]*Block{pred, b}] = int32(i)
			}
		}
	}
	for _, b := range f.Blocks {
		for i := 0; i < len(b.Succs) && len(b.Succs) > short; i++ {
			if succ := b.Succs[i]; len(succ.Preds) > short {
				e.index[int(e.first[b.ID])+i] = wide[[2]*Block{b, succ}]
			} else {
				e.index[int(e.first[b.ID])+i] = int32(slices.Index(succ.Preds, b))
			}
		}
	}
}

// PredIndex returns the place of b among the predecessors of b.Succs[succ].
func (e *Edges) PredIndex(b *Block, succ int) int { return int(e.index[e.Number(b, succ)]) }

// Number returns a dense id for the edge from b to b.Succs[succ].
func (e *Edges) Number(b *Block, succ int) int { return int(e.first[b.ID]) + succ }

// Count bounds the numbers of the edges from above.
func (e *Edges) Count() int { return len(e.index) }

// Extension returns the operation that a load in this format applies to the
// low bits of what was stored: Move, unless the format is narrow.
func (m Mem) Extension() Op {
	switch m {
	case MemS8:
		return SExt8
	case MemU8:
		return ZExt8
	case MemS16:
		return SExt16
	case MemU16:
		return ZExt16
	}
	return Move
}

// Absorb moves all blocks and slots of another function into f, with new ids,
// and returns the blocks. Nothing leads to them yet. The other is left to trap.
func (f *Func) Absorb(other *Func) []*Block {
	blocks := other.Blocks
	for _, b := range blocks {
		b.ID = f.numBlocks
		f.numBlocks++
		for _, v := range b.Values {
			v.ID = f.numValues
			f.numValues++
		}
	}
	for _, slot := range other.Slots {
		slot.ID = f.numSlots
		f.numSlots++
	}
	f.Blocks, f.Slots = append(f.arena().blockLists.Grow(f.Blocks, len(blocks)), blocks...), append(f.Slots, other.Slots...)
	other.Blocks, other.Slots, other.Arena = nil, nil, f.Arena
	other.NewBlock().Append(other.NewValue(Trap, Void, other.Pos))
	other.Renumber()
	return blocks
}

// Copy returns a function like f that shares nothing with it but symbols and
// signatures. The order of blocks, which starts with the entry, is also their order in the arena.
func (f *Func) Copy(order []*Block, arena *Arena) *Func {
	g := &Func{Symbol: f.Symbol, Sig: f.Sig, Pos: f.Pos, CallsSetjmp: f.CallsSetjmp, Inlining: f.Inlining, Arena: arena}
	arena.blockTable, arena.valueTable = scratch.Resized(arena.blockTable, f.NumBlocks()), scratch.Resized(arena.valueTable, f.NumValues())
	slotOf, blockOf, valueOf := arena.slotLists.Take(f.NumSlots()), arena.blockTable, arena.valueTable
	for _, slot := range f.Slots {
		slotOf[slot.ID] = g.NewSlot(slot.Name, slot.Size, slot.Align)
		slotOf[slot.ID].Crowded = slot.Crowded
	}
	g.Blocks = arena.blockLists.Take(len(order))[:0]
	for _, b := range order {
		twin := g.NewBlock()
		blockOf[b.ID] = twin
		g.Reserve(twin, len(b.Values))
		for _, v := range b.Values {
			w := twin.Append(g.NewValueLike(v))
			if valueOf[v.ID] = w; v.Op == SlotAddr {
				w.Aux = slotOf[v.Aux.(*Slot).ID]
			}
		}
		twin.Preds = append(arena.blockLists.Grow(twin.Preds, len(b.Preds)), b.Preds...)
		twin.Succs = append(arena.blockLists.Grow(twin.Succs, len(b.Succs)), b.Succs...)
	}
	for _, b := range g.Blocks {
		for _, ends := range [...][]*Block{b.Preds, b.Succs} {
			for i, end := range ends {
				ends[i] = blockOf[end.ID]
			}
		}
		for _, v := range b.Values {
			for i, arg := range v.Args {
				v.Args[i] = valueOf[arg.ID]
			}
		}
	}
	return g
}
