package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/interp"
)

// repairer rewrites the operations that went wrong in a run, so that they give
// what the interpreter went on with and keep every value that was defined. A
// repair may repeat an operand: drafts have no side effects in operands.
type repairer struct {
	features Features
	model    *types.Model
	static   string // how a helper's definition starts

	rounders map[types.Kind]bool // those defined so far
	helpers  []piece             // those defined in this round
}

// exactRepairs are the features with which every repair gives the value that the interpreter went on with.
const exactRepairs = Integers | Qualifiers

// faults is a set of interp.Fault.
type faults uint8

func (set faults) has(fault interp.Fault) bool { return set&(1<<fault) != 0 }

// apply repairs the sites in place, and returns the definitions that the repairs need.
func (r *repairer) apply(file *syntax.File, sites []interp.Site) []piece {
	at := make(map[source.Pos]faults, len(sites))
	for _, site := range sites {
		at[site.Pos] |= 1 << site.Fault
	}
	r.helpers = nil
	rewriter := syntax.Rewriter{Expr: func(e syntax.Expr) syntax.Expr {
		found := at[e.Pos()]
		if found == 0 {
			return e
		}
		info := *e.Info()
		repaired := r.repair(e, found)
		if found.has(interp.FloatRange) && info.Type.IsFloating() {
			repaired = r.inRange(repaired, info.As)
		}
		repaired.Info().Type = info.Type // for the repair of its parent
		return repaired
	}}
	rewriter.All(file)
	return r.helpers
}

func (r *repairer) repair(e syntax.Expr, found faults) syntax.Expr {
	switch e := e.(type) {
	case *syntax.Binary:
		e.Y = r.rightOperand(e.X, e.Y, e.Type, found)
		return r.operation(e, found)
	case *syntax.Assign:
		e.Y = r.rightOperand(e.X, e.Y, e.Computed, found)
		switch {
		case found.has(interp.Overflow) && e.Op != syntax.Shl && r.features.Has(Integers):
			e.Y = castTo(e.Computed.Kind.Unsigned(), e.Y)
		case found.has(interp.Overflow) || found.has(interp.Fusion):
			return r.spellOut(e.X, e.Op, e.Y, e.Computed, found)
		}
	case *syntax.Unary:
		if found.has(interp.Overflow) {
			return r.unary(e, found)
		}
	case *syntax.Cast:
		if e.Type.IsInteger() {
			e.X = r.inRange(e.X, e.Type)
		}
	}
	return e
}

// rightOperand masks a shift count, or guards a divisor.
func (r *repairer) rightOperand(x, y syntax.Expr, computed *types.Type, found faults) syntax.Expr {
	switch {
	case found.has(interp.ShiftCount):
		return operate(y, syntax.BitAnd, number(r.model.Width(computed)-1))
	case !found.has(interp.Division):
		return y
	}
	zero := operate(y, syntax.Equal, number(0))
	var least, minusOne syntax.Expr
	if r.model.IsSigned(computed) && r.model.IsSigned(y.Info().Type) && r.model.Width(x.Info().Type) == r.model.Width(computed) {
		_, greatest := r.model.Range(computed)
		least = operate(x, syntax.Less, negate(&syntax.IntLit{Text: strconv.FormatUint(greatest, 10)}))
		minusOne = operate(y, syntax.Equal, negate(number(1)))
	}
	switch {
	case r.features.Has(Logic) && least != nil:
		zero = operate(zero, syntax.LogicalOr, operate(least, syntax.LogicalAnd, minusOne))
		fallthrough
	case r.features.Has(Logic):
		return &syntax.Conditional{Cond: zero, Then: number(1), Else: y}
	case least != nil:
		zero = operate(zero, syntax.Add, operate(operate(least, syntax.Mul, minusOne), syntax.Mul, number(2)))
	}
	return operate(y, syntax.Add, zero)
}

