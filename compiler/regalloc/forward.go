package regalloc

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/mach"
	"github.com/diffcc/diffcc/compiler/scratch"
)

// mirrors says which registers hold the same value as a slot.
type mirrors struct {
	known mach.RegSet
	slot  [mach.FirstVirtual]int32
}

func (m *mirrors) of(slot int32) (set mach.RegSet) {
	for r := range m.known.All {
		if m.slot[r] == slot {
			set |= r.Set()
		}
	}
	return set
}

func (m *mirrors) note(r mach.Reg, slot int32) {
	m.known |= r.Set()
	m.slot[r] = slot
}

// meet keeps what holds in other too.
func (m *mirrors) meet(other *mirrors) {
	m.known &= other.known
	for r := range m.known.All {
		if m.slot[r] != other.slot[r] {
			m.known &^= r.Set()
		}
	}
}

// forwardSpills deletes the stores of what a slot holds already, and reloads
// from a register where one still has the value. Stores were placed for each
// web by itself, and before it was known which registers stay untouched.
func (a *Allocator) forwardSpills() {
	a.exitMirrors = scratch.Resized(a.exitMirrors, len(a.f.Blocks))
	for _, b := range a.f.Blocks {
		state := &a.exitMirrors[b.Index]
		if state.known = 0; b.Index > 0 && !closesCycle(b) &&
			!slices.ContainsFunc(b.Preds, func(pred *mach.Block) bool { return a.exitMirrors[pred.Index].known == 0 }) {
			*state = a.exitMirrors[b.Preds[0].Index]
			for _, pred := range b.Preds[1:] {
				state.meet(&a.exitMirrors[pred.Index])
			}
		}
		for i := range b.Insts {
			a.forward(&b.Insts[i], state)
		}
	}
}

func (a *Allocator) forward(in *mach.Inst, state *mirrors) {
	switch {
	case in.Op == mach.Spill:
		if holders := state.of(in.Ref); holders.Has(in.Src[0]) {
			*in = mach.Inst{}
		} else {
			state.known &^= holders
			state.note(in.Src[0], in.Ref)
		}
	case in.Op == mach.Reload:
		holders := state.of(in.Ref)
		if state.note(in.Dst, in.Ref); holders != 0 {
			*in = mach.Inst{Op: mach.Copy, Size: in.Size, Dst: in.Dst, Src: [4]mach.Reg{narrow(holders, in.Dst.Set()).First()}}
		}
	case in.Op == mach.Copy && state.known.Has(in.Src[0]):
		state.note(in.Dst, state.slot[in.Src[0]])
	default:
		state.known &^= a.machine.Writes(in)
	}
}
