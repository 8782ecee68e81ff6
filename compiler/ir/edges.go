package ir

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/scratch"
)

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
