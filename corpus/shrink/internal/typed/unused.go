package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// entity is something that a declaration provides: a symbol or a tagged type. 0 is none.
type entity int32

// entities finds them by position, which a node shares with its clones.
type entities struct {
	at    map[source.Pos]entity
	count int
	// roots are those that main does not need, and from which all other such entities can be reached.
	roots []root
	// effects holds the declarators whose initialisers do more than compute a value.
	effects map[source.Pos]bool
}

type root struct {
	entity entity
	node   syntax.Node // that declares it
}

func symbolEntity(symbol *syntax.Symbol) entity { return entity(symbol.ID) + 1 }

func newEntities(p *Program) entities {
	e := entities{at: map[source.Pos]entity{}, count: len(p.symbols) + 1, effects: map[source.Pos]bool{}}
	records, enums := map[*types.Record]entity{}, map[*types.Enum]entity{}
	var declared []root
	for i := range p.nodes {
		var symbol *syntax.Symbol
		switch n := p.nodes[i].Node.(type) {
		case *syntax.Ident:
			symbol = n.Symbol
		case *syntax.TypedefName:
			symbol = n.Symbol
		case *syntax.Enumerator:
			if n.Symbol != nil {
				e.at[n.Pos()] = symbolEntity(n.Symbol)
			}
		case *syntax.Declarator:
			if symbol = n.Symbol; symbol != nil && !symbol.Param {
				declared = append(declared, root{symbolEntity(symbol), n})
				e.effects[n.At] = p.nodes[i].effects
			}
		case *syntax.RecordType:
			if n.Type != nil {
				declared = append(declared, root{enterTag(&e, records, n.Type.Record, n), n})
			}
		case *syntax.EnumType:
			if n.Type != nil {
				declared = append(declared, root{enterTag(&e, enums, n.Type.Enum, n), n})
			}
		}
		if symbol != nil && len(p.facts(symbol).declarators)+len(p.facts(symbol).uses) > 0 {
			e.at[p.nodes[i].Pos()] = symbolEntity(symbol)
		}
	}
	// Uses follow declarations, so going backwards meets each user before what it uses.
	marker := e.newMarker(p.file, nil)
	for _, candidate := range slices.Backward(declared) {
		if !marker.marked[candidate.entity] {
			e.roots = append(e.roots, candidate)
			marker.mark(candidate.entity)
			marker.spread()
		}
	}
	return e
}

func enterTag[Tag comparable](e *entities, known map[Tag]entity, tag Tag, n syntax.Node) entity {
	if known[tag] == 0 {
		known[tag] = entity(e.count)
		e.count++
	}
	e.at[n.Pos()] = known[tag]
	return known[tag]
}

// marker finds the entities that a tree needs.
type marker struct {
	*entities
	pinned    func(entity) bool
	providers [][]syntax.Node // by entity: what must be kept, and searched for uses, if it is needed
	marked    []bool
	pending   []syntax.Node
}

// newMarker marks what main and the pinned entities need.
func (e *entities) newMarker(file *syntax.File, pinned func(entity) bool) *marker {
	if pinned == nil {
		pinned = func(entity) bool { return false }
	}
	m := &marker{entities: e, pinned: pinned, providers: make([][]syntax.Node, e.count), marked: make([]bool, e.count)}
	m.marked[0] = true // new declarations have no entity, and stay
	syntax.Inspect(file, m.enter)
	m.pending = append(m.pending, file)
	m.spread()
	return m
}

// enter records what n provides.
func (m *marker) enter(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.FuncDef:
		m.provide(n.Declarator, &n.Specs, n.Declarator, n.Body)
		for _, param := range n.OldParams {
			m.provide(n.Declarator, &param.Specs)
		}
	case *syntax.Declaration:
		for _, declarator := range n.Declarators {
			m.provide(declarator, &n.Specs, declarator)
		}
		eachTag(&n.Specs, func(tag syntax.Node, defined bool) {
			if defined {
				m.provide(tag, &n.Specs)
			}
		})
	}
	return true
}

func (m *marker) provide(declared syntax.Node, parts ...syntax.Node) {
	if e := m.at[declared.Pos()]; e != 0 {
		m.providers[e] = append(m.providers[e], parts...)
	}
}

// eachTag visits the records, enums and enumerators in some specifiers.
func eachTag(specs *syntax.Specifiers, visit func(tag syntax.Node, defined bool)) {
	syntax.Inspect(specs, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.RecordType:
			visit(n, n.HasBody)
		case *syntax.EnumType:
			visit(n, len(n.Enumerators) > 0)
		case *syntax.Enumerator:
			visit(n, true)
		}
		return true
	})
}

