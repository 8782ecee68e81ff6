package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/softfloat"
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
	switch {
	case offset%size != 0:
		return c.castToPointer(void, c.byteAddress(g, part.value))
	case !types.CompatibleUnqualified(part.t.Elem, g.element) || !g.isNew && !isVariable(g.symbol):
		return c.castToPointer(void, plus(g.address(), offset/size))
	}
	return plus(g.address(), offset/size)
}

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
