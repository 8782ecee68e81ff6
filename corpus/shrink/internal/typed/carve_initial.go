package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// initialise returns the declaration of a global if it is new, and the stores that give it its first value.
func (c *carver) initialise(g *global) (decls []syntax.Decl, stores []syntax.Stmt) {
	size := c.draft.model.Sizeof(g.element)
	var declarator *syntax.Declarator
	if g.isNew {
		t := g.element
		if g.isArray {
			t = types.ArrayOf(t, int64(g.last-g.first)/size)
		}
		decl := c.declare(g.name().(*syntax.Ident).Name, t)
		decls, declarator = []syntax.Decl{decl}, decl.Declarators[0]
	} else if declarators := c.facts(g.symbol).declarators; g.symbol.Init == nil && len(declarators) == 1 {
		declarator = twin(c.draft, declarators[0])
	}
	if length := uint64(len(g.cells)); c.fidelity < AsCaptured && length > longArray && g.isArray && g.element.IsArithmetic() {
		first, last := (g.cells[0].address-g.first)/uint64(size), (g.cells[length-1].address-g.first)/uint64(size)
		if slices.ContainsFunc(g.cells, func(part cell) bool { return part.value != 0 }) && last-first < 2*length {
			return decls, []syntax.Stmt{c.loop(number(first), number(last), func(i func() syntax.Expr) syntax.Stmt {
				madeUp := &syntax.Binary{Op: syntax.Rem, X: &syntax.Binary{Op: syntax.Mul, X: i(), Y: number(37)}, Y: number(251)}
				return &syntax.ExprStmt{X: &syntax.Assign{X: &syntax.Index{X: g.name(), Index: i()}, Y: madeUp}}
			})}
		}
	}
	if declarator != nil {
		if declarator.Init = c.denseInitialiser(g); declarator.Init != nil {
			return decls, nil
		}
	}
	for _, part := range g.cells {
		if part.value != 0 || declarator == nil {
			stores = append(stores, &syntax.ExprStmt{X: &syntax.Assign{X: c.lvalue(g, part), Y: c.initial(part)}})
		}
	}
	return decls, stores
}

// denseInitialiser returns the initialiser of an array of numbers, unless stores would be shorter.
func (c *carver) denseInitialiser(g *global) syntax.Expr {
	const longestString = 4095 // that a compiler must take
	size := c.draft.model.Sizeof(g.element)
	if !g.isArray || !g.element.IsArithmetic() || !isScalar(c.draft.model, g.element) || len(g.cells) == 0 {
		return nil
	}
	length := int64(g.cells[len(g.cells)-1].address-g.first)/size + 1
	isText := size == 1 && g.element.Kind != types.Bool && length <= longestString
	if !isText && length > 4*int64(len(g.cells)) {
		return nil
	}
	list, text := &syntax.InitList{}, &strings.Builder{}
	for i := range length {
		value, _ := c.value(g.object, g.first+uint64(i*size), size)
		list.Items = append(list.Items, &syntax.InitItem{Value: c.initial(cell{value: value, t: g.element})})
		fmt.Fprintf(text, `\%o`, value)
	}
	if isText {
		return &syntax.StringLit{Pieces: []string{`"` + text.String() + `"`}}
	}
	return list
}

// initial returns the value that the call found in a cell. A pointer to nothing that is known only stays not null.
func (c *carver) initial(part cell) syntax.Expr {
	model := c.draft.model
	if part.t.Kind != types.Pointer {
		if !part.t.IsFloating() {
			part.value = model.Wrap(part.t.Plain(), part.value)
		}
		if literal := c.literal(part.t.Plain(), softfloat.Bits{Lo: part.value}, false); literal != nil {
			return literal
		}
		return number(0)
	}
	g, void := c.globals[c.objectAt(part.value)], types.Basic(types.Void)
	switch {
	case part.value == 0 || g == nil && part.t.Elem.Kind == types.Function:
		return number(0)
	case g == nil:
		return c.castToPointer(void, &syntax.StringLit{Pieces: []string{`""`}})
	case g.element.Kind == types.Function:
		return g.name()
	}
	offset, size := part.value-g.first, uint64(model.Sizeof(g.element))
	// A path still leads to a member when others are dropped, which an offset does not.
	if path, member := c.partAt(g.element, int64(offset%size), part.t.Elem); len(path) > 0 && member != nil {
		return c.castToPointer(void, unary(syntax.AddressOf, c.lvalue(g, cell{address: part.value, path: path, hasPath: true})))
	}
	switch {
	case offset%size != 0:
		return c.castToPointer(void, c.byteAddress(g, part.value))
	case !types.CompatibleUnqualified(part.t.Elem, g.element) || !g.isNew && !isVariable(g.symbol):
		return c.castToPointer(void, plus(g.address(), offset/size))
	}
	return plus(g.address(), offset/size)
}
