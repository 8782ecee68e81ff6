package lower

import "github.com/diffcc/diffcc/compiler/types"

// memberAlign returns the greatest alignment among a record's members, whatever its own attributes add.
func (u *unit) memberAlign(record *types.Record) int64 {
	align := int64(1)
	for _, field := range record.Fields {
		align = max(align, field.Align)
		if field.BitField {
			align = max(align, u.model.Alignof(field.Type))
		}
	}
	return align
}

// hasGaps reports whether t holds, at any depth, padding, a bit-field or an array without bytes.
// A struct's zero-width bit-field does not count.
func (u *unit) hasGaps(t *types.Type) bool {
	if u.model.Sizeof(t) == 0 {
		return t.Kind == types.Array
	}
	if t = t.Innermost(); !t.IsRecord() {
		return false
	}
	var filled int64
	for _, field := range t.Record.Fields {
		switch size := u.model.Sizeof(field.Type); {
		case field.BitField && field.Width == 0 && t.Kind == types.Struct:
		case field.BitField || u.hasGaps(field.Type):
			return true
		case t.Kind == types.Union:
			filled = max(filled, size)
		default:
			filled += size
		}
	}
	return filled != t.Record.Size
}
