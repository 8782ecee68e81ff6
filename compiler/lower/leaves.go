package lower

import "github.com/diffcc/diffcc/compiler/ir"

// Constants and addresses would be half of a module's values, and every
// pass would pay for them. So a function has most of them once, in its entry block.

// A leafCache holds values without arguments. Where two want the same place, one is made twice, which does no harm.
type leafCache [512]*ir.Value

// leaf returns a value without arguments. Its key is a number that few others have.
func (f *function) leaf(op ir.Op, t ir.Type, immediate int64, aux ir.Aux, key int64) *ir.Value {
	if f.Checked && op == ir.SlotAddr {
		return f.emitAux(op, t, aux) // the interpreter starts a lifetime here
	}
	entry := f.fn.Blocks[0]
	place := &f.recentLeaves[(uint64(key)+uint64(op)<<20+uint64(t)<<28)*0x9e3779b97f4a7c15>>55]
	if v := *place; v != nil && v.Block == entry && v.Int == immediate && v.Type == t && v.Aux == aux {
		return v
	}
	v := f.fn.NewValue(op, t, f.pos)
	v.Int, v.Aux, v.Block = immediate, aux, entry
	*place, f.leaves = v, append(f.leaves, v)
	return v
}