// operation repairs an overflow or a product that might be fused.
func (r *repairer) operation(e *syntax.Binary, found faults) syntax.Expr {
	switch {
	case found.has(interp.Fusion) && r.features.Has(Qualifiers):
		return &syntax.Call{Func: &syntax.Ident{Name: r.rounder(e.Type.Kind)}, Args: []syntax.Expr{e}}
	case found.has(interp.Fusion):
		e.Op = syntax.Sub // nothing but a volatile stops fusion
	case !found.has(interp.Overflow):
	case r.features.Has(Integers):
		e.X = castTo(e.Type.Kind.Unsigned(), e.X)
		return castTo(e.Type.Kind, e)
	case e.Op == syntax.Shl:
		e.X, e.Y = operate(e.X, syntax.BitAnd, number(1023)), operate(e.Y, syntax.BitAnd, number(15))
	default:
		e.X, e.Y = reduce(e.X), reduce(e.Y)
	}
	return e
}

// spellOut repairs `x op= y` as `x = x op y`.
func (r *repairer) spellOut(x syntax.Expr, op syntax.Op, y syntax.Expr, computed *types.Type, found faults) syntax.Expr {
	value := operate(x, op, y)
	value.Type = computed
	return &syntax.Assign{X: x, Y: r.operation(value, found)}
}

func (r *repairer) unary(e *syntax.Unary, found faults) syntax.Expr {
	wraps := r.features.Has(Integers)
	if e.Op == syntax.Negate {
		if !wraps {
			return negate(reduce(e.X))
		}
		return castTo(e.Type.Kind, negate(castTo(e.Type.Kind.Unsigned(), e.X)))
	}
	forth, back := syntax.Add, syntax.Sub
	if e.Op == syntax.PreDec || e.Op == syntax.PostDec {
		forth, back = back, forth
	}
	if !wraps {
		return r.spellOut(e.X, forth, number(1), e.Computed, found)
	}
	one := castTo(e.Computed.Kind.Unsigned(), number(1))
	stepped := &syntax.Assign{Op: forth, X: e.X, Y: one}
	if e.Op.IsPostfix() {
		return castTo(e.Computed.Kind, operate(stepped, back, one))
	}
	return stepped
}

// inRange yields the floating value x if the integer type can hold it, and 0 if not.
func (r *repairer) inRange(x syntax.Expr, to *types.Type) syntax.Expr {
	bits := r.model.Width(to)
	low := operate(x, syntax.Greater, negate(number(1)))
	if r.model.IsSigned(to) {
		bits--
		low = operate(x, syntax.GreaterEqual, negate(&syntax.FloatLit{Text: "0x1p63"}))
		if bits < 63 {
			low = operate(x, syntax.Greater, negate(&syntax.FloatLit{Text: strconv.Itoa(1<<bits+1) + ".0"}))
		}
	}
	high := operate(x, syntax.Less, &syntax.FloatLit{Text: "0x1p" + strconv.Itoa(bits) + "f"})
	return &syntax.Conditional{Cond: operate(low, syntax.LogicalAnd, high), Then: x, Else: number(0)}
}

// rounder returns the name of a function that passes a floating value through a volatile.
func (r *repairer) rounder(kind types.Kind) string {
	t := kind.String()
	name := "round_to_" + strings.ReplaceAll(t, " ", "_")
	if !r.rounders[kind] {
		if r.rounders == nil {
			r.rounders = map[types.Kind]bool{}
		}
		r.rounders[kind] = true
		text := fmt.Sprintf("%s%s %s(%[2]s x) { volatile %[2]s rounded = x; return rounded; }", r.static, t, name)
		r.helpers = append(r.helpers, piece{decl: compiler.Analyze(FileName, text, compiler.Options{Model: r.model}).File.Decls[0]})
	}
	return name
}

func operate(x syntax.Expr, op syntax.Op, y syntax.Expr) *syntax.Binary {
	return &syntax.Binary{Op: op, X: x, Y: y}
}

func negate(x syntax.Expr) syntax.Expr { return &syntax.Unary{Op: syntax.Negate, X: x} }

func number(value int) syntax.Expr { return &syntax.IntLit{Text: strconv.Itoa(value)} }

// reduce makes an int so small that the product of two such cannot overflow.
func reduce(x syntax.Expr) syntax.Expr { return operate(x, syntax.Rem, number(32749)) }

// castTo converts x, and undoes the cast by which a repair went back to the signed twin.
func castTo(kind types.Kind, x syntax.Expr) syntax.Expr {
	if cast, ok := x.(*syntax.Cast); ok && cast.At == source.NoPos && cast.Type != nil && cast.Type.Kind.Unsigned() == kind {
		return cast.X
	}
	return &syntax.Cast{To: syntax.NewTypeName(types.Basic(kind)), X: x}
}