func (m *marker) mark(e entity) {
	if !m.marked[e] {
		m.marked[e] = true
		m.pending = append(m.pending, m.providers[e]...)
	}
}

func (m *marker) spread() {
	for len(m.pending) > 0 {
		last := len(m.pending) - 1
		n := m.pending[last]
		m.pending = m.pending[:last]
		syntax.Inspect(n, m.scan)
	}
}

// scan marks what n uses. It enters a declaration only as far as that is kept for its own sake.
func (m *marker) scan(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Ident, *syntax.TypedefName, *syntax.RecordType, *syntax.EnumType:
		m.mark(m.at[n.Pos()])
	case *syntax.FuncDef:
		m.keep(n.Declarator, n.Declarator.Name == "main", &n.Specs, n.Declarator, n.Body)
		return false
	case *syntax.Declaration:
		for _, declarator := range n.Declarators {
			m.keep(declarator, m.effects[declarator.At], &n.Specs, declarator)
		}
		eachTag(&n.Specs, func(tag syntax.Node, _ bool) { m.keep(tag, false) })
		if record, ok := n.Specs.Type.(*syntax.RecordType); ok && record.Tag == "" && len(n.Declarators) == 0 {
			m.mark(m.at[record.At]) // an anonymous member
		}
		return false
	}
	return true
}

// keep marks what a node declares if it is needed or pinned. Members and new nodes have no entity: their
// parts are searched at once.
func (m *marker) keep(declared syntax.Node, needed bool, parts ...syntax.Node) {
	if e := m.at[declared.Pos()]; e == 0 {
		m.pending = append(m.pending, parts...)
	} else if needed || m.pinned(e) {
		m.mark(e)
	}
}

// dropUnused removes the declarations that the edits have left unused.
func (d *draft) dropUnused(cascade Cascade) {
	pinned := make([]bool, d.entities.count)
	for e := range pinned {
		pinned[e] = cascade == KeepAll
	}
	for _, root := range d.entities.roots {
		pinned[root.entity] = true
	}
	for _, symbol := range d.unit.File.Symbols {
		if symbol.Def != nil && len(symbol.Def.Body.Items) > 0 && cascade == KeepFunctions {
			pinned[symbolEntity(symbol)] = true
		}
	}
	m := d.entities.newMarker(d.clone, func(e entity) bool { return pinned[e] && !d.released[e] || d.exported[e] })
	needed := func(n syntax.Node) bool { return m.marked[m.at[n.Pos()]] }
	sweeper := syntax.Rewriter{Stmt: func(s syntax.Stmt) syntax.Stmt {
		switch s := s.(type) {
		case *syntax.FuncDef:
			if !needed(s.Declarator) {
				return nil
			}
		case *syntax.Declaration:
			return sweepDeclaration(s, needed)
		}
		return s
	}}
	sweeper.All(d.clone)
}

func sweepDeclaration(s *syntax.Declaration, needed func(syntax.Node) bool) syntax.Stmt {
	forward := len(s.Declarators) == 0
	if s.Declarators = slices.DeleteFunc(s.Declarators, func(d *syntax.Declarator) bool { return !needed(d) }); len(s.Declarators) > 0 {
		return s
	}
	keep := false
	eachTag(&s.Specs, func(tag syntax.Node, defined bool) { keep = keep || (defined || forward) && needed(tag) })
	if !keep {
		return nil
	}
	s.Specs = syntax.Specifiers{Type: s.Specs.Type}
	return s
}

// listUnused offers to drop each declaration that nothing needs.
func (e *Editor) listUnused() {
	offer := func(unused entity, n syntax.Node) {
		if definition, ok := e.parent(n).(*syntax.FuncDef); ok {
			n = definition
		}
		e.offer(change{
			kind: "drop unused", at: n, gain: e.weight(n) + 2, odds: 1, chance: e.ifHarmless(true),
			action: func(d *draft) { d.released[unused] = true },
		})
	}
	for _, root := range e.entities.roots {
		if !e.exported[root.entity] {
			offer(root.entity, root.node)
		}
	}
}

// release lets a symbol's declarations go, under any cascade, once nothing uses them.
func (d *draft) release(symbol *syntax.Symbol) { d.released[symbolEntity(symbol)] = true }

// refer returns a new use of a symbol.
func (d *draft) refer(symbol *syntax.Symbol) *syntax.Ident {
	return &syntax.Ident{ExprInfo: syntax.ExprInfo{At: symbol.Pos}, Name: symbol.Name}
}
