package opt

import "github.com/diffcc/diffcc/compiler/ir"

// A duplicator gives edges their own copies of regions: of blocks that are
// entered through the first of them only. That leaves values with several
// definitions, which finish mends by passing them through slots and promoting those.
//
// Until then, no block may be in two regions, and no copy in any.
type duplicator struct {
	cloner
	regions []*ir.Block // by BlockID: the first block of its region
	twins   []twins
}

type twins struct{ original, copy *ir.Value }

func (c *Context) newDuplicator() *duplicator { return &duplicator{cloner: cloner{Context: c}} }

// duplicate leads the edge from pred into a copy of the region. The copy's edges
// to the first block go to the original. It returns the copy of the block wanted.
func (d *duplicator) duplicate(region []*ir.Block, pred, wanted *ir.Block) *ir.Block {
	if d.regions == nil {
		d.valueCopies, d.blockCopies = make([]*ir.Value, d.f.NumValues()), make([]*ir.Block, d.f.NumBlocks())
		d.regions = make([]*ir.Block, d.f.NumBlocks())
	}
	// The head is copied without its other entries, of which there may be many.
	head, entry := region[0], d.predIndex(region[0], pred)
	phis, preds := head.Phis(), head.Preds
	args := make([][]*ir.Value, len(phis))
	for i, phi := range phis {
		args[i], phi.Args = phi.Args, phi.Args[entry:entry+1]
	}
	head.Preds = preds[entry : entry+1]
	d.clone(region)
	headCopy := d.block(head)
	head.Preds, headCopy.Preds[0] = preds, pred
	for i, phi := range phis {
		phi.Args = args[i]
		d.forward(d.value(phi), phi.Args[entry])
	}
	d.removePred(head, pred)
	d.replaceSucc(pred, head, headCopy)

	for _, b := range region {
		d.regions[b.ID] = head
		twin := d.block(b)
		for i, succ := range b.Succs {
			if succ == head || d.block(succ) == succ {
				twin.Succs[i] = succ
				d.addPred(succ, twin, b, d.value)
			}
		}
		for _, v := range b.Values {
			if v.Type != ir.Void {
				d.twins = append(d.twins, twins{v, d.value(v)})
			}
		}
	}
	wanted = d.block(wanted)
	d.forget(region)
	return wanted
}

func (d *duplicator) regionOf(b *ir.Block) *ir.Block {
	if int(b.ID) < len(d.regions) {
		return d.regions[b.ID]
	}
	return nil
}

// finish makes each use outside a region take whichever definition ran last.
func (d *duplicator) finish() {
	if d.regions == nil {
		return
	}
	f := d.f
	f.RemoveUnreachable()
	slotOf := map[*ir.Value]*ir.Value{}
	var slots []*ir.Slot
	atEnd := func(b *ir.Block) *builder { return &builder{Context: d.Context, at: b.Terminator()} }
	var late []*ir.Value // for the ends of their blocks
	storeAtEnd := func(v, address *ir.Value) { late = append(late, atEnd(v.Block).store(v.Type.Mem(), address, v)) }
	d.rewrite(f.Blocks, func(b *builder, v *ir.Value) {
		for i, arg := range v.Args {
			if home := d.regionOf(arg.Block); home == nil || home == d.regionOf(useBlock(v, i)) {
				continue
			}
			mem := arg.Type.Mem()
			if slotOf[arg] == nil {
				slots = append(slots, f.NewSlot("", mem.Size(), mem.Size()))
				slotOf[arg] = b.slotAddress(slots[len(slots)-1])
				storeAtEnd(arg, slotOf[arg])
			}
			if v.Op == ir.Phi {
				v.Args[i] = atEnd(useBlock(v, i)).load(mem, slotOf[arg])
				late = append(late, v.Args[i])
			} else {
				v.Args[i] = b.load(mem, slotOf[arg])
			}
		}
	})
	for _, pair := range d.twins {
		if address := slotOf[pair.original]; address != nil {
			storeAtEnd(pair.copy, address)
		}
	}
	for _, v := range late {
		v.Block.InsertAtEnd(v)
	}
	d.promote(slots)
	d.mergeBlocks()
}

// duplicationCost returns about how many instructions a copy of the blocks adds.
func duplicationCost(blocks ...*ir.Block) int {
	total := 0
	for _, b := range blocks {
		for _, v := range b.Values {
			total += cost(v)
		}
		// Values without a cost of their own take time to copy all the same.
		total += len(b.Values) / 16
	}
	return total
}
