package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

// listIndirection offers to turn a pointer into its target, or an array into one of its elements.
func (e *Editor) listIndirection(declarator *syntax.Declarator, all []*syntax.Declarator, uses []syntax.Expr) {
	if len(declarator.Derivs) == 0 || len(uses) == 0 {
		return
	}
	_, isArray := declarator.Derivs[0].(*syntax.Array)
	claims, gain := slices.Concat(only(e.Program, all...), only(e.Program, uses...)), 1.0
	element := uint64(0)
	for _, use := range uses {
		if index, ok := e.parent(use).(*syntax.Index); ok && index.X == use {
			claims, gain = append(claims, e.all(index, use)...), gain+e.weight(index.Index)+1
			if values := e.values(index.Index); len(values) > 0 {
				element = values[0].Lo
			}
		}
	}
	list, _ := declarator.Init.(*syntax.InitList)
	if list != nil {
		claims, gain = append(claims, e.all(list)...), gain+e.weight(list)*(1-1/float64(len(list.Items)+1))
	}
	offer := func(variant, element uint64) {
		e.offer(change{
			kind:    "drop indirection",
			variant: variant,
			at:      declarator,
			claims:  claims,
			gain:    gain,
			odds:    0.5,
			action: func(d *draft) {
				d.dropIndirection(all, uses)
				switch {
				case list != nil && isArray && element < uint64(len(list.Items)):
					d.hoist(list, list.Items[element].Value)
				case isArray:
					twin(d, declarator).Init = nil
				case declarator.Init != nil && list == nil:
					d.replace(declarator.Init, dereference)
				}
			},
		})
	}
	offer(0, element)
	if list != nil && element != 0 {
		offer(1, 0)
	}
}

func dereference(x syntax.Expr) syntax.Expr { return unary(syntax.Deref, x) }

func (d *draft) dropIndirection(declarators []*syntax.Declarator, uses []syntax.Expr) {
	if param, ok := d.parent(declarators[0]).(*syntax.Param); ok {
		declarators = nil
		for _, same := range d.sameParams(param) {
			declarators = append(declarators, same.Declarator)
		}
		for _, argument := range d.argumentsFor(param) {
			d.replace(argument, dereference)
		}
	}
	for _, declarator := range declarators {
		if len(declarator.Derivs) > 0 {
			d.remove(declarator.Derivs[0])
		}
	}
	for _, use := range uses {
		if index, ok := d.parent(use).(*syntax.Index); ok && index.X == use {
			d.hoist(index, use)
		} else if store, ok := d.parent(use).(*syntax.Assign); ok && store.X == use {
			d.replace(store.Y, dereference)
		} else {
			d.replace(use, func(x syntax.Expr) syntax.Expr { return unary(syntax.AddressOf, x) })
		}
	}
}

// listUnreadItems offers to cut a table down to the range of elements that the run indexed.
func (e *Editor) listUnreadItems(declarator *syntax.Declarator) {
	list, ok := declarator.Init.(*syntax.InitList)
	if !ok || declarator.Type.Kind != types.Array || !e.observed {
		return
	}
	least, most := int64(len(list.Items)), int64(-1)
	var indexes []syntax.Expr
	for _, use := range e.facts(declarator.Symbol).uses {
		index, ok := e.parent(use).(*syntax.Index)
		if !ok || index.X != use {
			return
		}
		indexes = append(indexes, index.Index)
		if info, seen := index.Index.Info(), e.at(index.Index).visits; info.IsConstant() {
			least, most = min(least, int64(info.Value.Lo)), max(most, int64(info.Value.Lo))
		} else if seen.count > 0 && !e.at(index.Index).valued {
			return
		} else if seen.count > 0 {
			least, most = min(least, seen.least), max(most, seen.most)
		}
	}
	offer := func(kind string, items []*syntax.InitItem, claims []plan.Span, chance float64, action func(*draft)) {
		cut := plan.Span{Start: int(e.index[items[0]]), End: int(e.at(items[len(items)-1]).end)}
		e.offer(change{
			kind:    kind,
			variant: uint64(len(items)),
			at:      list,
			claims:  append(claims, cut),
			gain:    float64(cut.End - cut.Start),
			chance:  chance,
			action: func(d *draft) {
				for _, item := range items {
					d.remove(item)
				}
				action(d)
			},
		})
	}
	if most >= 0 && most+1 < int64(len(list.Items)) {
		offer("drop unread tail", list.Items[most+1:], nil, 0.98, func(*draft) {})
	}
	if least > 0 && least < int64(len(list.Items)) {
		offer("drop unread head", list.Items[:least], only(e.Program, indexes...), 0.85, func(d *draft) {
			for _, index := range indexes {
				d.replace(index, func(x syntax.Expr) syntax.Expr { return minus(index, x, uint64(least)) })
			}
		})
	}
}

// minus returns edited, which original has become, less n.
func minus(original, edited syntax.Expr, n uint64) syntax.Expr {
	if info := original.Info(); info.IsConstant() {
		return number(info.Value.Lo - n)
	}
	if sum, ok := original.(*syntax.Binary); ok && sum.Op == syntax.Add && sum.Y.Info().IsConstant() &&
		sum.Y.Info().Value.Lo == n {
		return edited.(*syntax.Binary).X
	}
	return &syntax.Binary{Op: syntax.Sub, X: edited, Y: number(n)}
}

// shortList is the number of initialisers up to which each is dropped by itself, although that moves the rest.
const shortList = 8

