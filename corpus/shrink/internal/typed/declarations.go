package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

func (e *Editor) listDeclaration(s *syntax.Declaration) {
	if len(s.Declarators) == 0 {
		e.offerRemoval(s, 0.1)
	}
}

func (e *Editor) listDeclarator(declarator *syntax.Declarator) {
	if declarator.Width != nil {
		e.offer(change{
			kind:   "drop width",
			at:     declarator.Width,
			gain:   2,
			odds:   0.6,
			action: func(d *draft) { twin(d, declarator).Width = nil },
		})
	}
	if declarator.AsmLabel != nil {
		e.offer(change{
			kind:   "drop label",
			at:     declarator.AsmLabel,
			gain:   3,
			odds:   0.9,
			action: func(d *draft) { twin(d, declarator).AsmLabel = nil },
		})
	}
	if declarator.Init != nil {
		e.offer(change{
			kind: "drop initialiser",
			at:   declarator.Init,
			gain: e.weight(declarator.Init) + 1,
			odds: 0.5,
			action: func(d *draft) {
				twin(d, declarator).Init = nil
			},
		})
	}
	if _, isParam := e.parent(declarator).(*syntax.Param); isParam && declarator.Name != "" &&
		!e.isDefinitionParam(declarator) {
		e.offer(change{
			kind:   "drop name",
			at:     declarator,
			claims: only(e.Program, declarator),
			gain:   0.7,
			odds:   0.999,
			action: func(d *draft) {
				twin(d, declarator).Name = ""
			},
		})
		return
	}
	if declarator.Field != nil {
		e.listIndirection(declarator, []*syntax.Declarator{declarator}, e.members[declarator.Field])
	}
	symbol := declarator.Symbol
	if symbol == nil {
		return
	}
	facts := e.facts(symbol)
	if len(facts.declarators) > 1 {
		e.listRedeclaration(declarator)
	}
	if declarator != facts.declarators[len(facts.declarators)-1] {
		return
	}
	switch symbol.Kind {
	case syntax.TypedefSymbol:
		e.listTypedef(declarator)
	case syntax.ObjectSymbol:
		e.listVariable(declarator)
		e.listUnreadItems(declarator)
		e.listIndirection(declarator, facts.declarators, facts.uses)
	}
}

func (e *Editor) isDefinitionParam(declarator *syntax.Declarator) bool {
	function := e.at(declarator).function
	return function != nil && e.parent(e.parent(declarator)) == function.Declarator.Derivs[0]
}

// listRedeclaration offers to drop one of several declarations, or to move the definition to its place.
func (e *Editor) listRedeclaration(declarator *syntax.Declarator) {
	s, ok := e.parent(declarator).(*syntax.Declaration)
	if !ok || len(s.Declarators) > 1 {
		if ok {
			e.offerRemoval(declarator, 0.5)
		}
		return
	}
	facts, definition := e.facts(declarator.Symbol), declarator.Symbol.Def
	if definition == nil || len(facts.uses) == 0 || e.index[facts.uses[0]] > e.index[definition] {
		e.offerRemoval(s, 0.99)
		return
	}
	user := e.at(facts.uses[0]).function
	if user == nil || user == definition {
		return
	}
	e.offer(change{kind: "move definition", at: s, gain: e.weight(s), odds: 0.8, action: func(d *draft) {
		d.remove(s)
		d.remove(definition)
		moved := *twin(d, definition)
		d.insertBefore(user, &moved)
	}})
}

// siblings returns specs, and those that must agree with them: in the other declarations of the same thing.
func (e *Editor) siblings(specs *syntax.Specifiers) []*syntax.Specifiers {
	var declarators []*syntax.Declarator
	switch parent := e.parent(specs).(type) {
	case *syntax.FuncDef:
		declarators = e.facts(parent.Declarator.Symbol).declarators
	case *syntax.Declaration:
		if len(parent.Declarators) == 1 && parent.Declarators[0].Symbol != nil {
			declarators = e.facts(parent.Declarators[0].Symbol).declarators
		}
	case *syntax.Param:
		for _, param := range e.sameParams(parent) {
			declarators = append(declarators, param.Declarator)
		}
	}
	if len(declarators) == 0 {
		return []*syntax.Specifiers{specs}
	}
	var all []*syntax.Specifiers
	for _, declarator := range declarators {
		all = append(all, e.specifiersOf(declarator))
	}
	return all
}

// isLibrary reports whether n is part of the declaration of something that the program does not define.
func (e *Editor) isLibrary(n syntax.Node) bool {
	s, ok := enclosing[*syntax.Declaration](e.Program, n)
	if !ok || len(s.Declarators) == 0 || !e.observed {
		return false
	}
	symbol := s.Declarators[0].Symbol
	return symbol != nil && symbol.Linkage == syntax.ExternalLinkage && !symbol.Defined
}

