package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// listBodies offers, for a symptom of compiling, to empty each function and to make it external: then it is
// compiled even when its callers have gone.
func (e *Editor) listBodies() {
	var functions []*syntax.FuncDef
	for _, decl := range e.file.Decls {
		if function, ok := decl.(*syntax.FuncDef); ok && len(function.Body.Items) > 0 && !e.options.RunTime {
			functions = append(functions, function)
		}
	}
	for _, function := range functions {
		symbol := function.Declarator.Symbol
		e.offer(change{kind: "empty body", at: function.Body, gain: e.weight(function.Body), odds: 1, action: func(d *draft) {
			twin(d, function.Body).Items = nil
			d.release(symbol)
		}})
		if len(functions) > fewFunctions || symbol.Linkage == syntax.ExternalLinkage && !symbol.Inline {
			continue
		}
		gain := e.size() / float64(2*len(functions))
		e.offer(change{
			kind:   "export",
			at:     function,
			claims: only(e.Program, &function.Specs),
			gain:   gain,
			chance: 0.9,
			action: func(d *draft) {
				for _, declarator := range e.facts(symbol).declarators {
					specs := twin(d, e.specifiersOf(declarator))
					*specs = syntax.Specifiers{Qual: specs.Qual, Type: specs.Type}
					twin(d, declarator).Attributes = nil
				}
			},
		})
	}
}

func (e *Editor) listFunction(function *syntax.FuncDef) {
	signature, symbol := signatureOf(function.Declarator), function.Declarator.Symbol
	if signature.OldStyle && len(signature.Params) > 0 {
		e.offerPrototype(function)
		return
	}
	unused := slices.DeleteFunc(slices.Clone(signature.Params), func(param *syntax.Param) bool {
		return param.Declarator.Symbol != nil && len(e.facts(param.Declarator.Symbol).uses) > 0
	})
	if function == e.main {
		if len(unused) > 0 && len(unused) == len(signature.Params) {
			e.offer(change{
				kind:   "drop parameters",
				at:     signature,
				gain:   e.weight(signature),
				odds:   0.99,
				action: func(d *draft) { twin(d, signature).Params = nil },
			})
		}
		return
	}
	for _, param := range unused {
		claims, gain := e.paramClaims(param)
		e.offer(change{
			kind:   "drop parameter",
			at:     param,
			claims: claims,
			gain:   gain,
			odds:   0.98,
			action: func(d *draft) { d.dropParam(param) },
		})
	}
	if signature.Variadic {
		e.offer(change{
			kind:   "drop ellipsis",
			at:     signature,
			claims: only(e.Program, signature),
			gain:   1,
			odds:   0.3,
			action: func(d *draft) {
				d.dropEllipsis(e.familyOf(symbol), len(signature.Params))
			},
		})
	}
	if symbol.Type.Elem.Kind != types.Void &&
		!slices.ContainsFunc(e.familyOf(symbol).calls, func(call *syntax.Call) bool { return !e.isDiscarded(call) }) {
		e.offerVoid(function)
	}
}

// offerPrototype offers to rewrite an old-style definition.
func (e *Editor) offerPrototype(function *syntax.FuncDef) {
	if slices.ContainsFunc(function.Params, func(param *syntax.Symbol) bool { return !syntax.CanSpell(param.Type) }) {
		return
	}
	e.offer(change{
		kind:   "prototype",
		at:     function,
		claims: e.all(function, function.Body),
		gain:   2,
		odds:   0.8,
		action: func(d *draft) {
			edited := twin(d, function)
			signature := signatureOf(edited.Declarator)
			edited.OldParams, signature.OldStyle = nil, false
			for i, param := range function.Params {
				signature.Params[i].Specs, signature.Params[i].Declarator.Derivs = syntax.Spell(param.Type)
			}
		},
	})
}

func (p *Program) returnsIn(function *syntax.FuncDef) []*syntax.Return {
	var returns []*syntax.Return
	for _, n := range p.subtree(function.Body) {
		if s, ok := n.Node.(*syntax.Return); ok {
			returns = append(returns, s)
		}
	}
	return returns
}

