package mach

import "github.com/diffcc/diffcc/compiler/scratch"

// Liveness holds the virtual registers that are live into each block. It is
// sparse: each register is traced from its uses back to its definitions, so
// the cost is that of the answer. A phi defines its register in its own block,
// and uses each argument at the end of the predecessor.
type Liveness struct {
	Lists[Reg] // by block index

	uses, defs Lists[int32] // blocks, by register
	defined    []int32      // by register: 1 + the last block seen to define it
	exposed    []int32      // by register: 1 + the last block seen to need it
	marks      []blockMarks
	stack      []int32
}

// blockMarks name the register being traced if it is defined in, or live into, a block.
type blockMarks struct{ defines, live Reg }

// In returns the registers live into b, in rising order.
func (l *Liveness) In(b *Block) []Reg { return l.Of(b.Index) }

// Compute analyses f. It gives up and returns false once the sets together
// hold more than limit registers.
func (l *Liveness) Compute(f *Func, limit int) bool {
	l.findUsesAndDefs(f)
	l.Reset()
	l.marks = scratch.Cleared(l.marks, len(f.Blocks))
	for r := FirstVirtual; int(r) < len(f.Regs); r++ {
		uses := l.uses.Of(int32(r))
		if len(uses) == 0 {
			continue
		}
		for _, b := range l.defs.Of(int32(r)) {
			l.marks[b].defines = r
		}
		stack := append(l.stack[:0], uses...)
		for _, b := range uses {
			l.marks[b].live = r
		}
		for len(stack) > 0 {
			b := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			l.Add(b, r)
			for _, pred := range f.Blocks[b].Preds {
				if mark := &l.marks[pred.Index]; mark.live != r && mark.defines != r {
					mark.live = r
					stack = append(stack, pred.Index)
				}
			}
		}
		l.stack = stack
		if l.Len() > limit {
			return false
		}
	}
	l.Seal(len(f.Blocks))
	return true
}

// findUsesAndDefs lists, for each register, the blocks that define it and
// those that use it before defining it.
func (l *Liveness) findUsesAndDefs(f *Func) {
	l.uses.Reset()
	l.defs.Reset()
	l.defined, l.exposed = scratch.Cleared(l.defined, len(f.Regs)), scratch.Cleared(l.exposed, len(f.Regs))
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			l.define(phi.Dst, b)
		}
		for i := range b.Insts {
			in := &b.Insts[i]
			for _, r := range &in.Src {
				if r.IsVirtual() {
					l.use(r, b)
				}
			}
			if in.Dst.IsVirtual() {
				l.define(in.Dst, b)
			}
		}
		phis, edge := b.OutgoingPhis()
		for _, phi := range phis {
			l.use(phi.Args[edge], b)
		}
	}
	l.uses.Seal(len(f.Regs))
	l.defs.Seal(len(f.Regs))
}

func (l *Liveness) define(r Reg, b *Block) {
	if l.defined[r] != b.Index+1 {
		l.defined[r] = b.Index + 1
		l.defs.Add(int32(r), b.Index)
	}
}

func (l *Liveness) use(r Reg, b *Block) {
	if l.defined[r] != b.Index+1 && l.exposed[r] != b.Index+1 {
		l.exposed[r] = b.Index + 1
		l.uses.Add(int32(r), b.Index)
	}
}

// PhysicalLiveness holds, by block index, the registers of allocated code that
// are live into the block.
type PhysicalLiveness struct{ in, kills []RegSet }

// Compute analyses f.
func (l *PhysicalLiveness) Compute(f *Func) {
	m := f.Machine
	l.in, l.kills = scratch.Cleared(l.in, len(f.Blocks)), scratch.Cleared(l.kills, len(f.Blocks))
	for i, b := range f.Blocks {
		for j := range b.Insts {
			l.in[i] |= m.Reads(&b.Insts[j]) &^ l.kills[i]
			l.kills[i] |= m.Writes(&b.Insts[j])
		}
	}
	for changed := true; changed; {
		changed = false
		for i := len(f.Blocks) - 1; i >= 0; i-- {
			if in := l.in[i] | l.Out(f.Blocks[i])&^l.kills[i]; in != l.in[i] {
				l.in[i], changed = in, true
			}
		}
	}
}

// Out returns the registers that are live out of b.
func (l *PhysicalLiveness) Out(b *Block) (live RegSet) {
	for _, succ := range b.Succs {
		live |= l.in[succ.Index]
	}
	return live
}
