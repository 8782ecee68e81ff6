package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// Carving makes one call of a function into a program of its own, as in Elbaum and others, "Carving differential unit test
// cases from system test cases". The function and all that it calls stay as they are. What the call found in memory
// becomes new globals; main makes the call, and prints its result and all that it stored.

const (
	// shortestRun is the number of neighbouring elements from which on a loop prints them.
	shortestRun = 3
	// longArray is the number of elements above which it is worth trying made-up numbers.
	longArray = 100
	// smallArgument is what a large integer argument is cut to, in the hope that it is a size.
	smallArgument = 16
)

// Fidelity says how closely a carved program keeps to the captured call.
type Fidelity uint8

// The fidelities, which are also the indexes of a carving's edits.
const (
	smallArguments Fidelity = iota // and made-up arrays, so that the run is short
	madeUpArrays                   // long arrays hold made-up numbers, so that the text is short
	AsCaptured
)

type carver struct {
	*draft
	*memory
	fidelity Fidelity
	globals  map[*object]*global
	order    []*global
	// allocations and counter name the array of the blocks that the call allocates, and a loop's variable, once needed.
	allocations, counter string
}

// global is the array or variable that stands for an object.
type global struct {
	*object
	element *types.Type
	cells   []cell
	// first is the address of its first element. A new array holds only as much as the call and its pointers need.
	first, last uint64
	name        func() syntax.Expr
	isArray     bool
	isNew       bool
}

// Carve returns the editor whose edits carve the captured call, given what the capture printed. It returns nil if
// the call touched too much, or did not return.
func (c *Capture) Carve(output string) *Editor {
	captured := c.read(output)
	if captured == nil || c.program.main == nil {
		return nil
	}
	e := &Editor{Program: c.program, options: Options{RunTime: true}}
	for level := range AsCaptured + 1 {
		e.offer(change{
			kind: "carve", variant: uint64(level), at: c.function, claims: e.all(e.file), gain: e.size() / 2, chance: 0.9 - float64(level)/10,
			action: func(d *draft) {
				(&carver{draft: d, memory: captured, fidelity: level, globals: map[*object]*global{}}).carve(c.function, c.callees)
			},
		})
	}
	return e
}

func (c *carver) carve(function *syntax.FuncDef, callees []*syntax.FuncDef) {
	arguments := make([]*global, len(c.arguments))
	for i, argument := range c.arguments {
		argument.widest = function.Params[i].Type
		arguments[i] = c.reach(argument)
	}
	for _, o := range c.objects {
		if isVariable(o.symbol) && !o.symbol.Local && len(o.bytes) > 0 {
			c.reach(o)
		}
	}
	pointer := c.freshName()
	indirect := pointerTo(function, pointer, c.refer(function.Declarator.Symbol))
	decls, call := []syntax.Decl{indirect}, &syntax.Call{Func: name(pointer)}
	var before, after []syntax.Stmt
	if c.fidelity > smallArguments && len(callees) > 0 {
		table, use := c.addressesOf(callees)
		decls, before = append(decls, table), append(before, use)
	}
	for _, g := range c.order {
		if slices.Contains(arguments, g) && isScalar(c.draft.model, g.element) {
			continue
		}
		decl, stores := c.initialise(g)
		decls, before, after = append(decls, decl...), append(before, stores...), append(after, c.printStores(g)...)
	}
	for _, g := range arguments {
		if isScalar(c.draft.model, g.element) {
			argument := g.cells[0]
			if c.fidelity == smallArguments && argument.t.IsInteger() && argument.value < 1<<24 {
				argument.value = min(argument.value, smallArgument)
			}
			call.Args = append(call.Args, c.initial(argument))
		} else {
			call.Args = append(call.Args, g.name())
		}
	}
	after = append(after, c.printAllocated()...)
	body, result := c.printResult(call, function.Declarator.Type.Elem)
	if decls = append(decls, result...); c.counter != "" {
		decls = append(decls, syntax.NewDeclaration(c.counter, types.Basic(types.Int), nil))
	}
	c.clone.Decls = append(c.clone.Decls, decls...)
	c.replaceMain(sequence(slices.Concat(before, body, after)...))
	c.replaceHeapCalls()
}

// addressesOf returns a table of functions and a use of it, so that the compiler inlines them as it did in the diversion.
func (c *carver) addressesOf(functions []*syntax.FuncDef) (syntax.Decl, syntax.Stmt) {
	table, addresses := c.freshName(), &syntax.InitList{}
	for _, def := range functions {
		addresses.Items = append(addresses.Items, &syntax.InitItem{Value: c.castToPointer(procedure(), c.refer(def.Declarator.Symbol))})
	}
	return syntax.NewDeclaration(table, types.ArrayOf(types.PointerTo(procedure()), int64(len(functions))), addresses),
		&syntax.ExprStmt{X: cast(types.Basic(types.Void), name(table))}
}

// reach gives an object a global, and likewise all that its pointers lead to.
func (c *carver) reach(o *object) *global {
	if g := c.globals[o]; g != nil {
		return g
	}
	g := c.describe(o)
	c.globals[o] = g
	if o.symbol != nil && !o.symbol.Local && (!isVariable(o.symbol) || !g.element.IsArithmetic() || c.isNamedOutsideMain(o.symbol)) {
		g.first, g.isArray, g.name = o.start, o.symbol.Type.Kind == types.Array, func() syntax.Expr { return c.refer(o.symbol) }
		if !isVariable(o.symbol) {
			return g
		}
	} else {
		spelling := c.freshName()
		g.isNew, g.name = true, func() syntax.Expr { return name(spelling) }
	}
	c.order = append(c.order, g)
	for _, part := range g.cells {
		if target := c.objectAt(part.value); part.t.Kind == types.Pointer && target != nil && !target.fresh {
			c.cover(c.reach(target), part.value, 1)
		}
	}
	return g
}