func (e *Editor) listSpecifiers(specs *syntax.Specifiers) {
	all := e.siblings(specs)
	offer := func(kind string, variant uint64, gain, odds float64, edit func(*syntax.Specifiers)) {
		all := all
		e.offer(change{
			kind:    kind,
			at:      e.parent(specs),
			variant: variant,
			claims:  only(e.Program, all...),
			gain:    gain,
			odds:    odds,
			action: func(d *draft) {
				for _, specs := range all {
					edit(twin(d, specs))
				}
			},
		})
	}
	if specs.Storage > syntax.Typedef || specs.Inline || specs.Noreturn || specs.ThreadLocal || specs.Constexpr {
		offer("drop storage", 0, 1, 0.95, func(s *syntax.Specifiers) {
			s.Storage, s.Inline, s.Noreturn, s.ThreadLocal, s.Constexpr = syntax.NoStorage, false, false, false, false
		})
	}
	if specs.Storage == syntax.Static && (specs.Inline || specs.ThreadLocal) {
		offer("keep static", 0, 0.7, 0.3, func(s *syntax.Specifiers) { s.Inline, s.ThreadLocal = false, false })
	}
	if e.isLibrary(specs) || specs != all[0] {
		return
	}
	if function, ok := e.parent(specs).(*syntax.FuncDef); ok {
		all = nil
		for _, declarator := range e.familyOf(function.Declarator.Symbol).declarators {
			all = append(all, e.specifiersOf(declarator))
		}
	}
	for _, qualifier := range []types.Qualifiers{types.Const, types.Volatile, types.Atomic} {
		if specs.Qual&qualifier != 0 {
			offer("unqualify", uint64(qualifier), 0.7, 0.7, func(s *syntax.Specifiers) { s.Qual &^= qualifier })
		}
	}
	for rank, kind := range e.simplerKinds(specs.Type) {
		offer("retype", uint64(kind), 0.7, 0.4/float64(rank+1), func(s *syntax.Specifiers) { s.Type = &syntax.BasicType{Kind: kind} })
	}
}

// simplerKinds returns the basic types that could stand for a specifier, the likeliest first.
func (e *Editor) simplerKinds(spec syntax.TypeSpec) []types.Kind {
	var t *types.Type
	var kinds []types.Kind
	switch spec := spec.(type) {
	case *syntax.BasicType:
		if spec.Width != nil {
			return []types.Kind{types.Int, types.UInt, types.Long, types.ULong}
		}
		t = types.Basic(spec.Kind)
		if spec.Complex || spec.Signed && spec.Kind != types.SChar {
			kinds = append(kinds, spec.Kind)
		}
	case *syntax.TypedefName:
		t = spec.Symbol.Type
		if t.IsArithmetic() && !t.IsBitPrecise() {
			kinds = append(kinds, t.Kind)
		}
	case *syntax.EnumType:
		return []types.Kind{types.Int, types.UInt}
	case *syntax.Typeof:
		if spec.X != nil && isArithmetic(spec.X) && !spec.X.Info().Type.IsBitPrecise() {
			return []types.Kind{spec.X.Info().Type.Kind}
		}
		if spec.Of != nil && spec.Of.Type.IsArithmetic() && !spec.Of.Type.IsBitPrecise() {
			return []types.Kind{spec.Of.Type.Kind}
		}
	case *syntax.AutoType:
		return []types.Kind{types.Int, types.Long, types.Double}
	}
	if t == nil || !t.IsArithmetic() {
		if _, isBasic := spec.(*syntax.BasicType); !isBasic && !e.options.RunTime {
			return []types.Kind{types.Int}
		}
		return nil
	}
	kinds = append(kinds, map[types.Kind][]types.Kind{
		types.SChar: {types.Char}, types.UChar: {types.Char}, types.UShort: {types.Short}, types.ULong: {types.Long, types.UInt},
		types.LongLong: {types.Long}, types.ULongLong: {types.ULong, types.Long, types.UInt}, types.LongDouble: {types.Double},
		types.Int128: {types.Long}, types.UInt128: {types.Int128, types.ULong}, types.Float16: {types.Float},
	}[t.Kind]...)
	if t.Kind != types.Int {
		kinds = append(kinds, types.Int)
	}
	return kinds
}

