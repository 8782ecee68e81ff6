package typed

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

const (
	// sourceCount is how many of the stores that may have fed a wrong value are followed up.
	sourceCount = 6
	// largestCopied is the number of nodes up to which it is cheap to make many candidates from copies of a program.
	largestCopied = 20_000
)

// snapshot holds the latest visit to each node, at one point of the run.
type snapshot []visit

// Leads returns the editor whose edits cut the program down to one of the first mismatches. It has the interpreter
// run the program for the values at those points.
func (v *Divergence) Leads(ctx context.Context) *Editor {
	p := v.trace.program
	taken, latest, counts := make([]snapshot, len(v.earliest)), make(snapshot, len(p.nodes)), make([]uint64, len(p.nodes))
	p.run(ctx, func(index int32, now visit) {
		latest[index] = now
		counts[index]++
		for rank, m := range v.earliest {
			if m.visit == counts[index] && syntax.Node(m.x) == p.nodes[index].Node {
				taken[rank] = slices.Clone(latest)
			}
		}
	})
	return v.leadsFrom(taken)
}

// Recording returns the recording that gives the values at the first mismatches, for RecordedLeads.
func (v *Divergence) Recording() *Recording { return v.trace.program.valuesAt(v.earliest) }

// RecordedLeads is Leads, with the values that a recording printed.
func (v *Divergence) RecordedLeads(recording *Recording, output string) *Editor {
	taken, latest := make([]snapshot, len(v.earliest)), make(snapshot, len(v.trace.program.nodes))
	recording.eachNode(output, func(index int, seen visits) { latest[index] = seen.last }, func(stop int) {
		if stop < len(taken) {
			taken[stop] = slices.Clone(latest)
		}
	})
	return v.leadsFrom(taken)
}

func (v *Divergence) leadsFrom(snapshots []snapshot) *Editor {
	e := &Editor{Program: v.trace.program, options: Options{RunTime: true}}
	e.weighAll(true)
	for rank, then := range snapshots {
		if then != nil {
			e.listLeads(v.earliest[rank], then, 0.5/float64(1+2*rank))
		}
	}
	return e
}

// sources returns the latest assignments that stored a value which x, or a part of it, had. A store that goes wrong
// in memory shows in a trace only when something reads it.
func (p *Program) sources(x syntax.Expr, then snapshot) []*syntax.Assign {
	read := map[softfloat.Bits]bool{}
	for _, part := range p.subtree(x) {
		if operand, ok := part.Node.(syntax.Expr); ok && isArithmetic(operand) && !operand.Info().IsConstant() {
			read[then[p.index[operand]].value] = true
		}
	}
	var stores []*syntax.Assign
	for i := range p.nodes {
		store, ok := p.nodes[i].Node.(*syntax.Assign)
		computes := ok && isArithmetic(store) && (store.Op != syntax.NoOp || !store.Y.Info().IsConstant())
		if computes && then[i].time > 0 && read[then[i].value] {
			stores = append(stores, store)
		}
	}
	slices.SortFunc(stores, func(a, b *syntax.Assign) int { return cmp.Compare(then[p.index[b]].time, then[p.index[a]].time) })
	return stores[:min(len(stores), sourceCount)]
}

// listLeads offers the wrong expression, its parts and its sources by themselves, then excerpts of the code around and
// before it and, should the fault need still more, the program up to that point with only this value as its output.
func (e *Editor) listLeads(s mismatch, then snapshot, chance float64) {
	at := func(x syntax.Expr) softfloat.Bits { return then[e.index[x]].value }
	offer := func(c change, variant uint64, chance float64) {
		c.variant, c.chance, c.gain = variant+uint64(s.line)<<16, chance, max(c.gain, e.size()/4)
		e.offer(c)
	}
	for rank, c := range e.excerpts(s, then) {
		offer(c, uint64(rank), chance*c.odds)
	}
	if isKind(s.x, types.Vector) || isKind(s.x, types.Complex) {
		e.offerShow(s, then, chance, offer)
	}
	if !isArithmetic(s.x) {
		return
	}
	// Each of the following candidates starts as a copy of the whole program, which an excerpt does not.
	var parts func(x syntax.Expr, chance float64)
	parts = func(x syntax.Expr, chance float64) {
		if isOperator(x) && !x.Info().IsConstant() {
			offer(e.isolation(x, at, false, nil), 0, chance)
			eachOperand(x, func(operand syntax.Expr) { parts(operand, chance*0.8) })
		}
	}
	if e.size() <= largestCopied {
		parts(s.x, chance)
		for _, store := range e.sources(s.x, then) {
			offer(e.storeIsolation(store, at), 0, chance*0.7)
		}
	}
	if as := s.x.Info().As; as != nil && as.IsArithmetic() && as.Kind != s.x.Info().Type.Kind {
		offer(e.isolation(s.x, at, false, as), 1, chance)
	}
	if s.x.Info().Type.IsInteger() && s.x.Info().Type.Kind < e.word().Kind {
		offer(e.isolation(s.x, at, false, e.word()), 2, chance/2)
	}
	offer(e.isolation(s.x, at, true, nil), 3, chance/2)
	e.offerShow(s, then, chance, offer)
}

func (e *Editor) offerShow(s mismatch, then snapshot, chance float64, offer func(change, uint64, float64)) {
	for variant, cut := range []bool{true, false} {
		show := change{kind: "show", at: s.x, claims: e.all(e.file), action: func(d *draft) { d.show(s, then, cut) }}
		offer(show, uint64(variant), chance/float64(2+variant))
	}
}

// show makes the wrong value the only output and, if cut, drops the statements that first ran after it.
func (d *draft) show(s mismatch, then snapshot, cut bool) {
	for _, output := range d.prints {
		d.replaceStatement(output, func(syntax.Stmt) syntax.Stmt {
			var effects []syntax.Stmt
			for _, argument := range output.X.(*syntax.Call).Args {
				if d.index[argument] <= d.index[s.x] && d.index[s.x] < d.at(argument).end || d.at(argument).effects {
					effects = append(effects, &syntax.ExprStmt{X: d.expr(argument)})
				}
			}
			return sequence(effects...)
		})
	}
	for i := range d.nodes {
		switch statement := d.nodes[i].Node.(type) {
		case *syntax.ExprStmt, *syntax.If, *syntax.For, *syntax.While, *syntax.DoWhile, *syntax.Switch:
			// A recording does not note the first clause of a loop, which runs with the loop.
			if cut && d.nodes[i].visits.count > 0 && then[i].time == 0 && !d.isFirstClause(statement) {
				d.remove(statement)
			}
		}
	}
	t, helper := s.x.Info().Type.Unqualified(), d.freshName()
	if isArithmetic(s.x) {
		t = d.plainType(s.x)
	}
	var body []syntax.Stmt
	for _, part := range partsOf(t, "value") {
		body = append(body, d.printValue(cmp.Or(t.Lane, t), part))
	}
	printer := define(helper, types.FunctionOf(t, &types.Signature{Params: []*types.Type{t}, Prototype: true}),
		append(body, &syntax.Return{X: name("value")}))
	signatureOf(printer.Declarator).Params[0].Declarator.Name = "value"
	d.insertBefore(s.x, printer)
	d.replace(s.x, func(x syntax.Expr) syntax.Expr { return &syntax.Call{Func: name(helper), Args: []syntax.Expr{x}} })
}
