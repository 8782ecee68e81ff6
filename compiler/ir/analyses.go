package ir

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/scratch"
)

// Analyses keeps the dominator tree and the loops of the function last asked
// about. It checks for itself that the graph is still the same, which costs far
// less than finding them again, so no pass has to say what it has changed.
type Analyses struct {
	blocks    []*Block  // of the function, in its order
	graph     []BlockID // each block, the count of its successors, and those
	dom       DomTree
	loops     LoopNest
	haveLoops bool
}

// Dominators returns the dominator tree of f. The next call for another graph overwrites it.
func (a *Analyses) Dominators(f *Func) *DomTree {
	if !a.describes(f) {
		a.dom.compute(f)
		a.haveLoops, a.blocks = false, append(scratch.Reserved(a.blocks, len(f.Blocks)), f.Blocks...)
		a.graph = scratch.Reserved(a.graph, 4*len(f.Blocks))
		for _, b := range f.Blocks {
			a.graph = append(a.graph, b.ID, BlockID(len(b.Succs)))
			for _, succ := range b.Succs {
				a.graph = append(a.graph, succ.ID)
			}
		}
	}
	return &a.dom
}

// Loops returns the dominator tree of f and its loops. The next call for another graph overwrites both.
func (a *Analyses) Loops(f *Func) (*DomTree, *LoopNest) {
	if dom := a.Dominators(f); !a.haveLoops {
		a.loops.compute(dom)
		a.haveLoops = true
	}
	return &a.dom, &a.loops
}

// Order returns what DomTree.Order would hold, for less work. It overwrites the tree.
func (a *Analyses) Order(f *Func) []*Block {
	a.blocks = a.blocks[:0]
	a.dom.search(f)
	return a.dom.Order
}

func (a *Analyses) describes(f *Func) bool {
	if len(a.dom.nodes) != f.NumBlocks() || !slices.Equal(a.blocks, f.Blocks) {
		return false
	}
	rest := a.graph
	for _, b := range f.Blocks {
		if rest[0] != b.ID || int(rest[1]) != len(b.Succs) {
			return false
		}
		for i, succ := range b.Succs {
			if rest[2+i] != succ.ID {
				return false
			}
		}
		rest = rest[2+len(b.Succs):]
	}
	return true
}
