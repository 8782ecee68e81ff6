package ir

import "github.com/diffcc/diffcc/compiler/scratch"

// A DomTree is the dominator tree of a function's reachable blocks. It holds
// until an edge changes.
type DomTree struct {
	// Order is the reverse postorder: a block follows its predecessors, but
	// for those that close a cycle, and a first successor comes before a second.
	Order []*Block
	// Preorder walks the tree, with the children of a block in the order above.
	Preorder []*Block

	nodes    []domNode // by BlockID
	searched []*Block  // in the preorder of the depth-first search
	lists    []*Block  // the memory of the three orders
	vertices []vertex
}

type domNode struct {
	idom        *Block
	rank        int32 // in Order
	depth       int32
	enter, size int32 // the subtree is Preorder[enter:enter+size]; size is 0 if unreachable
	first, last int32 // the descendants in the depth-first search, counted from 1
}

// Dominators computes the dominator tree with the Semi-NCA algorithm
// (Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice").
func (f *Func) Dominators() *DomTree {
	t := &DomTree{}
	t.compute(f)
	return t
}

// compute reuses the memory of t.
func (t *DomTree) compute(f *Func) {
	t.search(f)
	t.findImmediateDominators(t.vertices)
	t.number()
}

// A vertex is a block's working state, indexed by its number in the search.
type vertex struct {
	parent, ancestor int32
	semi, best       int32
	depth, leap      int32 // in the dominator tree; leap is an ancestor there
	tried            int32 // successors that the search has followed
}

// search walks the graph depth first, and fills in Order.
func (t *DomTree) search(f *Func) {
	t.nodes = scratch.Cleared(t.nodes, f.NumBlocks())
	n := len(f.Blocks)
	t.lists = scratch.Resized(t.lists, 3*n)
	lists := t.lists
	order, free := lists[:n:n], n
	t.searched = lists[n : n : 2*n]
	vertices := append(scratch.Reserved(t.vertices, n+1), vertex{})
	visit := func(b *Block, parent int32) int32 {
		number := int32(len(vertices))
		vertices = append(vertices, vertex{parent: parent, ancestor: parent, semi: number, best: number})
		t.searched = append(t.searched, b)
		t.nodes[b.ID].first = number
		return number
	}
	for at := visit(f.Blocks[0], 0); at != 0; {
		b, v := t.searched[at-1], &vertices[at]
		if int(v.tried) == len(b.Succs) {
			free--
			order[free] = b
			t.nodes[b.ID].last = int32(len(t.searched))
			at = v.parent
			continue
		}
		v.tried++
		if succ := b.Succs[len(b.Succs)-int(v.tried)]; t.nodes[succ.ID].first == 0 {
			at = visit(succ, at)
		}
	}
	t.Order = order[free:]
	t.Preorder = lists[2*n:][:len(t.Order)]
	t.vertices = vertices
}

func (t *DomTree) findImmediateDominators(vertices []vertex) {
	path := make([]int32, 0, 32)
	for w := int32(len(vertices)) - 1; w > 1; w-- {
		for _, pred := range t.searched[w-1].Preds {
			p := t.nodes[pred.ID].first
			if p == 0 {
				continue
			}
			// Compress the path through the vertices that are done, which are those above w.
			path = path[:0]
			for v := p; vertices[v].ancestor > w; v = vertices[v].ancestor {
				path = append(path, v)
			}
			for i := len(path) - 1; i >= 0; i-- {
				v := &vertices[path[i]]
				above := vertices[v.ancestor]
				v.best, v.ancestor = min(v.best, above.best), above.ancestor
			}
			vertices[w].semi = min(vertices[w].semi, vertices[p].best)
		}
		vertices[w].best = vertices[w].semi
	}
	// A vertex's dominator is the first at or above its semidominator on the tree's path up from its parent.
	// Leaps of skew-binary lengths make that climb logarithmic (Myers, "An Applicative Random-Access Stack").
	vertices[1].leap = 1
	for w := 2; w < len(vertices); w++ {
		v := &vertices[w]
		for v.parent > v.semi {
			if above := &vertices[v.parent]; above.leap > v.semi {
				v.parent = above.leap
			} else {
				v.parent = above.parent
			}
		}
		parent := &vertices[v.parent]
		landing := &vertices[parent.leap]
		if v.depth, v.leap = parent.depth+1, v.parent; parent.depth-landing.depth == landing.depth-vertices[landing.leap].depth {
			v.leap = landing.leap
		}
		t.nodes[t.searched[w-1].ID].idom = t.searched[v.parent-1]
	}
}

// number lays the tree out in preorder.
func (t *DomTree) number() {
	for i := len(t.Order) - 1; i >= 0; i-- {
		node := &t.nodes[t.Order[i].ID]
		node.rank = int32(i)
		node.size++
		if node.idom != nil {
			// Earlier siblings come later in this loop, so the place counts from the parent's end.
			parent := &t.nodes[node.idom.ID]
			parent.size += node.size
			node.enter = parent.size
		}
	}
	for _, b := range t.Order {
		node := &t.nodes[b.ID]
		if node.idom != nil {
			parent := &t.nodes[node.idom.ID]
			node.enter, node.depth = parent.enter+parent.size-node.enter, parent.depth+1
		}
		t.Preorder[node.enter] = b
	}
}

// Reachable reports whether a path leads from the entry to b. The other
// methods take reachable blocks only.
func (t *DomTree) Reachable(b *Block) bool { return t.nodes[b.ID].size != 0 }

// Idom returns the immediate dominator of b, which is nil for the entry.
func (t *DomTree) Idom(b *Block) *Block { return t.nodes[b.ID].idom }

// Depth returns the number of blocks that strictly dominate b.
func (t *DomTree) Depth(b *Block) int { return int(t.nodes[b.ID].depth) }

// Rank returns the index of b in Order.
func (t *DomTree) Rank(b *Block) int { return int(t.nodes[b.ID].rank) }

// Span returns the part of Preorder that b dominates, which starts with b.
func (t *DomTree) Span(b *Block) (start, end int) {
	node := &t.nodes[b.ID]
	return int(node.enter), int(node.enter + node.size)
}

// Dominates reports whether every path to b passes through a, which may be b.
func (t *DomTree) Dominates(a, b *Block) bool {
	node := &t.nodes[a.ID]
	return uint32(t.nodes[b.ID].enter-node.enter) < uint32(node.size)
}

// Common returns the nearest block that dominates both a and b. It climbs from
// a, so folding many blocks into a takes one climb in all.
func (t *DomTree) Common(a, b *Block) *Block {
	for !t.Dominates(a, b) {
		a = t.Idom(a)
	}
	return a
}

// Frontiers returns, by BlockID, each block's dominance frontier: the blocks
// that it does not strictly dominate, although it dominates a predecessor.
func (t *DomTree) Frontiers() [][]*Block {
	frontiers := make([][]*Block, len(t.nodes))
	firsts := make([]*Block, len(t.nodes)) // most frontiers are one block
	for _, join := range t.Order {
		for _, b := range join.Preds {
			for ; t.Reachable(b) && b != t.Idom(join); b = t.Idom(b) {
				frontier := frontiers[b.ID]
				if len(frontier) == 0 {
					frontier = firsts[b.ID : b.ID : b.ID+1]
				} else if frontier[len(frontier)-1] == join {
					break
				}
				frontiers[b.ID] = append(frontier, join)
			}
		}
	}
	return frontiers
}