// offerVoid offers to drop a result that no caller uses.
func (e *Editor) offerVoid(function *syntax.FuncDef) {
	returns := e.returnsIn(function)
	claims, gain := append(only(e.Program, &function.Specs), only(e.Program, returns...)...), 0.0
	for _, s := range returns {
		if s.X != nil && !e.at(s.X).effects {
			claims, gain = append(claims, e.all(s.X)...), gain+e.weight(s.X)
		}
	}
	e.offer(change{kind: "void", at: function, claims: claims, gain: gain, odds: 0.98, action: func(d *draft) {
		d.dropResult(e.familyOf(function.Declarator.Symbol))
		for _, s := range returns {
			d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt {
				if items := function.Body.Items; items[len(items)-1] == syntax.Stmt(s) {
					return d.effectsOf(s.X)
				}
				return sequence(d.effectsOf(s.X), &syntax.Return{})
			})
		}
	}})
}

func (e *Editor) listCall(call *syntax.Call) {
	callee := calleeOf(call)
	if call.Builtin != syntax.NoBuiltin {
		return
	}
	if callee == nil {
		e.listDirectCalls(call)
		return
	}
	if signature := callee.Type.Signature; signature.Variadic && callee.Defined {
		for _, argument := range call.Args[min(len(signature.Params), len(call.Args)):] {
			e.offerRemoval(argument, 0.3)
		}
	}
	if callee.Def != nil && callee.Def != e.at(call).function && len(callee.Def.Params) == len(call.Args) &&
		!signatureOf(callee.Def.Declarator).OldStyle {
		e.listInlineCall(call, callee.Def)
	}
}

// listDirectCalls offers to call by name each function that a pointer could point to.
func (e *Editor) listDirectCalls(call *syntax.Call) {
	if e.size() > 4*small {
		return
	}
	for _, function := range e.unit.File.Symbols {
		if function.Def == nil || !function.AddressTaken || e.neverRan(function.Def) ||
			!types.Compatible(function.Type, call.Func.Info().Type.Decay().Elem) {
			continue
		}
		e.offer(change{
			kind:    "direct call",
			variant: hashOf(function.Name),
			at:      call.Func,
			gain:    e.weight(call.Func),
			odds:    0.5,
			action: func(d *draft) {
				d.put(call.Func, d.refer(function))
			},
		})
	}
}

func (e *Editor) listInlineCall(call *syntax.Call, callee *syntax.FuncDef) {
	calls := float64(len(e.facts(callee.Declarator.Symbol).uses))
	if items := callee.Body.Items; len(items) == 1 {
		if s, ok := items[0].(*syntax.Return); ok && s.X != nil {
			e.offerSubstitution(call, callee, s.X, e.weight(callee)/calls-e.weight(s.X)+2)
		}
	}
	s, ok := enclosing[syntax.Stmt](e.Program, call)
	if !ok || e.at(call).function == nil || calls > 1 {
		return
	}
	if loop, ok := e.parent(s).(*syntax.For); ok && loop.Init == s {
		s = loop
	}
	claims := append(e.all(callee), only[syntax.Node](e.Program, s, call, call.Func)...)
	e.offer(change{
		kind:   "inline call",
		at:     call,
		claims: claims,
		gain:   6,
		odds:   0.7,
		action: func(d *draft) { d.inline(s, call, callee) },
	})
}

// offerSubstitution offers to put a function's only expression, with the arguments in it, in a call's place.
func (e *Editor) offerSubstitution(call *syntax.Call, callee *syntax.FuncDef, result syntax.Expr, gain float64) {
	convert := func(from syntax.Expr, to *types.Type, x syntax.Expr) syntax.Expr {
		if to.IsArithmetic() && isArithmetic(from) && from.Info().Type.Kind != to.Kind {
			return cast(to.Plain(), x)
		}
		return x
	}
	claims := append(only[syntax.Node](e.Program, call, call.Func), only(e.Program, callee)...)
	e.offer(change{kind: "substitute", at: call, claims: claims, gain: gain, odds: 0.7, action: func(d *draft) {
		d.release(callee.Declarator.Symbol)
		d.replace(call, func(syntax.Expr) syntax.Expr {
			holder := &syntax.ExprStmt{X: syntax.Clone(result)}
			rewriter := syntax.Rewriter{Expr: func(x syntax.Expr) syntax.Expr {
				for i, param := range callee.Params {
					if use, ok := x.(*syntax.Ident); ok && use.Name == param.Name {
						return convert(call.Args[i], param.Type, syntax.Clone(d.expr(call.Args[i])))
					}
				}
				return x
			}}
			rewriter.All(holder)
			return convert(result, call.Type, holder.X)
		})
	}})
}

