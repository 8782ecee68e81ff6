package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
)

// listStatement offers the edits of s, and reports whether s is sure to go.
func (e *Editor) listStatement(s syntax.Stmt) bool {
	if _, isBody := e.parent(s).(*syntax.FuncDef); isBody {
		return false
	}
	if _, isValue := e.parent(s).(*syntax.StmtExpr); isValue {
		return false
	}
	if e.options.RunTime && e.isFinalReturn(s) {
		return false
	}
	drop := e.dropping(s)
	e.offer(drop)
	if drop.chance >= Sure {
		return true
	}
	e.listLongLoop(s)
	switch s := s.(type) {
	case *syntax.Block:
		e.offer(change{
			kind:   "merge block",
			at:     s,
			claims: only(e.Program, s),
			gain:   1,
			odds:   0.9,
			action: func(d *draft) { twin(d, s).At = 0 },
		})
	case *syntax.If:
		e.listIf(s)
	case *syntax.Switch:
		e.offerUnwrap("unwrap", s, 0.6, s.Tag, s.Body)
	case *syntax.While:
		e.offerUnwrap("unwrap", s, 0.5, s.Cond, s.Body)
		e.listShorterLoops(s.Cond, s)
	case *syntax.DoWhile:
		e.offerUnwrap("unwrap", s, 0.6, nil, s.Body)
	case *syntax.For:
		e.listFor(s)
	case *syntax.Case:
		e.offerUnwrap("unwrap", s, 0.6, nil, s.Body)
	case *syntax.Labeled:
		e.offerUnwrap("unwrap", s, 0.6, nil, s.Body)
	case *syntax.ExprStmt:
		e.listPrint(s)
	case *syntax.ComputedGoto:
		e.listDirectGotos(s)
	}
	return false
}

// isFinalReturn reports whether s ends its function by returning a value.
func (p *Program) isFinalReturn(s syntax.Stmt) bool {
	exit, ok := s.(*syntax.Return)
	if !ok || exit.X == nil {
		return false
	}
	items := p.at(s).function.Body.Items
	return items[len(items)-1] == s
}

// dropping describes the deletion of s, whose chance depends on what the run showed.
func (e *Editor) dropping(s syntax.Stmt) change {
	c := change{kind: "drop", at: s, gain: e.weight(s), odds: 0.99, action: func(d *draft) { d.remove(s) }}
	_, isDeclaration := s.(syntax.Decl)
	c.chance = e.ifHarmless(e.neverRan(s) && !isDeclaration)
	if c.chance != 0 {
		return c
	}
	entry := e.at(s).visits
	switch s := s.(type) {
	case *syntax.Return:
		c.odds = 0.2
		if e.at(s).function == e.main || s.X == nil || !e.options.RunTime {
			c.odds = 0.9
		}
		return c
	case *syntax.ExprStmt:
		exit := e.at(s.X).visits
		if exit.count < entry.count && e.at(s).function != e.main {
			return c // the program ends in it, and without it would run on into code that never ran
		}
		if e.wrongLine.End > 0 && exit.last.printed > entry.last.printed && exit.last.printed <= int64(e.wrongLine.Start) {
			c.chance = Sure // it prints only what comes before the wrong line
		} else if e.options.RunTime && e.isDead(s.X) {
			c.kind, c.chance = "drop dead", 0.99
		}
	}
	if e.wrongLine.End > 0 && entry.count > 0 && entry.first.printed >= int64(e.wrongLine.End) && !isDeclaration {
		c.chance = Sure
	}
	return c
}

// isDead reports whether x does nothing but compute, and perhaps store into a variable that is never read.
func (e *Editor) isDead(x syntax.Expr) bool {
	store, ok := x.(*syntax.Assign)
	if !ok || e.at(store.X).effects || e.at(store.Y).effects {
		return !e.at(x).effects
	}
	for _, part := range e.subtree(store.X) {
		if target, ok := part.Node.(*syntax.Ident); ok {
			return target.Symbol != nil && e.facts(target.Symbol).reads == 0
		}
	}
	return false
}

