package typed

import (
	"math/bits"
	"slices"

	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

// globalCost is the number of nodes that a new variable and one use of it take.
const globalCost = 5

// listExpression offers the edits of x, and reports whether x is sure to go.
func (e *Editor) listExpression(x syntax.Expr) bool {
	if x.Info().Type == nil {
		return false
	}
	_, isReturned := e.parent(x).(*syntax.Return)
	if e.options.RunTime && e.neverRan(x) && (e.isConditional(x) || isReturned) && !x.Info().IsConstant() &&
		isArithmetic(x) {
		zero := e.literal(e.plainType(x), softfloat.Bits{}, true)
		e.offer(change{kind: "drop operand", at: x, gain: e.weight(x) - 1, chance: e.ifHarmless(true), action: func(d *draft) {
			d.put(x, syntax.Clone(zero))
		}})
		return true
	}
	if e.weight(x) < detail*e.size() {
		return false
	}
	e.listOperands(x)
	switch x := x.(type) {
	case *syntax.Call:
		e.listCall(x)
	case *syntax.Assign:
		e.listStoreIsolation(x)
		if step, ok := map[syntax.Op]syntax.Op{syntax.Add: syntax.PreInc, syntax.Sub: syntax.PreDec}[x.Op]; ok &&
			x.Y.Info().IsConstant() {
			e.offer(change{kind: "step", at: x, claims: e.all(x, x.X), gain: 1, odds: 0.6, action: func(d *draft) {
				d.replace(x, func(syntax.Expr) syntax.Expr { return unary(step, d.expr(x.X)) })
			}})
		}
		if x.Op != syntax.NoOp {
			e.offer(change{
				kind:   "plain assignment",
				at:     x,
				claims: only(e.Program, x),
				odds:   0.4,
				action: func(d *draft) { twin(d, x).Op = syntax.NoOp },
			})
		}
	case *syntax.StringLit:
		if _, isArgument := e.parent(x).(*syntax.Call); !isArgument || !slices.Contains([]byte(x.Data), '%') {
			e.offerInstead("empty string", x, 0.5, &syntax.StringLit{Pieces: []string{`""`}})
		}
	}
	e.listExtension(x)
	if !e.isValue(x) || e.isDiscarded(x) {
		return false
	}
	switch {
	case isKind(x, types.Pointer):
		e.offerInstead("null", x, 0.15, number(0))
	case !isArithmetic(x):
	case x.Info().IsConstant():
		e.listConstant(x)
	default:
		e.listValues(x)
		e.listIsolation(x)
	}
	return false
}

// offerInstead offers to put a new expression, unless that is nil, in the place of x.
func (e *Editor) offerInstead(kind string, x syntax.Expr, odds float64, replacement syntax.Expr) {
	if replacement == nil {
		return
	}
	e.offer(change{
		kind:    kind,
		at:      x,
		variant: hashOf(string(syntax.Print(replacement))),
		gain:    e.weight(x) - 1,
		odds:    odds,
		action: func(d *draft) {
			d.put(x, syntax.Clone(replacement))
		},
	})
}

// listOperands offers each operand of x in its place, and in a small program those of its operands too.
func (e *Editor) listOperands(x syntax.Expr) {
	offer := func(part syntax.Expr, odds float64) {
		if !e.fitsFor(part, x) {
			return
		}
		if e.observed && slices.Equal(e.values(part), e.values(x)) && odds > 0.2 {
			odds = 0.9
		}
		e.offer(change{
			kind: "keep operand", at: x, variant: uint64(e.text.site(part)), claims: e.all(x, part),
			gain: e.weight(x) - e.weight(part), odds: odds, action: func(d *draft) { d.hoist(x, part) },
		})
	}
	eachOperand(x, func(part syntax.Expr) {
		if _, isCast := x.(*syntax.Cast); isCast {
			offer(part, 0.7)
		} else {
			offer(part, 0.45)
		}
		if e.size() <= small && !e.fitsFor(part, x) || e.size() <= small/4 {
			eachOperand(part, func(inner syntax.Expr) { offer(inner, 0.15) })
		}
	})
}

func eachOperand(x syntax.Expr, visit func(syntax.Expr)) {
	switch x := x.(type) {
	case *syntax.Generic:
		if x.Chosen != nil {
			visit(x.Chosen)
		}
	case *syntax.StmtExpr:
		if x.Result != nil {
			visit(x.Result)
		}
	case *syntax.CompoundLit:
		for _, item := range x.Init.Items {
			visit(item.Value)
		}
	default:
		syntax.EachChild(x, func(child syntax.Node) {
			if operand, ok := child.(syntax.Expr); ok {
				visit(operand)
			}
		})
	}
}

// fitsFor reports whether part has a type that could stand for that of x.
func (e *Editor) fitsFor(part, x syntax.Expr) bool {
	_, isList := part.(*syntax.InitList)
	switch {
	case isList || part.Info().Type == nil:
		return false
	case e.isDiscarded(x):
		return e.at(part).effects || !e.options.RunTime && !isKind(part, types.Function)
	case !e.isValue(x) && !part.Info().LValue:
		return false
	case x.Info().Type.IsNumber():
		return part.Info().Type.IsNumber()
	}
	return part.Info().Type.Decay().Kind == x.Info().Type.Decay().Kind
}

// listValues offers constants, and new variables, with the values that x had.
func (e *Editor) listValues(x syntax.Expr) {
	t, odds := e.plainType(x), 0.9
	if e.at(x).visits.varied {
		odds = 0.4
	}
	if e.at(x).effects {
		odds *= 0.8
	}
	values := e.samples(x)
	for rank, value := range values {
		short, exact := e.literal(t, value, false), e.literal(t, value, true)
		if short == nil {
			continue
		}
		if rank < 2 {
			e.offerInstead("constant", x, odds*0.8, exact)
		}
		if rank < 2 && t.IsInteger() && t.Kind > types.Int && e.size() <= small {
			e.offerInstead("constant", x, 0.2, short)
		}
		if _, isName := x.(*syntax.Ident); !isName && e.weight(x) > globalCost && e.at(x).function != nil {
			e.offer(change{
				kind:    "opaque",
				at:      x,
				variant: value.Lo ^ value.Hi<<32,
				gain:    e.weight(x) - globalCost,
				odds:    odds,
				action: func(d *draft) {
					d.put(x, name(d.addGlobal(x, t, syntax.Clone(short))))
				},
			})
		}
	}
	if len(values) == 0 {
		e.offerInstead("constant", x, 0.7, number(0))
		e.offerInstead("constant", x, 0.3, number(1))
	} else if e.size() <= small {
		e.offerInstead("constant", x, 0.15, number(0))
		e.offerInstead("constant", x, 0.15, number(1))
	}
}

// listConstant offers simpler constants.
func (e *Editor) listConstant(x syntax.Expr) {
	if outer, ok := e.parent(x).(syntax.Expr); ok && outer.Info().IsConstant() {
		return
	}
	t, value := e.plainType(x), e.constantValue(x)
	spelling := string(syntax.Print(x))
	offer := func(odds float64, replacement syntax.Expr) {
		if replacement != nil && string(syntax.Print(replacement)) != spelling {
			e.offerInstead("constant", x, odds, replacement)
		}
	}
	offer(0.8, e.literal(t, value, false))
	if e.weight(x) > 2 {
		offer(0.95, e.literal(t, value, true))
	}
	if spelling == "0" {
		return
	}
	offer(0.3, number(0))
	if spelling == "1" {
		return
	}
	offer(0.3, number(1))
	if e.size() > small {
		return
	}
	if t.IsFloating() {
		for _, text := range []string{"0.1", "0.5", "1.5"} {
			offer(0.2, &syntax.FloatLit{Text: text})
		}
		offer(0.2, unary(syntax.Negate, number(1)))
		if whole, ok := e.model.Format(t).ToInt(value, 64); ok {
			offer(0.3, e.literal(types.Basic(types.LongLong), softfloat.Bits{Lo: uint64(whole)}, false))
		}
		return
	}
	if value.Hi != 0 {
		for _, simpler := range e.simplerWides(t, value) {
			offer(0.2, e.literal(t, simpler, false))
		}
		return
	}
	negative := e.model.IsSigned(t) && int64(value.Lo) < 0
	magnitude := value.Lo
	if negative {
		magnitude = -magnitude
		offer(0.2, number(min(magnitude, 1<<63-1)))
	}
	for _, smaller := range smallerNumbers(magnitude) {
		if negative {
			smaller = -smaller
		}
		offer(0.2, e.literal(t, softfloat.Bits{Lo: smaller}, false))
	}
}

// smallerNumbers returns a few numbers below n that keep one of its traits: its top bit, its low bits or its order.
func smallerNumbers(n uint64) []uint64 {
	length := bits.Len64(n)
	numbers := []uint64{1, 2, n & 0xff, n & 0xffff, n & 0xffffffff, 1 << (length / 2), 1 << max(length-1, 0)}
	if n <= 16 {
		numbers = append(numbers, n-1)
	}
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(smaller uint64) bool { return smaller == 0 || smaller >= n })
}

