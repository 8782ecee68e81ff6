package ir

// Analyses keeps the dominator tree and the loops of the function last asked
// about. It checks for itself that the graph is still the same, which costs far
// less than finding them again, so no pass has to say what it has changed.
type Analyses struct {
	graph []graphEntry // each block, followed by its successors
	dom   DomTree
	loops *LoopNest
}

type graphEntry struct {
	block *Block
	id    BlockID
	succs int32
}

// Dominators returns the dominator tree of f. The next call for another graph overwrites it.
func (a *Analyses) Dominators(f *Func) *DomTree {
	if !a.describes(f) {
		a.dom.compute(f)
		a.loops, a.graph = nil, a.graph[:0]
		for _, b := range f.Blocks {
			a.graph = append(a.graph, graphEntry{b, b.ID, int32(len(b.Succs))})
			for _, succ := range b.Succs {
				a.graph = append(a.graph, graphEntry{block: succ})
			}
		}
	}
	return &a.dom
}

// Loops returns the dominator tree of f and its loops.
func (a *Analyses) Loops(f *Func) (*DomTree, *LoopNest) {
	if dom := a.Dominators(f); a.loops == nil {
		a.loops = dom.Loops()
	}
	return &a.dom, a.loops
}

func (a *Analyses) describes(f *Func) bool {
	rest := a.graph
	for _, b := range f.Blocks {
		if len(rest) == 0 || rest[0] != (graphEntry{b, b.ID, int32(len(b.Succs))}) {
			return false
		}
		for i, succ := range b.Succs {
			if rest[1+i].block != succ {
				return false
			}
		}
		rest = rest[1+len(b.Succs):]
	}
	return len(rest) == 0 && len(a.dom.nodes) == f.NumBlocks()
}
