package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

// variable sorts the uses of an object.
type variable struct {
	declarator *syntax.Declarator
	uses       []syntax.Expr
	reads      []syntax.Expr    // uses as a value
	stores     []*syntax.Assign // plain assignments to the whole object
	// modified says that it is changed, or may be, in some other way.
	modified bool
}

func (e *Editor) listVariable(declarator *syntax.Declarator) {
	v := variable{declarator: declarator, uses: e.facts(declarator.Symbol).uses}
	for _, use := range v.uses {
		if store, ok := e.parent(use).(*syntax.Assign); ok && store.X == use && store.Op == syntax.NoOp {
			v.stores = append(v.stores, store)
		} else if e.isValue(use) {
			v.reads = append(v.reads, use)
		} else {
			v.modified = true
		}
	}
	if len(v.uses) == 0 {
		e.offerEffectsOnly(declarator)
		return
	}
	e.listInlining(v)
	if declarator.Type.IsArithmetic() {
		e.listAsGlobal(v)
	} else if s, ok := e.parent(declarator).(*syntax.Declaration); ok && declarator.Symbol.Local && len(s.Declarators) == 1 {
		e.listMove(s, declarator)
	}
	if e.size() <= small {
		e.listMerges(v)
	}
}

// offerEffectsOnly offers to keep just the initialiser of a variable that nothing uses.
func (e *Editor) offerEffectsOnly(declarator *syntax.Declarator) {
	s, ok := e.parent(declarator).(*syntax.Declaration)
	if !ok || !e.at(declarator).effects || declarator.Init == nil {
		return
	}
	if len(s.Declarators) > 1 {
		e.offerRemoval(declarator, 0.9)
		return
	}
	e.offerRemoval(s, 0.9)
	if _, isList := declarator.Init.(*syntax.InitList); !isList {
		e.offer(change{kind: "keep effects", at: s, claims: e.all(s, declarator.Init), gain: 3, odds: 0.95, action: func(d *draft) {
			d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return d.effectsOf(declarator.Init) })
		}})
	}
}

// dropVariable removes the declarations of a variable whose uses have all been replaced.
func (d *draft) dropVariable(declarator *syntax.Declarator) {
	d.release(declarator.Symbol)
	switch parent := d.parent(declarator).(type) {
	case *syntax.Param:
		d.dropParam(parent)
	case *syntax.Declaration:
		if d.at(declarator).effects {
			d.remove(declarator)
		}
	}
}

// dropStore removes an assignment, and keeps its value if that is used.
func (d *draft) dropStore(store *syntax.Assign) {
	if s, ok := d.parent(store).(*syntax.ExprStmt); ok {
		d.remove(s)
	} else {
		d.hoist(store, store.Y)
	}
}

// listInlining offers to put the only value that a variable is given in the place of its uses.
func (e *Editor) listInlining(v variable) {
	value := v.declarator.Init
	switch {
	case v.modified || len(v.stores) > 1 || len(v.reads) == 0:
		return
	case len(v.stores) == 1:
		value = v.stores[0].Y
	}
	if _, isList := value.(*syntax.InitList); isList || value == nil {
		return
	}
	gain := 4 - float64(len(v.reads)-1)*float64(len(e.subtree(value))-1)
	if gain < -2 {
		return
	}
	claims := append(only(e.Program, v.uses...), only(e.Program, v.declarator)...)
	offer := func(variant uint64, odds float64, convert func(syntax.Expr) syntax.Expr) {
		e.offer(change{
			kind:    "inline variable",
			variant: variant,
			at:      v.declarator,
			claims:  claims,
			gain:    gain - 2*float64(variant),
			odds:    odds,
			action: func(d *draft) {
				for _, use := range v.reads {
					d.replace(use, func(syntax.Expr) syntax.Expr { return convert(syntax.Clone(d.expr(value))) })
				}
				for _, store := range v.stores {
					d.dropStore(store)
				}
				d.dropVariable(v.declarator)
			},
		})
	}
	odds := 0.85
	if value.Info().IsConstant() && !v.declarator.Symbol.Local || v.declarator.Type.Qual&types.Volatile != 0 {
		odds = 0.4 // the compiler will see a value that was hidden from it
	}
	if t := v.declarator.Type; t.IsArithmetic() && isArithmetic(value) && t.Kind != value.Info().Type.Kind {
		offer(1, odds, func(x syntax.Expr) syntax.Expr { return cast(t.Plain(), x) })
		odds /= 2
	}
	offer(0, odds, func(x syntax.Expr) syntax.Expr { return x })
}