// listAccesses offers to turn an element, a member or a pointer's target into a variable of its own,
// wherever it is spelled in the same way.
func (e *Editor) listAccesses() {
	groups := map[string][]syntax.Expr{}
	var order []string
	for i := range e.nodes {
		n := &e.nodes[i]
		if x, ok := n.Node.(syntax.Expr); ok && isAccess(x) && n.function != nil && !n.effects && !e.neverRan(e.parent(x)) &&
			n.weight >= detail*e.size() {
			spelling := string(syntax.Print(x))
			if groups[spelling] == nil {
				order = append(order, spelling)
			}
			groups[spelling] = append(groups[spelling], x)
		}
	}
	for _, spelling := range order {
		e.offerScalar(groups[spelling])
	}
}

func isAccess(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Index, *syntax.Member:
		return isArithmetic(x)
	case *syntax.Unary:
		return x.Op == syntax.Deref && isArithmetic(x)
	}
	return false
}

func (e *Editor) offerScalar(accesses []syntax.Expr) {
	first := accesses[0]
	if len(accesses) == 1 && e.isValue(first) && e.observed {
		return // listValues has this case
	}
	var claims []plan.Span
	gain := float64(1 - globalCost)
	for _, x := range accesses {
		claims = append(claims, e.all(x)...)
		gain += e.weight(x) - 1
	}
	t := e.plainType(first)
	initial := e.firstRead(t, accesses)
	e.offer(change{kind: "scalar", at: first, claims: claims, gain: gain, odds: 0.6, action: func(d *draft) {
		variable := d.addGlobal(first, t, syntax.Clone(initial))
		for _, x := range accesses {
			d.put(x, name(variable))
		}
	}})
}

// firstRead returns, as a constant, the first value that the run read through any of uses, or nil.
func (p *Program) firstRead(t *types.Type, uses []syntax.Expr) syntax.Expr {
	var earliest *visit
	for _, use := range uses {
		if seen := &p.at(use).visits; p.at(use).valued && (earliest == nil || seen.first.time < earliest.time) {
			earliest = &seen.first
		}
	}
	if earliest == nil {
		return nil
	}
	return p.literal(t, earliest.value, false)
}
