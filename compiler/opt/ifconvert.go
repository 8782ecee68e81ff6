package opt

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
)

// mostSpeculated is the cost of the selects and of both arms that replace one branch.
const mostSpeculated = 6

// ConvertBranches runs both arms of a small conditional, and selects between their results.
func ConvertBranches(c *Context, f *ir.Func) {
	if f.CallsSetjmp || len(f.Blocks) < 3 {
		return
	}
	converted := false
	// Inner conditionals go first, and may then be arms themselves.
	for _, b := range slices.Backward(c.dominators().Order) {
		if b.Terminator().Op == ir.Branch && c.convert(b) {
			converted = true
		}
	}
	if converted {
		c.mergeBlocks()
	}
}

// armOf returns the block at the end of one way out of b, and the block before that, which may be b.
func armOf(b *ir.Block, succ int) (last, join *ir.Block) {
	if arm := b.Succs[succ]; len(arm.Preds) == 1 && arm.Terminator().Op == ir.Jump {
		return arm, arm.Succs[0]
	}
	return b, b.Succs[succ]
}

func (c *Context) convert(b *ir.Block) bool {
	yes, join := armOf(b, 0)
	no, otherJoin := armOf(b, 1)
	if join != otherJoin || join == b {
		return false
	}
	var moved []*ir.Value
	total := 0
	for _, arm := range []*ir.Block{yes, no} {
		for i := 0; arm != b && i < len(arm.Values)-1; i++ {
			v := arm.Values[i]
			if total += speculationCost(v); total > mostSpeculated {
				return false
			}
			moved = append(moved, v)
		}
	}
	condition, i, j := b.Terminator().Args[0], c.predIndex(join, yes), c.predIndex(join, no)
	for _, phi := range join.Phis() {
		if total += selectionCost(condition, phi.Args[i], phi.Args[j]); total > mostSpeculated {
			return false
		}
	}

	for _, v := range moved {
		b.InsertAtEnd(v).Flags &^= ir.Signed
	}
	for _, phi := range join.Phis() {
		if phi.Args[i] != phi.Args[j] {
			phi.Args[i] = b.InsertAtEnd(c.f.NewValue(ir.Select, phi.Type, phi.Pos, condition, phi.Args[i], phi.Args[j]))
		}
	}
	c.removePred(join, no)
	c.replacePred(join, yes, b)
	b.Succs = append(b.Succs[:0], join)
	b.Terminator().Become(ir.Jump)
	return true
}

func speculationCost(v *ir.Value) int {
	switch {
	case !speculable(v) || v.Op.Traps() || v.Type.IsFloat() && v.Op != ir.Const:
		return mostSpeculated + 1
	case v.Op == ir.Mul || v.Op == ir.SMulHigh || v.Op == ir.UMulHigh || v.Op == ir.FToS || v.Op == ir.FToU:
		return 3
	}
	return int(truth(!v.IsLeaf()))
}

func selectionCost(condition, yes, no *ir.Value) int {
	switch {
	case yes == no:
		return 0
	case !yes.Type.IsFloat():
		return 2
	case yes.Type != ir.FLong && condition.Op == ir.FLt && slices.Contains(condition.Args, yes) && slices.Contains(condition.Args, no):
		return 1 // a minimum or a maximum
	}
	return mostSpeculated + 1
}
