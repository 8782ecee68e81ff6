package typed

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
)

const (
	// largestExcerpt is the number of nodes up to which code is copied into an excerpt.
	largestExcerpt = 500
	// recentCount is how many of the statements that ran last before a mismatch get excerpts, and recentLoops how many
	// of the loops.
	recentCount, recentLoops = 10, 4
)

// excerpts describes the excerpts in which the fault behind a mismatch may show, the likeliest first: ever more of the
// code around it, and the statements and loops that ran just before.
func (e *Editor) excerpts(m mismatch, then snapshot) (changes []change) {
	offer := func(odds float64, style excerptStyle, region ...syntax.Node) {
		changes = append(changes, e.excerptOf(region, then, style, odds)...)
	}
	var offered []syntax.Node
	around := func(n syntax.Node, odds float64, levels int) {
		for ; levels > 0 && n != syntax.Node(e.at(n).function) && e.at(n).function != nil; n = e.parent(n) {
			if _, isStatement := n.(syntax.Stmt); !isStatement || slices.Contains(offered, n) {
				continue
			}
			offered = append(offered, n)
			e.offerRegions(n, odds, offer)
			odds, levels = odds*0.85, levels-1
		}
	}
	if s, ok := e.parent(m.x).(*syntax.Switch); ok {
		offer(1, labelsOnly, s)
	}
	if isArithmetic(m.x) {
		offer(0.9, scalars, m.x)
		offer(0.8, inlined, m.x)
	}
	around(m.x, 0.7, 6)
	for _, test := range e.comparisonsIn(m.x) {
		for form := range excerptStyle(comparisonFormCount) {
			offer(0.4, comparisonForms+form, test)
		}
	}
	for rank, s := range e.latest(then, recentCount, func(n syntax.Node) bool { return !isLoop(n) }) {
		around(s, 0.5/float64(2+rank), 2)
	}
	for rank, loop := range e.latest(then, recentLoops, e.isInnermostLoop) {
		offer(0.3/float64(1+rank), arrays, loop)
		offer(0.3/float64(1+rank), fixedArrays, loop)
	}
	return changes
}

// excerptOf describes the excerpt of a region, or nothing if that is too large.
func (e *Editor) excerptOf(region []syntax.Node, then snapshot, style excerptStyle, odds float64) []change {
	nodes := float64(e.at(region[len(region)-1]).end - e.index[region[0]])
	if nodes > largestExcerpt && style != labelsOnly {
		return nil
	}
	return []change{{
		kind: "excerpt", at: region[0], claims: e.all(e.file), gain: max(e.size()-nodes, e.size()/2), odds: odds,
		standalone: func() Text { return e.excerpt(region, then, style) },
	}}
}

// Survey returns the editor that makes an excerpt of each statement that ran, with its last values and with its first.
func (p *Program) Survey() *Editor {
	e := &Editor{Program: p, options: Options{RunTime: true}}
	first, last := make(snapshot, len(p.nodes)), make(snapshot, len(p.nodes))
	for i := range p.nodes {
		if n := &p.nodes[i]; n.valued {
			first[i], last[i] = n.visits.first, n.visits.last
		}
	}
	shapes := map[string]int{}
	offer := func(odds float64, style excerptStyle, s syntax.Node) {
		// Statements of one shape are compiled alike, so each further one is less likely to show anything new.
		shape := fmt.Sprint(style, p.shapeOf(s))
		shapes[shape]++
		for variant, then := range []snapshot{last, first}[:min(p.at(s).visits.count, 2)] {
			for _, c := range e.excerptOf([]syntax.Node{s}, then, style, odds) {
				c.variant, c.chance = uint64(2*int(style)+variant), odds/float64(10*shapes[shape]*(1+variant))
				e.offer(c)
			}
		}
	}
	for i := range p.nodes {
		s := p.nodes[i].Node
		if p.nodes[i].function == nil || p.nodes[i].visits.count == 0 {
			continue
		}
		switch s.(type) {
		case *syntax.Binary:
			if tests := p.comparisonsIn(s); len(tests) > 0 && tests[0] == s {
				for form := range excerptStyle(comparisonFormCount) {
					offer(0.3, comparisonForms+form, s)
				}
			}
		case *syntax.Switch:
			offer(1, labelsOnly, s)
		case *syntax.For, *syntax.While, *syntax.DoWhile:
			if p.isInnermostLoop(s) {
				offer(1, arrays, s)
				offer(0.5, inlined, s)
			}
			offer(1, fixedArrays, s)
		case *syntax.If, *syntax.ExprStmt, *syntax.Declaration, *syntax.Return:
			if len(p.subtree(s)) <= largestExcerpt/4 && p.shapeOf(s) != "" {
				offer(0.9, inlined, s)
			}
		}
	}
	return e
}

