package lower

import (
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// This file marks, in a checked module, the values whose type compilers choose
// for themselves: those of enums and of bit-fields wider than int.

func (f *function) openIf(choice ir.Choice, condition *ir.Value) {
	f.emitInt(ir.Open, ir.Void, int64(choice), condition)
}

// noteEnum follows the evaluation of e. If e is unsigned only because an enum
// is, and its top bit is set, another compiler would see a negative value.
func (f *function) noteEnum(e syntax.Expr, v *ir.Value) {
	t := e.Info().Type
	if t.Kind != types.UInt || t.Enum == nil && (f.enumValued == nil || !f.takesEnumSign(e)) {
		return
	}
	if f.enumValued == nil {
		f.enumValued = map[syntax.Expr]bool{}
	}
	f.enumValued[e] = true
	f.openIf(ir.ChoiceEnumSign, f.with(ir.SLt, v, 0))
}

func (f *function) takesEnumSign(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Unary:
		return f.enumValued[e.X]
	case *syntax.Binary:
		if e.Op.IsShift() {
			return f.enumValued[e.X]
		}
		return f.hangsOnEnum(e.X, e.Y)
	case *syntax.Conditional:
		return e.Then != nil && f.hangsOnEnum(e.Then, e.Else)
	}
	return false
}

// hangsOnEnum reports whether the common type of x and y would be int if enums were signed.
func (f *function) hangsOnEnum(x, y syntax.Expr) bool {
	couldBeInt := func(e syntax.Expr) bool {
		info := e.Info()
		return f.enumValued[e] || info.Type.IsInteger() && f.model.PromoteBitField(info.Type, int(info.BitWidth)).Kind == types.Int
	}
	return (f.enumValued[x] || f.enumValued[y]) && couldBeInt(x) && couldBeInt(y)
}

// noteOperands precedes a binary operator on the values x and y of left and right.
func (f *function) noteOperands(op syntax.Op, left, right syntax.Expr, x, y *ir.Value) {
	if op.IsShift() {
		f.noteWideField(left, left)
		return
	}
	f.noteWideField(left, right)
	signMatters := op == syntax.Div || op == syntax.Rem || op.IsComparison() && op != syntax.Equal && op != syntax.NotEqual
	if signMatters && f.enumValued != nil && f.hangsOnEnum(left, right) {
		f.openIf(ir.ChoiceEnumSign, f.with(ir.SLt, f.emit(ir.Or, ir.I32, x, y), 0))
	}
}

// noteWideField marks an operation that gcc does in a bit-field's own width, and clang in its type's.
func (f *function) noteWideField(x, y syntax.Expr) {
	if !f.Checked || x.Info().BitWidth|y.Info().BitWidth == 0 {
		return
	}
	width := func(e syntax.Expr) int {
		if info := e.Info(); info.BitWidth != 0 {
			return int(info.BitWidth)
		} else if info.Type.IsInteger() {
			return f.model.Width(info.Type)
		}
		return 64
	}
	if widest := max(width(x), width(y)); widest > 32 && widest < 64 {
		f.emitInt(ir.Open, ir.Void, int64(ir.ChoiceWideBitField))
	}
}