// DeadStores returns the editor that drops the stores which nothing reads, or which a later statement overwrites.
func (p *Program) DeadStores() *Editor {
	e := &Editor{Program: p}
	p.weighAll(false)
	targetOf := func(s syntax.Stmt) string {
		if statement, ok := s.(*syntax.ExprStmt); ok {
			if store, ok := statement.X.(*syntax.Assign); ok {
				return string(syntax.Print(store.X))
			}
		}
		return ""
	}
	for i := range p.nodes {
		block, ok := p.nodes[i].Node.(*syntax.Block)
		if !ok || p.size() > small {
			continue
		}
		for at, s := range block.Items {
			target := targetOf(s)
			overwrites := func(later syntax.Stmt) bool { return targetOf(later) == target }
			if target != "" && (e.isDead(s.(*syntax.ExprStmt).X) || slices.ContainsFunc(block.Items[at+1:], overwrites)) {
				e.offerRemoval(s, 0.5)
			}
		}
	}
	return e
}

// offerUnwrap offers to put body in the place of s, after the effects of its condition.
func (e *Editor) offerUnwrap(kind string, s syntax.Stmt, odds float64, condition syntax.Expr, body syntax.Stmt) {
	gain := e.weight(s) - e.weight(body)
	e.offer(change{kind: kind, at: s, claims: e.all(s, body), gain: gain, odds: odds, action: func(d *draft) {
		d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return d.stmt(body) })
	}})
	if condition != nil && e.at(condition).effects {
		e.offer(change{
			kind: kind, variant: 1, at: s, claims: e.all(s, condition, body), gain: gain - e.weight(condition), odds: odds,
			action: func(d *draft) {
				d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return sequence(d.effectsOf(condition), d.stmt(body)) })
			},
		})
	}
}

func (e *Editor) listIf(s *syntax.If) {
	odds := func(branch syntax.Stmt) float64 {
		if e.observed && e.at(branch).visits.count == e.at(s).visits.count {
			return 0.95
		}
		return 0.4
	}
	e.offerUnwrap("keep then", s, odds(s.Then), s.Cond, s.Then)
	if s.Else != nil {
		e.offerUnwrap("keep else", s, odds(s.Else), s.Cond, s.Else)
	}
	if s.Else != nil && isEmpty(s.Then) {
		e.offer(change{
			kind:   "negate",
			at:     s,
			claims: only[syntax.Node](e.Program, s, s.Cond, s.Then),
			gain:   1,
			odds:   0.9,
			action: func(d *draft) {
				d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt {
					return &syntax.If{Anchor: s.Anchor, Cond: opposite(d.expr(s.Cond)), Then: sequence(d.stmt(s.Else))}
				})
			},
		})
	}
}

// opposite returns the negation of a condition, NaNs aside. It may change x.
func opposite(x syntax.Expr) syntax.Expr {
	test, ok := x.(*syntax.Binary)
	if !ok || !test.Op.IsComparison() {
		return unary(syntax.Not, x)
	}
	test.Op = map[syntax.Op]syntax.Op{
		syntax.Less: syntax.GreaterEqual, syntax.GreaterEqual: syntax.Less, syntax.Greater: syntax.LessEqual,
		syntax.LessEqual: syntax.Greater, syntax.Equal: syntax.NotEqual, syntax.NotEqual: syntax.Equal,
	}[test.Op]
	return test
}

func (e *Editor) listFor(s *syntax.For) {
	claims, gain := e.all(s, s.Body), e.weight(s)-e.weight(s.Body)
	if s.Init != nil {
		claims, gain = e.all(s, s.Init, s.Body), gain-e.weight(s.Init)
		e.offer(change{
			kind:   "keep start",
			at:     s,
			claims: e.all(s, s.Init),
			gain:   e.weight(s) - e.weight(s.Init),
			odds:   0.5,
			action: func(d *draft) {
				d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return d.stmt(s.Init) })
			},
		})
	}
	once := func(d *draft) {
		d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt {
			// The braces keep a counter's declaration apart from others of the same name.
			block := sequence(d.stmt(s.Init), d.stmt(s.Body)).(*syntax.Block)
			block.At = s.At
			return block
		})
	}
	e.offer(change{kind: "unwrap", at: s, claims: claims, gain: gain, odds: 0.6, action: once})

	e.listShorterLoops(s.Cond, s)
	counter, start := counterOf(s)
	if counter == nil {
		return
	}
	// Another iteration than the first may be the one that goes wrong.
	for _, use := range e.facts(counter).uses {
		if index := e.index[use]; index < e.index[s.Body] || index >= e.at(s.Body).end || len(e.values(use)) < 2 {
			continue
		}
		first, last := e.firstValue(use), e.lastValue(use)
		middle, second := first, first
		middle.Lo += uint64(int64(last.Lo-first.Lo) / 2)
		second.Lo += uint64(min(max(int64(last.Lo-first.Lo), -1), 1))
		for variant, value := range []syntax.Expr{
			e.literal(counter.Type, last, false), e.literal(counter.Type, middle, false), e.literal(counter.Type, second, false),
		} {
			e.offer(change{
				kind:    "one iteration",
				variant: uint64(variant),
				at:      s,
				claims:  e.all(s, s.Body),
				gain:    gain,
				odds:    0.3,
				action: func(d *draft) {
					d.put(start, syntax.Clone(value))
					once(d)
				},
			})
		}
		break
	}
}