// shorterLengths returns lengths to cut a list to, at growing distances from both of its ends. So the length that
// a symptom needs is found in a few steps, wherever it lies.
func shorterLengths(length int) (lengths []int) {
	for kept := length / 2; kept > 0 && length > 2; kept /= 4 {
		lengths = append(lengths, kept)
	}
	for cut := length / 4; cut > 1; cut /= 2 {
		lengths = append(lengths, length-cut)
	}
	return lengths
}

func (e *Editor) listInitList(list *syntax.InitList) {
	if _, isLiteral := e.parent(list).(*syntax.CompoundLit); len(list.Items) == 1 && !isLiteral {
		e.offer(change{kind: "drop braces", at: list, claims: only(e.Program, list), gain: 1.5, odds: 0.5, action: func(d *draft) {
			d.hoist(list, list.Items[0].Value)
		}})
	}
	// Cutting the end leaves the other values where they are.
	for _, kept := range shorterLengths(len(list.Items)) {
		tail := list.Items[kept:]
		claim := plan.Span{Start: int(e.index[tail[0]]), End: int(e.at(list).end)}
		e.offer(change{
			kind:    "drop tail",
			variant: uint64(kept),
			at:      list,
			claims:  []plan.Span{claim},
			gain:    float64(claim.End - claim.Start),
			odds:    0.8,
			action: func(d *draft) {
				for _, item := range tail {
					d.remove(item)
				}
			},
		})
	}
	for i, item := range list.Items {
		odds := 0.4
		if len(item.Designators) > 0 || i == len(list.Items)-1 {
			odds = 0.8
		}
		if len(list.Items) > 1 && (odds > 0.4 || len(list.Items) <= shortList || !e.options.RunTime) {
			e.offer(change{
				kind:   "drop item",
				at:     item.Value,
				claims: e.all(item),
				gain:   e.weight(item),
				odds:   odds,
				action: func(d *draft) { d.remove(item) },
			})
		}
		for _, designator := range item.Designators {
			e.offerRemoval(designator, 0.4)
		}
	}
}

func (e *Editor) listRecord(record *syntax.RecordType) {
	if !record.HasBody || record.Type == nil {
		return
	}
	for _, member := range record.Members {
		s, ok := member.(*syntax.Declaration)
		if !ok {
			continue
		}
		for _, declarator := range s.Declarators {
			if declarator.Field != nil && len(e.members[declarator.Field]) == 0 && len(record.Type.Record.Fields) > 1 {
				e.offerDropMember(record.Type.Record, s, declarator)
			}
		}
		if len(record.Type.Record.Fields) == 1 && len(s.Declarators) == 1 {
			e.offerUnwrapRecord(record, s)
		}
	}
	if record.Tag != "" {
		e.listTag(record, func(n syntax.Node) bool { return namesRecord(n, record.Type.Record) })
	}
}

func namesRecord(n syntax.Node, record *types.Record) bool {
	spec, ok := n.(*syntax.RecordType)
	return ok && spec.Type != nil && spec.Type.Record == record
}

// itemsFor returns the initialisers of a member, as far as they can be told without resolving elided braces.
func (e *Editor) itemsFor(record *types.Record, field *types.Field) []*syntax.InitItem {
	named := slices.DeleteFunc(slices.Clone(record.Fields), (*types.Field).IsPadding)
	var items []*syntax.InitItem
	for _, list := range e.initLists[record] {
		position := 0
		for _, item := range list.Items {
			if len(item.Designators) > 0 {
				position = slices.IndexFunc(named, func(f *types.Field) bool { return f.Name == item.Designators[0].Name })
			}
			if position >= 0 && position < len(named) && named[position] == field {
				items = append(items, item)
			}
			position++
		}
	}
	return items
}

func (e *Editor) offerDropMember(record *types.Record, s *syntax.Declaration, declarator *syntax.Declarator) {
	var member syntax.Node = declarator
	if len(s.Declarators) == 1 {
		member = s
	}
	items := e.itemsFor(record, declarator.Field)
	claims, gain := e.all(member), e.weight(member)
	for _, item := range items {
		claims, gain = append(claims, e.all(item)...), gain+e.weight(item)
	}
	e.offer(change{kind: "drop member", at: declarator, claims: claims, gain: gain, odds: 0.998, action: func(d *draft) {
		d.remove(member)
		for _, item := range items {
			d.remove(item)
		}
	}})
}

// offerUnwrapRecord offers to put the type of a record's only member in the record's place.
func (e *Editor) offerUnwrapRecord(record *syntax.RecordType, member *syntax.Declaration) {
	if e.size() > 4*small {
		return
	}
	field := record.Type.Record.Fields[0]
	claims := append(e.all(record), only(e.Program, e.members[field]...)...)
	e.offer(change{kind: "unwrap record", at: record, claims: claims, gain: 5, odds: 0.6, action: func(d *draft) {
		for i := range e.nodes {
			if !namesRecord(e.nodes[i].Node, record.Type.Record) {
				continue
			}
			specs := e.nodes[e.nodes[i].parent].Node.(*syntax.Specifiers)
			twin(d, specs).Type = syntax.Clone(member.Specs.Type)
			d.appendDerivations(e.parent(specs), member.Declarators[0].Derivs)
		}
		for _, item := range e.itemsFor(record.Type.Record, field) {
			if len(item.Designators) > 0 {
				d.remove(item.Designators[0])
			}
		}
		for _, list := range e.initLists[record.Type.Record] {
			if len(list.Items) > 0 {
				d.hoist(list, list.Items[0].Value)
			}
		}
		for _, use := range e.members[field] {
			access := use.(*syntax.Member)
			d.replace(access, func(syntax.Expr) syntax.Expr {
				if access.Arrow {
					return dereference(d.expr(access.X))
				}
				return d.expr(access.X)
			})
		}
	}})
}
