package typed

import (
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// This file lists the edits that turn GNU C and C23 into plainer C.

// isLabelName reports whether n only names a label, for && or __label__ or asm goto, and is no statement.
func (p *Program) isLabelName(n syntax.Node) bool {
	switch p.parent(n).(type) {
	case *syntax.LabelAddress, *syntax.LocalLabels, *syntax.Asm:
		return true
	}
	return false
}

// isPart reports whether x takes the real or the imaginary part of its operand.
func isPart(x *syntax.Unary) bool { return x.Op == syntax.RealPart || x.Op == syntax.ImagPart }

// listDirectGotos offers to jump by name to each label that a computed goto may reach.
func (e *Editor) listDirectGotos(s *syntax.ComputedGoto) {
	if s.Targets == nil {
		return
	}
	for _, target := range *s.Targets {
		if e.neverRan(target) {
			continue
		}
		odds := 0.8 / float64(len(*s.Targets))
		e.offer(change{
			kind:    "direct goto",
			variant: hashOf(target.Name),
			at:      s,
			gain:    e.weight(s),
			odds:    odds,
			action: func(d *draft) {
				d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return &syntax.Goto{Label: target.Name} })
			},
		})
	}
}

// listAttribute offers to drop an attribute, and to give a vector fewer lanes.
func (e *Editor) listAttribute(attribute *syntax.Attribute) {
	if attribute.Name != "vector_size" || len(attribute.Args) != 1 {
		e.offerRemoval(attribute, 0.99)
		return
	}
	e.offerRemoval(attribute, 0.1)
	size := attribute.Args[0]
	for _, divisor := range []uint64{1, 2, 4} {
		if bytes := size.Info().Value.Lo / divisor; bytes > 0 {
			e.offerInstead("fewer lanes", size, 0.4, number(bytes))
		}
	}
}

// listExtension offers plainer expressions for vectors, complex numbers and atomic builtins.
func (e *Editor) listExtension(x syntax.Expr) {
	if _, isAsm := e.parent(x).(*syntax.Asm); isAsm {
		e.offerRemoval(x, 0.8) // a clobber
	}
	if call, ok := x.(*syntax.Call); ok && len(call.Args) > 0 {
		e.listAtomic(call)
	}
	t := x.Info().Type
	if !e.isValue(x) || e.isDiscarded(x) || e.weight(x) < 2 {
		return
	}
	switch t.Kind {
	case types.Complex:
		e.offerInstead("constant", x, 0.4, number(1))
		e.offerInstead("constant", x, 0.3, number(0))
	case types.Vector:
		e.listOtherVectors(x)
	}
}

// listOtherVectors offers, in the place of x, the first few variables of its type.
func (e *Editor) listOtherVectors(x syntax.Expr) {
	const most = 2
	offered := 0
	for _, other := range e.unit.File.Symbols {
		facts := e.facts(other)
		if other.Kind != syntax.ObjectSymbol || len(facts.declarators) == 0 || e.index[facts.declarators[0]] > e.index[x] {
			continue
		}
		visible := !other.Local || e.at(facts.declarators[0]).function == e.at(x).function
		if visible && offered < most && types.CompatibleUnqualified(other.Type, x.Info().Type) {
			offered++
			e.offerInstead("other vector", x, 0.3, &syntax.Ident{ExprInfo: syntax.ExprInfo{At: other.Pos}, Name: other.Name})
		}
	}
}

// listAtomic offers the plain load, store or update that an atomic builtin makes.
func (e *Editor) listAtomic(call *syntax.Call) {
	callee, ok := call.Func.(*syntax.Ident)
	if !ok || call.Indirect || !strings.HasPrefix(callee.Name, "__atomic_") && !strings.HasPrefix(callee.Name, "__sync_") {
		return
	}
	e.offer(change{kind: "plain access", at: call, gain: 4, odds: 0.5, action: func(d *draft) {
		d.replace(call, func(syntax.Expr) syntax.Expr {
			object := dereference(d.expr(call.Args[0]))
			if len(call.Args) == 1 || strings.Contains(callee.Name, "load") || call.Op == syntax.Complement {
				return object
			}
			return &syntax.Assign{Op: call.Op, X: object, Y: d.expr(call.Args[1])}
		})
	}})
}
