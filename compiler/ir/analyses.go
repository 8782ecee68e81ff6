package ir

// Analyses keeps the dominator tree and the loops of the function last asked
// about. It checks for itself that the graph is still the same, which costs far
// less than finding them again, so no pass has to say what it has changed.
type Analyses struct {
	dom                 DomTree
	loops               LoopNest
	haveTree, haveLoops bool
}

// Dominators returns the dominator tree of f. The next call for another graph overwrites it.
func (a *Analyses) Dominators(f *Func) *DomTree {
	if !a.haveTree || !a.dom.describes(f) {
		a.dom.compute(f)
		a.haveTree, a.haveLoops = true, false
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
	a.haveTree = false
	a.dom.search(f)
	return a.dom.Order
}