// inline moves a function's body to just before s, which holds its only call. The last return gives the value.
func (d *draft) inline(s syntax.Stmt, call *syntax.Call, callee *syntax.FuncDef) {
	d.release(callee.Declarator.Symbol)
	function := syntax.Clone(callee)
	d.renameLocals(function)
	result := number(0)
	rewriter := syntax.Rewriter{Stmt: func(s syntax.Stmt) syntax.Stmt {
		exit, ok := s.(*syntax.Return)
		if !ok {
			return s
		}
		if exit.X != nil {
			result = exit.X
		}
		return nil
	}}
	rewriter.All(function.Body)
	if returns := d.returnsIn(callee); call.Type.IsArithmetic() && len(returns) > 0 {
		if last := returns[len(returns)-1].X; last != nil && !isKind(last, call.Type.Kind) {
			result = cast(call.Type.Plain(), result)
		}
	}
	d.put(call, result)
	d.replaceStatement(s, func(edited syntax.Stmt) syntax.Stmt {
		var items []syntax.Stmt
		for i, param := range signatureOf(function.Declarator).Params {
			if derivs := param.Declarator.Derivs; len(derivs) > 0 {
				if _, isArray := derivs[0].(*syntax.Array); isArray {
					derivs[0] = &syntax.Pointer{}
				}
			}
			// Without a position the declarator has no entity, and stays for its initialiser's sake.
			param.Declarator.At, param.Declarator.Init = 0, d.expr(call.Args[i])
			items = append(items, &syntax.Declaration{Specs: param.Specs, Declarators: []*syntax.Declarator{param.Declarator}})
		}
		if statement, ok := edited.(*syntax.ExprStmt); ok && statement.X == result && call.Type.Kind == types.Void {
			edited = nil
		}
		return sequence(slices.Concat(items, function.Body.Items, []syntax.Stmt{edited})...)
	})
}

// renameLocals gives the variables and labels of a cloned function names that no other function has.
func (d *draft) renameLocals(function *syntax.FuncDef) {
	suffix := d.freshName()
	rename := func(n syntax.Node, spelling *string) {
		if id := int(d.entities.at[n.Pos()]) - 1; id >= 0 && id < len(d.symbols) && d.unit.File.Symbols[id].Local &&
			d.unit.File.Symbols[id].Kind == syntax.ObjectSymbol {
			*spelling += suffix
		}
	}
	syntax.Inspect(function, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			rename(n, &n.Name)
		case *syntax.Declarator:
			rename(n, &n.Name)
		case *syntax.Labeled:
			n.Name += suffix
		case *syntax.Goto:
			n.Label += suffix
		}
		return true
	})
}

// restoreReturns ends with `return 0` each function that has a result and has lost all its return statements.
func (d *draft) restoreReturns() {
	for _, decl := range d.file.Decls {
		function, ok := decl.(*syntax.FuncDef)
		if !ok || function == d.main || function.Declarator.Type.Elem.Kind == types.Void || len(d.returnsIn(function)) == 0 {
			continue
		}
		edited, returns := twin(d, function), false
		syntax.Inspect(edited.Body, func(n syntax.Node) bool {
			_, isReturn := n.(*syntax.Return)
			returns = returns || isReturn
			return !returns
		})
		basic, isBasic := edited.Specs.Type.(*syntax.BasicType)
		if madeVoid := isBasic && basic.Kind == types.Void && len(edited.Declarator.Derivs) == 1; !returns && !madeVoid {
			edited.Body.Items = append(edited.Body.Items, &syntax.Return{X: zeroResult(function)})
		}
	}
}

func zeroResult(function *syntax.FuncDef) syntax.Expr {
	if function.Declarator.Type.Elem.IsTestable() {
		return number(0)
	}
	return &syntax.CompoundLit{
		Of:   &syntax.TypeName{Specs: syntax.Specifiers{Type: syntax.Clone(function.Specs.Type)}},
		Init: &syntax.InitList{Items: []*syntax.InitItem{{Value: number(0)}}},
	}
}
