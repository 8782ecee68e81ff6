package ssa

import "github.com/diffcc/diffcc/compiler/ir"

// An undo restores a variable's value when the walk leaves the subtree of a block.
type undo struct {
	variable *variable
	value    *ir.Value
	block    *ir.Block
}

// rename walks down the dominator tree with the current value of each variable.
func (p *promoter) rename() {
	edges := p.f.Edges()
	log := p.log[:0]
	for _, b := range p.dom.Preorder {
		for len(log) > 0 && !p.dom.Dominates(log[len(log)-1].block, b) {
			last := log[len(log)-1]
			last.variable.current, log = last.value, log[:len(log)-1]
		}
		define := func(x *variable, value *ir.Value) {
			log = append(log, undo{x, x.current, b})
			x.current = value
		}
		for _, phi := range p.phis[b.ID] {
			define(p.variableOf(phi), phi)
		}
		for _, v := range b.Values {
			// A narrow variable is extended as it is stored, which often undoes an extension
			// just made, unless its loads disagree on how.
			switch x := p.accessed(v); {
			case x == nil:
			case v.Op == ir.Load && x.mixed:
				v.Become(v.Mem.Extension(), p.valueOf(x))
			case v.Op == ir.Load:
				v.Become(ir.Move, p.valueOf(x))
			case x.mixed || x.loaded.Extension() == ir.Move:
				define(x, v.Args[1])
				v.Op = ir.Invalid
			default:
				v.Become(x.loaded.Extension(), v.Args[1])
				v.Type = ir.I32
				define(x, v)
			}
		}
		for i, succ := range b.Succs {
			for _, phi := range p.phis[succ.ID] {
				phi.Args[edges.PredIndex(b, i)] = p.valueOf(p.variableOf(phi))
			}
		}
	}
	p.log = log
	p.finish()
}

func (p *promoter) variableOf(phi *ir.Value) *variable { return &p.variables[phi.Aux.(*ir.Slot).ID] }

func (p *promoter) valueOf(x *variable) *ir.Value {
	if x.current != nil {
		return x.current
	}
	t := x.stored.Type()
	if p.undefined[t] == nil {
		p.undefined[t] = p.f.NewValue(ir.Undef, t, p.f.Pos)
	}
	return p.undefined[t]
}

// finish puts the new values into their blocks, and deletes the promoted addresses.
func (p *promoter) finish() {
	for _, b := range p.f.Blocks {
		for _, v := range b.Values {
			if p.variableAt(v) != nil {
				v.Op = ir.Invalid
			}
		}
		for _, phi := range p.phis[b.ID] {
			phi.Aux = nil
		}
		b.Prepend(p.phis[b.ID]...)
	}
	for _, undefined := range p.undefined {
		if undefined != nil {
			p.f.AddLeaves(undefined)
		}
	}
}
