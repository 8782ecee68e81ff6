package lower

import (
	"iter"
	"math/bits"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/types"
)

func (f *function) bitField(p place) ir.BitField {
	return ir.BitField{Offset: int64(p.field.Bit), Width: int64(p.field.Width), Signed: f.model.IsSigned(p.t)}
}

// pieces yields the offsets and formats of the accesses that cover a bit-field's
// bytes and no others, which may belong to another member or to no object.
func pieces(field *types.Field) iter.Seq2[int64, ir.Mem] {
	return func(yield func(int64, ir.Mem) bool) {
		for offset := int64(0); offset < field.Bytes(); {
			mem := [...]ir.Mem{ir.MemU8, ir.MemU16, ir.MemI32, ir.MemI64}[bits.Len64(uint64(field.Bytes()-offset))-1]
			if !yield(offset, mem) {
				return
			}
			offset += mem.Size()
		}
	}
}

func (f *function) loadPiece(p place, address *ir.Value, mem ir.Mem) *ir.Value {
	v := f.emit(ir.Load, mem.Type(), address)
	v.Mem, v.Flags = mem, f.accessFlags(p)
	return v
}

func (f *function) loadBits(p place) *ir.Value {
	t := f.irType(p.t)
	if f.Checked {
		field := f.bitField(p)
		v := f.emitAux(ir.LoadBits, t, &field, p.address)
		v.Flags = f.accessFlags(p)
		if p.t.Enum != nil && !field.Signed {
			f.openIf(ir.ChoiceEnumSign, f.with(ir.Ne, f.with(ir.UShr, v, field.Width-1), 0))
		}
		return v
	}
	var v *ir.Value
	for offset, mem := range pieces(p.field) {
		piece := f.loadPiece(p, f.offset(p.address, offset), mem)
		if offset == 0 {
			v = f.resize(f.shifted(piece, -int64(p.field.Bit)), t)
		} else {
			v = f.emit(ir.Or, t, v, f.shifted(f.resize(piece, t), 8*offset-int64(p.field.Bit)))
		}
	}
	return f.cutToField(v, p)
}

func (f *function) storeBits(p place, v *ir.Value) {
	if f.Checked {
		field := f.bitField(p)
		f.emitAux(ir.StoreBits, ir.Void, &field, p.address, v).Flags = f.accessFlags(p)
		return
	}
	ones := ^uint64(0) >> (64 - p.field.Width)
	for offset, mem := range pieces(p.field) {
		t, address := mem.Type(), f.offset(p.address, offset)
		var piece *ir.Value
		var mask uint64
		if offset == 0 {
			piece, mask = f.shifted(f.resize(v, t), int64(p.field.Bit)), ones<<p.field.Bit
		} else {
			done := 8*offset - int64(p.field.Bit)
			piece, mask = f.resize(f.shifted(v, -done), t), ones>>done
		}
		if whole := ^uint64(0) >> (64 - 8*mem.Size()); mask&whole != whole {
			kept := f.with(ir.And, f.loadPiece(p, address, mem), int64(^mask))
			piece = f.emit(ir.Or, t, kept, f.with(ir.And, piece, int64(mask)))
		}
		store := f.emit(ir.Store, ir.Void, address, piece)
		store.Mem, store.Flags = mem, f.accessFlags(p)
	}
}

// cutToField returns the value that the bit-field p has when its bits are the low ones of v.
func (f *function) cutToField(v *ir.Value, p place) *ir.Value {
	unused := 8*v.Type.Mem().Size() - int64(p.field.Width)
	switch {
	case unused == 0:
		return v
	case f.model.IsSigned(p.t):
		return f.with(ir.SShr, f.with(ir.Shl, v, unused), unused)
	}
	return f.with(ir.And, v, 1<<p.field.Width-1)
}

// shifted moves v's bits left, or right for a negative count, filling with zeros.
func (f *function) shifted(v *ir.Value, left int64) *ir.Value {
	switch {
	case left > 0:
		return f.with(ir.Shl, v, left)
	case left < 0:
		return f.with(ir.UShr, v, -left)
	}
	return v
}

// resize truncates or zero-extends an integer.
func (f *function) resize(v *ir.Value, t ir.Type) *ir.Value {
	switch {
	case v.Type == t:
		return v
	case t == ir.I32:
		return f.emit(ir.Trunc, t, v)
	}
	return f.emit(ir.ZExt32, t, v)
}
