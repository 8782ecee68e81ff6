package typed

import (
	"fmt"
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// An excerpt is a program of its own, made of a few statements of another. It keeps their arithmetic and their
// branches. What they get from the rest of the program, through variables, memory or calls, comes from new globals that
// hold the values of one moment of the run. It prints all that the statements store. So an excerpt is small, and mostly
// defined even if its source is not.

// excerptStyle says what an excerpt does with loops and memory.
type excerptStyle uint8

const (
	scalars     excerptStyle = iota // each place in memory becomes a variable
	loopsOnce                       // and each loop runs at most once
	arrays                          // pointers point into arrays of made-up numbers, so that loops can be vectorised
	fixedArrays                     // and as after inlining, a pointer or number that does not change is a constant
	inlined                         // as loopsOnce, but small functions are copied into their calls, and all variables are local
	labelsOnly                      // a switch keeps its labels, and only prints which it reached
	// The styles from comparisonForms on put a comparison in each of the forms that choose among its instructions.
	comparisonForms
)

const (
	// An excerpt's arrays have arrayLength elements, and pointers start at arrayStart.
	arrayLength, arrayStart = 320, 32
	// longestTrip bounds the variables that count or index in an excerpt with arrays.
	longestTrip = 36
	exitLabel   = "diffcc_done"
)

type excerpter struct {
	*draft
	then  snapshot
	style excerptStyle
	// start and end bound the nodes of the region.
	start, end int32

	places   map[placeKey]*place
	order    []*place
	marks    int
	labels   map[string]bool
	exits    bool
	loops    int // around the statement at hand, within the region
	switches int
	calls    []*syntax.Call // whose functions are being copied
	library  []*syntax.Symbol
}

func (e *excerpter) hasArrays() bool { return e.style == arrays || e.style == fixedArrays }

func (e *excerpter) runsOnce() bool { return e.style == loopsOnce || e.style == inlined }

// placeKey tells variables apart by symbol, and other places by spelling.
type placeKey struct {
	symbol   *syntax.Symbol
	spelling string
	call     *syntax.Call // whose copy of a function has the place, if any
}

// place is a variable of an excerpt.
type place struct {
	name    string
	t       *types.Type // arithmetic, or a pointer to that
	initial visit
	local   bool // it is a local variable, which a global initialises
	stored  bool
}

// excerpt returns the program that runs region, which is an expression or some statements of one block.
func (p *Program) excerpt(region []syntax.Node, then snapshot, style excerptStyle) Text {
	e := &excerpter{
		draft: &draft{Program: p, lastID: p.text.nextID}, then: then, style: style,
		start: p.index[region[0]], end: p.at(region[len(region)-1]).end,
		places: map[placeKey]*place{}, labels: map[string]bool{},
	}
	for _, n := range p.nodes[e.start:e.end] {
		if label, ok := n.Node.(*syntax.Labeled); ok {
			e.labels[label.Name] = true
		}
	}
	var body []syntax.Stmt
	for _, n := range region {
		if x, ok := n.(syntax.Expr); ok && style >= comparisonForms {
			body = append(body, e.comparison(x.(*syntax.Binary), int(style-comparisonForms)))
		} else if ok {
			body = append(body, e.output(x))
		} else {
			body = append(body, e.statement(n.(syntax.Stmt)))
		}
	}
	file := e.assemble(sequence(body...))
	tidy(file, true)
	p.fitDialect(file)
	return Text{headers: p.text.headers, nextID: e.lastID}.print(file)
}

// assemble puts body into a function of its own. A compiler takes less trouble with main, which runs only once.
func (e *excerpter) assemble(body syntax.Stmt) *syntax.File {
	decls := []syntax.Decl{syntax.NewDeclaration("printf", PrintfType(), nil)}
	for _, function := range e.library {
		decls = append(decls, syntax.NewDeclaration(function.Name, function.Type, nil))
	}
	var entry, exit, before, after []syntax.Stmt
	for _, v := range e.order {
		global := v.name
		if e.style == fixedArrays && !v.stored && (v.t.Kind == types.Pointer || v.local && v.t.IsInteger()) {
			constant := e.literal(v.t, v.initial.value, false)
			if v.t.Kind == types.Pointer {
				constant = &syntax.Binary{Op: syntax.Add, X: name(v.name + "_elements"), Y: number(arrayStart)}
			}
			entry = append(entry, syntax.NewDeclaration(v.name, v.t, constant))
			global += "_"
		} else if v.local {
			global += "_"
			entry = append(entry, syntax.NewDeclaration(v.name, v.t, name(global)))
		}
		if v.t.Kind == types.Pointer {
			elements := v.name + "_elements"
			decls = append(decls, syntax.NewDeclaration(elements, types.ArrayOf(v.t.Elem, arrayLength), nil),
				syntax.NewDeclaration(global, v.t, &syntax.Binary{Op: syntax.Add, X: name(elements), Y: number(arrayStart)}))
			element := &syntax.Verbatim{Text: elements + "[diffcc_i]"}
			// The numbers have both signs, and differ from array to array.
			fill := &syntax.Verbatim{Text: fmt.Sprintf("diffcc_i * %d %% 401 - 200", 37+2*(len(decls)%30))}
			before = append(before, eachElement(&syntax.ExprStmt{X: &syntax.Assign{X: element, Y: fill}}))
			after = append(after, eachElement(e.printValue(v.t.Elem, element)))
			continue
		}
		decls = append(decls, syntax.NewDeclaration(global, v.t, e.literal(v.t, v.initial.value, false)))
		if v.stored && v.local {
			exit = append(exit, &syntax.ExprStmt{X: &syntax.Assign{X: name(global), Y: name(v.name)}})
		}
		if v.stored {
			after = append(after, e.printValue(v.t, name(global)))
		}
	}
	if len(before) > 0 {
		decls = append(decls, syntax.NewDeclaration("diffcc_i", types.Basic(types.Int), nil))
	}
	if e.exits {
		body = sequence(body, &syntax.Labeled{Name: exitLabel, Body: &syntax.Empty{}})
	}
	function, pointer := e.freshName(), e.freshName()
	void := types.FunctionOf(types.Basic(types.Void), &types.Signature{Prototype: true})
	call := []syntax.Stmt{&syntax.ExprStmt{X: callOf(pointer)}}
	return &syntax.File{Decls: append(decls,
		define(function, void, slices.Concat(entry, []syntax.Stmt{body}, exit)),
		syntax.NewDeclaration(pointer, types.PointerTo(void), name(function)),
		define("main", types.FunctionOf(types.Basic(types.Int), void.Signature),
			slices.Concat(before, call, after, []syntax.Stmt{&syntax.Return{X: number(0)}})))}
}

func define(function string, t *types.Type, body []syntax.Stmt) *syntax.FuncDef {
	specs, derivs := syntax.Spell(t)
	return &syntax.FuncDef{
		Specs: specs, Declarator: &syntax.Declarator{Name: function, Derivs: derivs}, Body: &syntax.Block{Items: body},
	}
}

func eachElement(body syntax.Stmt) syntax.Stmt {
	i := name("diffcc_i")
	return &syntax.For{
		Init: &syntax.ExprStmt{X: &syntax.Assign{X: i, Y: number(0)}},
		Cond: &syntax.Binary{Op: syntax.Less, X: i, Y: number(arrayLength)}, Post: unary(syntax.PostInc, i), Body: body,
	}
}

// comparisonFormCount is the number of forms: a branch, a selection or a value; negated or not; mirrored or not.
const comparisonFormCount = 3 * 2 * 2

// comparison returns a statement that uses test in one of its forms.
func (e *excerpter) comparison(test *syntax.Binary, form int) syntax.Stmt {
	var copied syntax.Expr
	if form&1 == 0 {
		copied = &syntax.Binary{Op: test.Op, X: e.value(test.X), Y: e.value(test.Y)}
	} else {
		mirror := map[syntax.Op]syntax.Op{
			syntax.Less: syntax.Greater, syntax.Greater: syntax.Less, syntax.LessEqual: syntax.GreaterEqual,
			syntax.GreaterEqual: syntax.LessEqual, syntax.Equal: syntax.Equal, syntax.NotEqual: syntax.NotEqual,
		}
		copied = &syntax.Binary{Op: mirror[test.Op], X: e.value(test.Y), Y: e.value(test.X)}
	}
	if form&2 != 0 {
		copied = unary(syntax.Not, copied)
	}
	if form/4 == 0 {
		return &syntax.If{Cond: copied, Then: e.mark()}
	}
	result := e.newOutput(types.Basic(types.Int))
	if form/4 == 1 {
		other := e.place(placeKey{spelling: "?"}, result.t)
		other.initial.value.Lo = 1
		copied = &syntax.Conditional{Cond: copied, Then: name(other.name), Else: name(result.name)}
	}
	return &syntax.ExprStmt{X: &syntax.Assign{X: name(result.name), Y: copied}}
}

// mark returns a statement that shows that it was reached.
func (e *excerpter) mark() syntax.Stmt {
	e.marks++
	return e.printf(fmt.Sprintf(`"%d,"`, e.marks))
}

// leave returns what stands for a jump out of the region.
func (e *excerpter) leave() syntax.Stmt {
	e.exits = true
	taken := &syntax.Assign{X: name(e.newOutput(types.Basic(types.Int)).name), Y: number(1)}
	return sequence(&syntax.ExprStmt{X: taken}, &syntax.Goto{Label: exitLabel})
}

// statement returns the copy of s, which is never nil.
func (e *excerpter) statement(s syntax.Stmt) syntax.Stmt {
	switch s := s.(type) {
	case *syntax.Block:
		var items []syntax.Stmt
		for _, item := range s.Items {
			items = append(items, e.statement(item))
		}
		return sequence(items...)
	case *syntax.ExprStmt:
		return e.effects(s.X)
	case *syntax.Declaration:
		return e.initialisers(s)
	case *syntax.If:
		return &syntax.If{Cond: e.condition(s.Cond), Then: e.statement(s.Then), Else: e.statement(s.Else)}
	case *syntax.For:
		return sequence(e.statement(s.Init), e.loop(s.Cond, s.Body, s.Post))
	case *syntax.While:
		return e.loop(s.Cond, s.Body, nil)
	case *syntax.DoWhile:
		e.loops++
		body := e.statement(s.Body)
		e.loops--
		if e.runsOnce() && !s.Cond.Info().IsConstant() {
			return sequence(&syntax.DoWhile{Body: body, Cond: number(0)}, &syntax.If{Cond: e.condition(s.Cond), Then: e.mark()})
		}
		return &syntax.DoWhile{Body: body, Cond: e.condition(s.Cond)}
	case *syntax.Switch:
		return e.switchOf(s)
	case *syntax.Case:
		return e.label(s, e.statement(s.Body))
	case *syntax.Labeled:
		return &syntax.Labeled{Name: s.Name, Body: e.statement(s.Body)}
	case *syntax.Goto, *syntax.Break, *syntax.Continue, *syntax.Return:
		return e.jump(s)
	}
	return sequence()
}

func (e *excerpter) jump(s syntax.Stmt) syntax.Stmt {
	switch s := s.(type) {
	case *syntax.Goto:
		if e.labels[s.Label] && (!e.runsOnce() || e.index[s.Target] > e.index[s]) {
			return &syntax.Goto{Label: s.Label}
		}
	case *syntax.Break:
		if e.loops+e.switches > 0 {
			return &syntax.Break{}
		}
	case *syntax.Continue:
		if e.loops > 0 {
			return &syntax.Continue{}
		}
	case *syntax.Return:
		if s.X != nil && e.index[s] == e.start {
			return e.output(s.X)
		} else if s.X != nil {
			return sequence(e.output(s.X), e.leave())
		}
	}
	return e.leave()
}

func (e *excerpter) loop(condition syntax.Expr, body syntax.Stmt, post syntax.Expr) syntax.Stmt {
	test := number(1)
	if condition != nil {
		test = e.condition(condition)
	}
	e.loops++
	copied := e.statement(body)
	e.loops--
	if e.runsOnce() {
		return &syntax.If{
			Cond: test,
			Then: sequence(&syntax.DoWhile{Body: copied, Cond: number(0)}, e.effects(post), e.mark()),
		}
	}
	return &syntax.For{Cond: test, Post: e.discarded(post), Body: copied}
}

// discarded returns the copy of an expression whose value is not used, or nil if nothing is left of it.
func (e *excerpter) discarded(x syntax.Expr) syntax.Expr {
	pair, isPair := x.(*syntax.Binary)
	switch {
	case isPair && pair.Op == syntax.Comma:
		left, right := e.discarded(pair.X), e.discarded(pair.Y)
		if left != nil && right != nil {
			return &syntax.Binary{Op: syntax.Comma, X: left, Y: right}
		} else if left != nil {
			return left
		}
		return right
	case x != nil && e.isCopied(x):
		return e.value(x)
	}
	return nil
}

func (e *excerpter) switchOf(s *syntax.Switch) syntax.Stmt {
	tag := e.value(s.Tag)
	if e.style != labelsOnly {
		e.switches++
		defer func() { e.switches-- }()
		return &syntax.Switch{Tag: tag, Body: e.statement(s.Body)}
	}
	var arms []syntax.Stmt
	for _, label := range s.Cases {
		arms = append(arms, &syntax.Case{Value: e.value(label.Value), Body: e.mark()})
		if _, shared := label.Body.(*syntax.Case); !shared {
			arms = append(arms, &syntax.Break{})
		}
	}
	return &syntax.Switch{Tag: tag, Body: sequence(arms...)}
}

func (e *excerpter) label(s *syntax.Case, body syntax.Stmt) syntax.Stmt {
	label := &syntax.Case{Body: body}
	if s.Value != nil {
		label.Value = e.value(s.Value)
	}
	if s.Last != nil {
		label.Last = e.value(s.Last)
	}
	return label
}

// initialisers turns a declaration into assignments. The variables themselves are declared at the top.
func (e *excerpter) initialisers(s *syntax.Declaration) syntax.Stmt {
	var stores []syntax.Stmt
	for _, declarator := range s.Declarators {
		symbol, value := declarator.Symbol, declarator.Init
		if symbol == nil || value == nil || symbol.Duration != syntax.AutomaticDuration {
			continue
		}
		if !symbol.Type.IsArithmetic() || !isArithmetic(value) {
			stores = append(stores, e.operandEffects(value))
			continue
		}
		copied, target := e.value(value), e.place(placeKey{symbol: symbol}, symbol.Type.Plain())
		target.stored = true
		stores = append(stores, &syntax.ExprStmt{X: &syntax.Assign{X: name(target.name), Y: copied}})
	}
	return sequence(stores...)
}

// effects returns the copy of a statement that evaluates x.
func (e *excerpter) effects(x syntax.Expr) syntax.Stmt {
	call, isCall := x.(*syntax.Call)
	switch {
	case x == nil:
		return sequence()
	case isCall:
		if copied := e.blockCall(call); copied != nil {
			return copied
		}
		return sequence(e.operandEffects(x), e.mark())
	case e.isCopied(x):
		return &syntax.ExprStmt{X: e.value(x)}
	}
	return e.operandEffects(x)
}

// operandEffects keeps, of an expression that is not copied, the numbers that it computes on the way.
func (e *excerpter) operandEffects(x syntax.Expr) syntax.Stmt {
	var kept []syntax.Stmt
	syntax.Inspect(x, func(n syntax.Node) bool {
		operand, ok := n.(syntax.Expr)
		if !ok || operand == x || !isArithmetic(operand) {
			return true
		}
		if _, isName := operand.(*syntax.Ident); !operand.Info().IsConstant() && (!isName || isWidened(operand)) {
			kept = append(kept, e.output(operand))
		}
		return false
	})
	return sequence(kept...)
}

func isWidened(x syntax.Expr) bool {
	return x.Info().As != nil && x.Info().As.Kind != x.Info().Type.Kind
}

// output returns a statement that stores x, as its context converts it, where it will be printed.
func (e *excerpter) output(x syntax.Expr) syntax.Stmt {
	if !isArithmetic(x) {
		return e.operandEffects(x)
	}
	t := e.plainType(x)
	if as := x.Info().As; as != nil && as.IsArithmetic() {
		t = as.Plain()
	}
	if outer, ok := e.parent(x).(syntax.Expr); ok && e.isAddressing(outer) && t.IsInteger() {
		t = types.Basic(e.model.PtrdiffKind)
	}
	value := e.value(x)
	return &syntax.ExprStmt{X: &syntax.Assign{X: name(e.newOutput(t).name), Y: value}}
}

// isAddressing reports whether x adds an integer to a pointer.
func (p *Program) isAddressing(x syntax.Expr) bool {
	switch x.(type) {
	case *syntax.Index:
		return true
	case *syntax.Binary, *syntax.Assign:
		return isKind(x, types.Pointer)
	}
	return false
}

func (e *excerpter) newOutput(t *types.Type) *place {
	v := e.place(placeKey{spelling: fmt.Sprint(" ", len(e.order))}, t)
	v.stored = true
	return v
}