// comparisonsIn returns the comparisons in n that order two numbers.
func (p *Program) comparisonsIn(n syntax.Node) (tests []syntax.Node) {
	for _, part := range p.subtree(n) {
		test, ok := part.Node.(*syntax.Binary)
		if ok && test.Op.IsComparison() && test.Op != syntax.Equal && test.Op != syntax.NotEqual && isOperator(test) {
			tests = append(tests, test)
		}
	}
	return tests
}

// shapeOf returns the operators and library calls in n, with their types.
func (p *Program) shapeOf(n syntax.Node) string {
	var shape []byte
	for _, part := range p.subtree(n) {
		x, ok := part.Node.(syntax.Expr)
		if callee := calleeOf(part.Node); callee != nil && !callee.Defined {
			shape = append(shape, callee.Name...)
		} else if ok && isArithmetic(x) && !x.Info().IsConstant() && (isOperator(x) || isWidened(x)) {
			shape = append(shape, byte(x.Info().Type.Kind))
			switch x := x.(type) {
			case *syntax.Unary:
				shape = append(shape, byte(x.Op))
			case *syntax.Binary:
				shape = append(shape, byte(x.Op))
			case *syntax.Assign:
				shape = append(shape, byte(x.Op))
			}
		}
	}
	return string(shape)
}

// offerRegions offers a statement in each style that suits it, alone and with those that precede it in its block.
func (e *Editor) offerRegions(s syntax.Node, odds float64, offer func(float64, excerptStyle, ...syntax.Node)) {
	offer(odds, scalars, s)
	offer(odds*0.9, inlined, s)
	if slices.ContainsFunc(e.subtree(s), func(part node) bool { return isLoop(part.Node) }) {
		offer(odds*0.7, arrays, s)
		offer(odds*0.7, fixedArrays, s)
	}
	block, ok := e.parent(s).(*syntax.Block)
	if !ok {
		return
	}
	end := slices.Index(block.Items, s.(syntax.Stmt)) + 1
	for _, length := range []int{2, 5} {
		if end >= length {
			var region []syntax.Node
			for _, item := range block.Items[end-length : end] {
				region = append(region, item)
			}
			offer(odds*0.8, loopsOnce, region...)
		}
	}
}

// latest returns the statements that a snapshot saw last, among those that compute something and are wanted.
func (p *Program) latest(then snapshot, count int, wanted func(syntax.Node) bool) (statements []syntax.Node) {
	computes := func(part node) bool {
		x, ok := part.Node.(syntax.Expr)
		return ok && isArithmetic(x) && !x.Info().IsConstant()
	}
	for i := range p.nodes {
		switch n := p.nodes[i].Node; n.(type) {
		case *syntax.Block, *syntax.Case, *syntax.Labeled:
		case syntax.Stmt:
			if then[i].time > 0 && wanted(n) && slices.ContainsFunc(p.subtree(n), computes) {
				statements = append(statements, n)
			}
		}
	}
	slices.SortFunc(statements, func(a, b syntax.Node) int { return cmp.Compare(then[p.index[b]].time, then[p.index[a]].time) })
	return statements[:min(len(statements), count)]
}
