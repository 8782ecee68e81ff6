package lower

import (
	"math/bits"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// address evaluates &e, or the pointer that an array or a function decays to.
func (f *function) address(e syntax.Expr, decays bool) *ir.Value {
	e = syntax.Selected(e)
	t := e.Info().Type
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == syntax.Deref && (!decays || t.Kind == types.Function) {
			return f.value(e.X) // &*p evaluates neither operator
		}
	case *syntax.Index:
		if !decays && e.X.Info().Type.Kind != types.Vector {
			base, index := subscript(e)
			return f.pointerSum(base, index, syntax.Add, e.At)
		}
	}
	p := f.place(e)
	if !f.Checked {
		return p.address
	}
	switch e.(type) {
	case *syntax.Member:
		p.address = f.narrow(p.address, t, true)
	case *syntax.Index, *syntax.Unary:
		if decays { // and not a lane or a part, which lies in an array of its kind
			p.address = f.narrow(p.address, t, false)
		}
	}
	if p.packed {
		p.address = f.emitAux(ir.Retype, ir.Ptr, &ir.CType{Type: t.Innermost()}, p.address)
		p.address.Int = 1
	}
	return p.address
}

// narrow confines a pointer to the part of an object, of type t, that it was taken from.
func (f *function) narrow(address *ir.Value, t *types.Type, member bool) *ir.Value {
	if t.IsCharacter() || t.IsRecord() && t.Record.Flexible {
		return address // a character pointer may roam the whole object
	}
	var size *ir.Value
	if t.Kind == types.Array && !hasLength(t) {
		size = f.integer(ir.I64, -1)
	} else {
		size = f.sizeOf(t)
	}
	narrowed := f.emit(ir.Narrow, ir.Ptr, address, size)
	if member && t.Kind == types.Array {
		narrowed.Int = 1
	}
	return narrowed
}

// index evaluates an integer as an I64.
func (f *function) index(e syntax.Expr) *ir.Value {
	return f.asIndex(f.value(e), e.Info().As)
}

func (f *function) asIndex(v *ir.Value, t *types.Type) *ir.Value {
	if isJoined(v) {
		return f.saturated(v, f.model.IsSigned(t))
	}
	return f.convert(v, t, types.Basic(types.LongLong))
}

// scale returns the size of count elements.
func (f *function) scale(count *ir.Value, element *types.Type) *ir.Value {
	if size := f.model.Sizeof(element); size == 1 && !element.HasVariableSize() {
		return count
	} else if count.Op == ir.Const && !element.HasVariableSize() {
		return f.integer(ir.I64, count.Int*size)
	}
	return f.emit(ir.Mul, ir.I64, count, f.sizeOf(element))
}

// pointerSum evaluates a pointer plus or minus an integer.
func (f *function) pointerSum(base, index syntax.Expr, op syntax.Op, pos source.Pos) *ir.Value {
	group := f.beginGroup(ir.Interleaved, pos)
	pointer := f.value(base)
	f.nextOperand(&group)
	count := f.index(index)
	f.endGroup(&group)
	f.pos = pos
	t := base.Info().Type
	if f.BoundsCheck && !f.Checked && op == syntax.Add && hasLength(t) {
		f.checkBound(ir.ULe, count, f.length(t))
	}
	return f.advance(pointer, t.Decay().Elem, op, count, index.Info().As)
}

// advance moves a pointer by an I64 count of elements, which C gave the type countType.
func (f *function) advance(pointer *ir.Value, element *types.Type, op syntax.Op, count *ir.Value, countType *types.Type) *ir.Value {
	if f.Checked {
		v := f.emitInt(ir.Index, ir.Ptr, 1, pointer, count, f.sizeOf(element))
		if op == syntax.Sub {
			v.Int = -1
		}
		if f.model.IsSigned(countType) {
			v.Flags = ir.Signed
		}
		return v
	}
	bytes := f.scale(count, element)
	if op == syntax.Sub && bytes.Op == ir.Const {
		bytes = f.integer(ir.I64, -bytes.Int)
	} else if op == syntax.Sub {
		bytes = f.emit(ir.Neg, ir.I64, bytes)
	}
	return f.emit(ir.PtrAdd, ir.Ptr, pointer, bytes)
}

// distance returns x - y in elements.
func (f *function) distance(x, y *ir.Value, element, result *types.Type) *ir.Value {
	v := f.emit(ir.PtrDiff, ir.I64, x, y)
	size := uint64(f.model.Sizeof(element))
	if element.HasVariableSize() {
		size = 0
	}
	if f.Checked {
		v.Int = int64(size)
	}
	switch {
	case size == 1:
	case bits.OnesCount64(size) == 1:
		v = f.with(ir.SShr, v, int64(bits.TrailingZeros64(size)))
	default:
		v = f.emit(ir.SDiv, ir.I64, v, f.sizeOf(element))
	}
	return f.convert(v, types.Basic(types.LongLong), result)
}