// listShorterLoops offers to lower the bound of a loop that does much of the work. That saves no token
// itself, but fewer values vary afterwards, and constants can take their place.
func (e *Editor) listShorterLoops(condition syntax.Expr, loop syntax.Stmt) {
	test, ok := condition.(*syntax.Binary)
	if !ok || test.Op != syntax.Less || test.Y.Info().Constness != syntax.IntegerConstant || !e.options.RunTime ||
		e.size() < small/2 {
		return
	}
	bound := test.Y.Info().Value.Lo
	for _, divisor := range []uint64{2, 8} {
		if bound >= divisor && bound < 1<<31 && e.weight(loop) > e.size()/4 {
			gain := e.weight(loop) * float64(divisor+4) / 40
			e.offer(change{kind: "shorter loop", variant: bound / divisor, at: test.Y, gain: gain, chance: 0.5, action: func(d *draft) {
				d.put(test.Y, number(bound/divisor))
			}})
		}
	}
}

// longRun is the number of trips from which on a loop slows every try.
const longRun = 100_000

// listLongLoop offers to drop a loop that runs for long, or to stop it early, before anything else is tried.
func (e *Editor) listLongLoop(s syntax.Stmt) {
	if !isLoop(s) || !e.options.RunTime {
		return
	}
	entries, most := max(e.at(s).visits.count, 1), int64(0)
	for _, part := range e.subtree(s) {
		most = max(most, part.visits.count)
	}
	if most < longRun || most/entries < 100 {
		return
	}
	e.offer(change{kind: "drop long loop", at: s, gain: e.size(), chance: 0.3, action: func(d *draft) { d.remove(s) }})
	var test syntax.Expr
	switch s := s.(type) {
	case *syntax.For:
		test = s.Cond
	case *syntax.While:
		test = s.Cond
	}
	if test == nil {
		return
	}
	// Lowering a constant keeps the candidate smaller than its parent, which counting the trips would not.
	for _, part := range e.subtree(s)[:e.at(test).end-e.index[s]] {
		limit, ok := part.Node.(syntax.Expr)
		if !ok || limit.Info().Constness != syntax.IntegerConstant || int64(limit.Info().Value.Lo) < 100 {
			continue
		}
		for _, lower := range []uint64{1, 1 + limit.Info().Value.Lo/1000, limit.Info().Value.Lo / 16} {
			e.offer(change{
				kind:    "shorten long loop",
				variant: lower,
				at:      limit,
				gain:    e.size() / 2,
				chance:  0.4,
				action: func(d *draft) {
					d.put(limit, number(lower))
				},
			})
		}
	}
}

// counterOf returns the integer variable that a loop starts by setting, and its first value.
func counterOf(s *syntax.For) (counter *syntax.Symbol, start syntax.Expr) {
	switch init := s.Init.(type) {
	case *syntax.Declaration:
		if len(init.Declarators) > 0 {
			counter, start = init.Declarators[0].Symbol, init.Declarators[0].Init
		}
	case *syntax.ExprStmt:
		if store, ok := init.X.(*syntax.Assign); ok {
			if target, ok := store.X.(*syntax.Ident); ok {
				counter, start = target.Symbol, store.Y
			}
		}
	}
	if counter == nil || start == nil || !counter.Type.IsInteger() {
		return nil, nil
	}
	return counter, start
}
