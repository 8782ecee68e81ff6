package opt

import (
	"math/bits"
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/scratch"
)

// A valueTable is a hash set of pure values and phis, in which two are the same
// if they compute the same from the same arguments.
type valueTable struct {
	places []*ir.Value
	used   int
}

// reset empties the table, and makes room for count values.
func (t *valueTable) reset(count int) {
	t.places, t.used = scratch.Cleared(t.places, 1<<bits.Len(uint(2*count+16))), 0
}

// place returns where the value that equals v is. If that is nil, the caller fills it.
func (t *valueTable) place(v *ir.Value) **ir.Value {
	if 2*t.used >= len(t.places) {
		old := slices.Clone(t.places)
		t.reset(2 * t.used)
		for _, kept := range old {
			if kept != nil {
				*t.place(kept) = kept
			}
		}
	}
	mask := uint64(len(t.places) - 1)
	for i := hashValue(v); ; i++ {
		place := &t.places[i&mask]
		if *place == nil {
			t.used++
			return place
		}
		if equivalent(*place, v) {
			return place
		}
	}
}

func hashValue(v *ir.Value) uint64 {
	mix := func(h, n uint64) uint64 {
		high, low := bits.Mul64(h^n, 0x9e3779b97f4a7c15)
		return high ^ low
	}
	h := mix(uint64(v.Op)<<56|uint64(v.Type)<<48, uint64(v.Int))
	switch aux := v.Aux.(type) {
	case *ir.Slot:
		return mix(h, uint64(aux.ID))
	case *ir.Symbol:
		return mix(h, uint64(aux.ID))
	case *ir.LongConst:
		return mix(mix(h, aux.Lo), aux.Hi)
	}
	if v.Op.Commutes() {
		x, y := v.Args[0].ID, v.Args[1].ID
		return mix(h, uint64(min(x, y))<<32|uint64(max(x, y)))
	}
	if v.Op == ir.Phi {
		h = mix(h, uint64(v.Block.ID))
	}
	for _, arg := range v.Args {
		h = mix(h, uint64(arg.ID))
	}
	return h
}

func equivalent(v, w *ir.Value) bool {
	switch {
	case v.Op != w.Op || v.Type != w.Type || v.Int != w.Int || v.Op == ir.Phi && v.Block != w.Block:
		return false
	case v.Op == ir.Const:
		return bitsOf(v) == bitsOf(w)
	}
	return v.Aux == w.Aux && slices.Equal(v.Args, w.Args) ||
		v.Op.Commutes() && v.Args[0] == w.Args[1] && v.Args[1] == w.Args[0]
}