// listTypedef offers to spell out a typedef wherever it is used.
func (e *Editor) listTypedef(declarator *syntax.Declarator) {
	uses, specs := e.facts(declarator.Symbol).typeUses, e.specifiersOf(declarator)
	if len(uses) == 0 {
		return
	}
	claims := append(only(e.Program, uses...), only(e.Program, declarator)...)
	e.offer(change{kind: "inline typedef", at: declarator, claims: claims, gain: 4, odds: 0.99, action: func(d *draft) {
		d.release(declarator.Symbol)
		spelling := d.nameOfType(twin(d, specs).Type)
		for _, use := range uses {
			holder := e.parent(use).(*syntax.Specifiers)
			edited := twin(d, holder)
			edited.Type, edited.Qual = syntax.Clone(spelling), edited.Qual|specs.Qual
			for _, attribute := range slices.Concat(specs.Attributes, declarator.Attributes) {
				edited.Attributes = append(edited.Attributes, syntax.Clone(attribute))
			}
			d.appendDerivations(e.parent(holder), declarator.Derivs)
		}
	}})
}

// nameOfType returns a specifier that refers to the type which spec may define, giving that a tag if need be.
func (d *draft) nameOfType(spec syntax.TypeSpec) syntax.TypeSpec {
	switch spec := spec.(type) {
	case *syntax.RecordType:
		if spec.Tag == "" {
			spec.Tag = d.freshName()
		}
		return &syntax.RecordType{Anchor: spec.Anchor, Union: spec.Union, Tag: spec.Tag}
	case *syntax.EnumType:
		if spec.Tag == "" {
			spec.Tag = d.freshName()
		}
		return &syntax.EnumType{Anchor: spec.Anchor, Tag: spec.Tag}
	}
	return spec
}

// appendDerivations adds to each type that holder declares the derivations that its specifiers stood for.
func (d *draft) appendDerivations(holder syntax.Node, derivations []syntax.Derivation) {
	extend := func(list *[]syntax.Derivation) {
		for _, derivation := range derivations {
			*list = append(*list, syntax.Clone(derivation))
		}
	}
	if typeName, ok := holder.(*syntax.TypeName); ok {
		extend(&twin(d, typeName).Derivs)
	}
	syntax.EachChild(holder, func(child syntax.Node) {
		if declarator, ok := child.(*syntax.Declarator); ok {
			extend(&twin(d, declarator).Derivs)
		}
	})
}

func (e *Editor) listEnum(enum *syntax.EnumType) {
	if enum.Base != nil {
		e.offer(change{kind: "drop base", at: enum.Base, gain: 2, odds: 0.6, action: func(d *draft) { twin(d, enum).Base = nil }})
	}
	for _, enumerator := range enum.Enumerators {
		if enumerator.Symbol != nil && len(e.facts(enumerator.Symbol).uses) == 0 && len(enum.Enumerators) > 1 {
			e.offerRemoval(enumerator, 0.99)
		}
		if enumerator.Value != nil {
			e.offer(change{
				kind: "drop value",
				at:   enumerator.Value,
				gain: e.weight(enumerator.Value),
				odds: 0.4,
				action: func(d *draft) {
					twin(d, enumerator).Value = nil
				},
			})
		}
	}
	if len(enum.Enumerators) > 0 && enum.Tag != "" {
		e.listTag(enum, func(n syntax.Node) bool {
			other, ok := n.(*syntax.EnumType)
			return ok && other.Tag == enum.Tag
		})
	}
}

// listTag offers to drop a tag that nothing uses, or to move its definition to its only use.
func (e *Editor) listTag(definition syntax.TypeSpec, same func(syntax.Node) bool) {
	if e.size() > small {
		return
	}
	uses := slices.DeleteFunc(slices.Clone(e.nodes), func(n node) bool { return n.Node == definition || !same(n.Node) })
	holder, alone := e.parent(e.parent(definition)).(*syntax.Declaration)
	switch {
	case len(uses) == 0:
		e.offer(change{kind: "drop tag", at: definition, claims: only(e.Program, definition), odds: 0.95, action: func(d *draft) {
			switch edited := twin(d, definition).(type) {
			case *syntax.RecordType:
				edited.Tag = ""
			case *syntax.EnumType:
				edited.Tag = ""
			}
		}})
	case alone && len(holder.Declarators) == 0:
		first := e.parent(uses[0].Node).(*syntax.Specifiers)
		isInside := slices.ContainsFunc(e.subtree(definition), func(n node) bool { return n.Node == first })
		if _, isDeclaration := e.parent(first).(*syntax.Declaration); !isDeclaration || isInside {
			return
		}
		e.offer(change{
			kind:   "move type",
			at:     holder,
			claims: append(e.all(holder), e.all(first)...),
			gain:   2,
			odds:   0.8,
			action: func(d *draft) {
				twin(d, first).Type = twin(d, definition)
				d.remove(holder)
			},
		})
	}
}
