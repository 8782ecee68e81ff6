package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// printStores prints the numbers that the call stored in a global.
func (c *carver) printStores(g *global) (prints []syntax.Stmt) {
	stored := slices.DeleteFunc(slices.Clone(g.cells), func(part cell) bool {
		return !g.written[part.address] || !part.t.IsArithmetic() || !part.hasPath && g.scalars[part.address] == nil
	})
	for len(stored) > 0 {
		first := c.lvalue(g, stored[0])
		element, isElement := first.(*syntax.Index)
		run := 1
		for isElement && run < len(stored) && stored[run].address == stored[0].address+uint64(int64(run)*c.draft.model.Sizeof(stored[0].t)) {
			if next, ok := c.lvalue(g, stored[run]).(*syntax.Index); !ok || string(syntax.Print(next.X)) != string(syntax.Print(element.X)) {
				break
			}
			run++
		}
		if run < shortestRun {
			prints, stored = append(prints, c.printValue(stored[0].t.Plain(), first)), stored[1:]
			continue
		}
		prints = append(prints, c.loop(element.Index, c.lvalue(g, stored[run-1]).(*syntax.Index).Index, func(i func() syntax.Expr) syntax.Stmt {
			return c.printValue(stored[0].t.Plain(), &syntax.Index{X: element.X, Index: i()})
		}))
		stored = stored[run:]
	}
	return prints
}

// printAllocated prints the numbers that the call stored in the blocks that it allocated.
func (c *carver) printAllocated() (prints []syntax.Stmt) {
	for i, block := range c.allocated {
		if block.freed {
			continue
		}
		if c.allocations == "" {
			c.allocations = c.freshName()
		}
		g := c.describe(block)
		if (g.first-block.start)%uint64(c.draft.model.Sizeof(g.element)) != 0 {
			continue
		}
		g.first, g.isArray = block.start, true
		g.name = func() syntax.Expr {
			return c.castToPointer(g.element, &syntax.Index{X: name(c.allocations), Index: number(uint64(i))})
		}
		prints = append(prints, c.printStores(g)...)
	}
	return prints
}

// printResult makes the call and prints its result, for which it may need a variable.
func (c *carver) printResult(call syntax.Expr, t *types.Type) ([]syntax.Stmt, []syntax.Decl) {
	switch {
	case t.IsArithmetic():
		return []syntax.Stmt{c.printValue(t.Plain(), call)}, nil
	case t.Kind == types.Pointer:
		return []syntax.Stmt{c.printValue(types.Basic(types.Int), unary(syntax.Not, call))}, nil
	case t.Kind != types.Struct:
		return []syntax.Stmt{&syntax.ExprStmt{X: call}}, nil
	}
	result := c.freshName()
	body := []syntax.Stmt{&syntax.ExprStmt{X: &syntax.Assign{X: name(result), Y: call}}}
	for _, field := range t.Record.Fields {
		if field.Name != "" && field.Type.IsArithmetic() {
			body = append(body, c.printValue(field.Type.Plain(), &syntax.Member{X: name(result), Name: field.Name}))
		}
	}
	return body, []syntax.Decl{c.declare(result, t)}
}

// replaceHeapCalls frees nothing, since globals stand for old blocks, and notes each new block so that main can print it.
func (c *carver) replaceHeapCalls() {
	count := c.freshName()
	for _, n := range c.nodes {
		switch libraryFunction(n.Node) {
		case "free":
			c.replace(n.Node.(*syntax.Call), func(x syntax.Expr) syntax.Expr {
				return cast(types.Basic(types.Void), x.(*syntax.Call).Args[0])
			})
		case "malloc", "calloc", "realloc":
			if c.allocations != "" {
				c.replace(n.Node.(*syntax.Call), func(x syntax.Expr) syntax.Expr {
					return &syntax.Assign{X: &syntax.Index{X: name(c.allocations), Index: unary(syntax.PostInc, name(count))}, Y: x}
				})
			}
		}
	}
	if c.allocations != "" {
		blocks := types.ArrayOf(types.PointerTo(types.Basic(types.Void)), int64(len(c.allocated)))
		c.insertBefore(c.file.Decls[0], syntax.NewDeclaration(c.allocations, blocks, nil))
		c.insertBefore(c.file.Decls[0], syntax.NewDeclaration(count, types.Basic(types.Int), nil))
	}
}