func (c *carver) isNamedOutsideMain(symbol *syntax.Symbol) bool {
	return slices.ContainsFunc(c.facts(symbol).uses, func(use syntax.Expr) bool { return c.at(use).function != c.main })
}

// describe returns a nameless global that holds all the cells of an object.
func (c *carver) describe(o *object) *global {
	g := &global{object: o, cells: c.cells(o), isNew: true}
	g.element, g.first = c.elementOf(o)
	size := uint64(c.draft.model.Sizeof(g.element))
	if len(g.cells) > 0 && g.cells[0].address > g.first && !o.fresh {
		g.first += (g.cells[0].address - g.first) / size * size
	}
	g.last = g.first + size
	for _, part := range g.cells {
		c.cover(g, part.address, uint64(c.draft.model.Sizeof(part.t)))
	}
	// The call may form pointers to elements that it does not touch.
	if g.element.IsArithmetic() && !o.unbounded && !o.fresh && o.start != 0 {
		c.cover(g, o.end-1, 1)
		if c.fidelity == AsCaptured {
			c.cover(g, o.start, 1)
		}
	}
	g.isNew = false
	return g
}

// cover makes a new global reach over some bytes.
func (c *carver) cover(g *global, address, length uint64) {
	if !g.isNew {
		return
	}
	size := uint64(c.draft.model.Sizeof(g.element))
	if address < g.first {
		g.first -= (g.first - address + size - 1) / size * size
	}
	if end := min(address+length, g.end); end > g.last {
		g.last += (end - g.last + size - 1) / size * size
	}
	g.isArray = g.last-g.first > size
}

// declare returns the declaration of a new variable, which can be stored to. A record without a tag is given one.
func (c *carver) declare(spelling string, t *types.Type) *syntax.Declaration {
	specs, derivs := c.spell(t)
	return &syntax.Declaration{Specs: specs, Declarators: []*syntax.Declarator{{Name: spelling, Derivs: derivs}}}
}

func (c *carver) spell(t *types.Type) (syntax.Specifiers, []syntax.Derivation) {
	var writable func(*types.Type) *types.Type
	writable = func(t *types.Type) *types.Type {
		switch {
		case t.Kind == types.Array:
			return types.ArrayOf(writable(t.Elem), t.Len)
		case t.IsArithmetic():
			return t.Plain()
		}
		return t.Unqualified()
	}
	specs, derivs := syntax.Spell(writable(t))
	for t.Elem != nil {
		t = t.Elem
	}
	spelled, isRecord := specs.Type.(*syntax.RecordType)
	for i := 0; isRecord && i < len(c.nodes); i++ {
		if defined, ok := c.nodes[i].Node.(*syntax.RecordType); ok && defined.HasBody && defined.Type.Record == t.Record {
			if edited := twin(c.draft, defined); edited.Tag == "" {
				edited.Tag = c.freshName()
			}
			spelled.At, spelled.Tag = defined.At, twin(c.draft, defined).Tag
		}
	}
	return specs, derivs
}

// castToPointer converts x to a pointer to t.
func (c *carver) castToPointer(t *types.Type, x syntax.Expr) syntax.Expr {
	specs, derivs := c.spell(t)
	derivs = slices.Insert(derivs, 0, syntax.Derivation(&syntax.Pointer{}))
	return &syntax.Cast{To: &syntax.TypeName{Specs: specs, Derivs: derivs}, X: x}
}

// lvalue designates a cell.
func (c *carver) lvalue(g *global, part cell) syntax.Expr {
	if !part.hasPath {
		t := part.t
		if t.Kind == types.Pointer {
			t = types.PointerTo(types.Basic(types.Void))
		}
		return unary(syntax.Deref, c.castToPointer(t, c.byteAddress(g, part.address)))
	}
	x := g.name()
	if g.isArray {
		x = &syntax.Index{X: x, Index: number((part.address - g.first) / uint64(c.draft.model.Sizeof(g.element)))}
	}
	for _, s := range part.path {
		if s.member != "" {
			x = &syntax.Member{X: x, Name: s.member}
		} else {
			x = &syntax.Index{X: x, Index: number(uint64(s.index))}
		}
	}
	return x
}

func (g *global) address() syntax.Expr {
	if g.isArray {
		return g.name()
	}
	return unary(syntax.AddressOf, g.name())
}

func plus(pointer syntax.Expr, offset uint64) syntax.Expr {
	if offset == 0 {
		return pointer
	}
	return &syntax.Binary{Op: syntax.Add, X: pointer, Y: number(offset)}
}

func (c *carver) byteAddress(g *global, address uint64) syntax.Expr {
	return plus(c.castToPointer(types.Basic(types.Char), g.address()), address-g.first)
}

// loop returns a loop whose counter goes from first to last.
func (c *carver) loop(first, last syntax.Expr, body func(counter func() syntax.Expr) syntax.Stmt) syntax.Stmt {
	if c.counter == "" {
		c.counter = c.freshName()
	}
	counter := func() syntax.Expr { return name(c.counter) }
	return &syntax.For{
		Init: &syntax.ExprStmt{X: &syntax.Assign{X: counter(), Y: first}},
		Cond: &syntax.Binary{Op: syntax.LessEqual, X: counter(), Y: last}, Post: unary(syntax.PostInc, counter()), Body: body(counter),
	}
}