// listAsGlobal offers to make a variable a plain global that starts with a value it was seen to have.
// That hides the value from the compiler, and frees whatever computed it.
func (e *Editor) listAsGlobal(v variable) {
	t := v.declarator.Type.Plain()
	claims, gain := append(only(e.Program, v.uses...), e.all(v.declarator)...), e.weight(v.declarator)-2
	if param, ok := e.parent(v.declarator).(*syntax.Param); ok {
		extra, weight := e.paramClaims(param)
		claims, gain = append(claims, extra...), gain+weight-3
	}
	offer := func(variant uint64, claims []plan.Span, gain, odds float64, initial syntax.Expr, stores []*syntax.Assign) {
		e.offer(change{
			kind:    "global",
			variant: variant,
			at:      v.declarator,
			claims:  claims,
			gain:    gain,
			odds:    odds,
			action: func(d *draft) {
				variable := d.addGlobal(v.uses[0], t, syntax.Clone(initial))
				for _, use := range v.uses {
					d.put(use, name(variable))
				}
				for _, store := range stores {
					d.dropStore(store)
				}
				d.dropVariable(v.declarator)
			},
		})
	}
	first := e.firstRead(t, v.uses)
	plain := e.specifiersOf(v.declarator).Qual == 0 && e.specifiersOf(v.declarator).Storage == syntax.NoStorage
	if v.declarator.Symbol.Local || !plain || gain > 1 {
		offer(0, claims, gain, 0.7, first, nil)
	}
	if len(v.stores) > 1 {
		offer(3, slices.Concat(claims, e.all(v.stores[0])), gain+e.weight(v.stores[0]), 0.5, first, v.stores[:1])
	}
	claims = slices.Clone(claims)
	for _, store := range v.stores {
		claims, gain = append(claims, e.all(store)...), gain+e.weight(store)
	}
	if len(v.stores) > 0 {
		offer(1, claims, gain, 0.7, first, v.stores)
	}
	for _, use := range slices.Backward(v.reads) {
		if values := e.values(use); len(values) > 1 || len(values) > 0 && len(v.stores) > 1 {
			offer(2, claims, gain, 0.35, e.literal(t, values[0], false), v.stores)
			break
		}
	}
}

// listMove offers to move a local aggregate or pointer to file scope, where it needs no initialiser or volatile.
func (e *Editor) listMove(s *syntax.Declaration, declarator *syntax.Declarator) {
	offer := func(variant uint64, gain float64, keepInitialiser bool) {
		e.offer(change{kind: "move variable", variant: variant, at: s, gain: gain, odds: 0.5, action: func(d *draft) {
			moved := syntax.Clone(s)
			moved.Specs.Storage, moved.Specs.Qual = syntax.NoStorage, moved.Specs.Qual&^types.Volatile
			for _, derivation := range moved.Declarators[0].Derivs {
				if pointer, ok := derivation.(*syntax.Pointer); ok {
					pointer.Qual &^= types.Volatile
				}
			}
			if !keepInitialiser {
				moved.Declarators[0].Init = nil
			}
			d.insertBefore(s, moved)
			d.remove(s)
		}})
	}
	if declarator.Init != nil {
		offer(0, e.weight(declarator.Init), false)
	}
	if declarator.Type.Qualifiers()&types.Volatile != 0 || s.Specs.Storage != syntax.NoStorage {
		offer(1, 1, true)
	}
}

// listMerges offers to use an earlier variable of a like type in the place of this one.
func (e *Editor) listMerges(v variable) {
	const most = 3
	own, offered := v.declarator.Symbol, 0
	for _, other := range slices.Backward(e.unit.File.Symbols) {
		facts := e.facts(other)
		if other == own || other.Kind != syntax.ObjectSymbol || len(facts.declarators) == 0 || len(facts.uses) == 0 {
			continue
		}
		declarator := facts.declarators[0]
		visible := e.index[declarator] < e.index[v.uses[0]] &&
			(!other.Local || e.at(declarator).function == e.at(v.uses[0]).function)
		alike := types.CompatibleUnqualified(own.Type, other.Type) ||
			own.Type.IsInteger() && other.Type.IsInteger() && e.size() <= small/4
		if !visible || !alike {
			continue
		}
		e.offer(change{
			kind:    "merge",
			variant: uint64(e.text.site(declarator)),
			at:      v.declarator,
			gain:    e.weight(v.declarator) + 2,
			odds:    0.25,
			claims:  slices.Concat(only(e.Program, v.uses...), e.all(v.declarator), only(e.Program, declarator)),
			action: func(d *draft) {
				for _, use := range v.uses {
					d.put(use, d.refer(other))
				}
				d.dropVariable(v.declarator)
			},
		})
		offered++
		if offered == most {
			break
		}
	}
}
