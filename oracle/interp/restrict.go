package interp

import (
	"math/bits"

	"github.com/diffcc/diffcc/compiler/ir"
)

// restrictions is what one call has done through its roots: its pointer
// parameters, some of them restrict, and the static objects that it names.
type restrictions struct {
	objects    []uint64 // the address of each root's object
	restricted uint64   // sets of roots
	sharing    uint64   // those whose object another root has too
	uses       map[uint64]rootUse
}

// A rootUse says how the scalar at one address was accessed.
type rootUse struct {
	roots   uint64
	written bool
}

// maxRootUses bounds the addresses that one call remembers.
const maxRootUses = 1 << 20

func (r *restrictions) reset() { *r = restrictions{objects: r.objects[:0]} }

func (m *machine) addRoot(pointer uint64, route *ir.Route) {
	r, address := &m.frame.restrictions, uint64(0)
	if region := m.regionOf(pointer); region != nil {
		address = region.object.address
	}
	for other, known := range r.objects {
		if known == address {
			r.sharing |= 1<<other | 1<<route.Root
		}
	}
	r.objects = append(r.objects, address)
	r.restricted |= flag(route.Restrict) << route.Root
}

func (m *machine) accessThrough(pointer uint64, route *ir.Route) {
	r := &m.frame.restrictions
	if r.sharing>>route.Root&1 == 0 || len(r.uses) == maxRootUses {
		return
	}
	if r.uses == nil {
		r.uses = map[uint64]rootUse{}
	}
	address := r.objects[route.Root] + uint64(offsetOf(pointer))
	use := r.uses[address]
	use = rootUse{use.roots | 1<<route.Root, use.written || route.Write}
	if use.written && use.roots&r.restricted != 0 && bits.OnesCount64(use.roots) > 1 {
		m.undefined(m.resolve(pointer).name + " is modified, and is accessed both through a restrict pointer and apart from it")
	}
	r.uses[address] = use
}
