package typed

import (
	"fmt"
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// isolator copies an expression out of its program. Operands that the copy cannot or should not reach
// become new globals, which hold the values that they had at one moment of the run.
type isolator struct {
	*draft
	valueOf moment
	// keepGlobals keeps what names only file-scope things, calls included, as it is.
	keepGlobals bool
	variables   map[string]string
}

// isOperator reports whether x only computes a number from other numbers.
func isOperator(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Unary:
		if x.Op == syntax.Deref {
			return false
		}
	case *syntax.Assign:
		if x.Op == syntax.NoOp {
			return false
		}
	case *syntax.Binary, *syntax.Conditional, *syntax.Cast:
	default:
		return false
	}
	numbers := isArithmetic(x)
	eachOperand(x, func(operand syntax.Expr) { numbers = numbers && isArithmetic(operand) })
	return numbers
}

// isPartOfGlobal reports whether x names a file-scope object, or a member or an element of one.
func isPartOfGlobal(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Member:
		return !x.Arrow && isPartOfGlobal(x.X)
	case *syntax.Index:
		return isKind(x.X, types.Array) && isPartOfGlobal(x.X)
	case *syntax.Ident:
		return x.Symbol != nil && !x.Symbol.Local
	}
	return false
}

// copy returns the copy of x, whose twin it reuses.
func (i *isolator) copy(x syntax.Expr) syntax.Expr {
	switch {
	case isArithmetic(x) && x.Info().IsConstant():
		if literal := i.literal(i.plainType(x), i.constantValue(x), true); literal != nil {
			return literal
		}
		return twin(i.draft, x)
	case i.keepGlobals && !i.usesLocals(x):
		return twin(i.draft, x)
	case isArithmetic(x) && !isOperator(x) && (!i.keepGlobals || calleeOf(x) == nil && !isPartOfGlobal(x)):
		return i.variable(x)
	}
	if operation, ok := x.(*syntax.Cast); ok && isArithmetic(x) {
		return cast(i.plainType(x), i.copy(operation.X))
	}
	edited, operands := twin(i.draft, x), map[syntax.Expr]syntax.Expr{}
	eachOperand(x, func(operand syntax.Expr) { operands[twin(i.draft, operand)] = operand })
	rewriter := syntax.Rewriter{Expr: func(operand syntax.Expr) syntax.Expr {
		if original := operands[operand]; original != nil {
			return i.copy(original)
		}
		return operand
	}}
	rewriter.Children(edited)
	return edited
}

// variable returns a global with the value of x. Operands that are spelled alike and agree share one.
func (i *isolator) variable(x syntax.Expr) syntax.Expr {
	t := i.plainType(x)
	initial := i.literal(t, i.valueOf(x), false)
	key := fmt.Sprint(string(syntax.Print(x)), i.valueOf(x))
	if i.variables[key] == "" {
		i.variables[key] = i.addGlobal(i.main, t, initial)
	}
	return name(i.variables[key])
}

// isolation describes the program that only prints x, converted to as if that is not nil.
func (e *Editor) isolation(x syntax.Expr, at moment, keepGlobals bool, as *types.Type) change {
	c := change{kind: "isolate", at: x, claims: e.all(e.file), gain: e.size() - 3*float64(len(e.subtree(x))) - 15}
	if keepGlobals {
		c.kind, c.gain = "call from main", e.size()-e.weight(x)-15
	}
	c.action = func(d *draft) {
		i := isolator{draft: d, valueOf: at, keepGlobals: keepGlobals, variables: map[string]string{}}
		value := i.copy(x)
		var body syntax.Stmt = &syntax.ExprStmt{X: value}
		if as != nil {
			body = d.printValue(as, cast(as.Plain(), value))
		} else if isArithmetic(x) {
			body = d.printValue(e.plainType(x), value)
		}
		d.replaceMain(body)
	}
	return c
}

// storeIsolation describes the program that has nothing but one assignment. A call of the library stands between it
// and the printing of its target, so that the compiler must do the work in memory.
func (e *Editor) storeIsolation(store *syntax.Assign, at moment) change {
	gain := e.size() - 3*float64(len(e.subtree(store))) - 15
	return change{kind: "isolate store", at: store, claims: e.all(e.file), gain: gain, action: func(d *draft) {
		i := isolator{draft: d, valueOf: at, variables: map[string]string{}}
		value, target := i.copy(store.Y), store.X
		// The target of a plain assignment was not read, but an operand that is spelled alike was.
		for _, part := range e.subtree(store.Y) {
			if operand, ok := part.Node.(syntax.Expr); ok && string(syntax.Print(operand)) == string(syntax.Print(store.X)) {
				target = operand
			}
		}
		d.replaceMain(sequence(
			&syntax.ExprStmt{X: &syntax.Assign{Op: store.Op, X: i.variable(target), Y: value}},
			d.printf(`"\n"`), d.printValue(store.Type, i.variable(target))))
	}}
}

// listStoreIsolation offers to keep nothing but one assignment.
func (e *Editor) listStoreIsolation(store *syntax.Assign) {
	if !e.options.RunTime || len(e.prints) == 0 || e.main == nil || e.size() > small || e.at(store).visits.count == 0 ||
		!isArithmetic(store) {
		return
	}
	for variant, at := range []moment{e.lastValue, e.firstValue}[:min(e.at(store).visits.count, 2)] {
		c := e.storeIsolation(store, at)
		c.variant, c.chance = uint64(variant), min(0.2, 10/e.size())
		e.offer(c)
	}
}

// replaceMain leaves one statement and a return in main, which goes to the end, where it can see everything.
// All that the statement does not need goes.
func (d *draft) replaceMain(body syntax.Stmt) {
	for _, root := range d.entities.roots {
		d.released[root.entity] = true
	}
	main := twin(d, d.main)
	main.Body = &syntax.Block{Items: []syntax.Stmt{body, &syntax.Return{X: number(0)}}}
	signatureOf(main.Declarator).Params = nil
	d.clone.Decls = append(slices.DeleteFunc(d.clone.Decls, func(decl syntax.Decl) bool { return decl == syntax.Decl(main) }), main)
}

// listIsolation offers to keep nothing but x and what it needs.
func (e *Editor) listIsolation(x syntax.Expr) {
	if !e.options.RunTime || len(e.prints) == 0 || e.main == nil || e.at(x).visits.count == 0 {
		return
	}
	callee := calleeOf(x)
	isCall := callee != nil && callee.Def != nil && e.at(x).function != e.main
	if !isCall && (!isOperator(x) || e.size() > small) {
		return
	}
	for variant, at := range []moment{e.lastValue, e.firstValue}[:len(e.values(x))] {
		if c := e.isolation(x, at, isCall, nil); c.gain > 0 {
			c.variant, c.chance = uint64(variant), min(0.2, 10/e.size())
			e.offer(c)
		}
	}
}
