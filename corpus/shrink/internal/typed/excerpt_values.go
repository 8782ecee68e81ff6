package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// This file copies the expressions of an excerpt.

func (e *excerpter) condition(x syntax.Expr) syntax.Expr {
	if e.isCopied(x) {
		return e.value(x)
	}
	// Of a pointer, at most its truth is known.
	v := e.place(placeKey{spelling: "!!" + string(syntax.Print(x))}, types.Basic(types.Int))
	v.initial = e.then[e.index[x]]
	return name(v.name)
}

// isCopied reports whether the excerpt has values of the type of x.
func (e *excerpter) isCopied(x syntax.Expr) bool {
	t := x.Info().Type
	if _, isList := x.(*syntax.InitList); isList || t == nil {
		return false
	}
	return t.IsArithmetic() || e.hasArrays() && t.Decay().Kind == types.Pointer && t.Decay().Elem.IsArithmetic()
}

// copiedType returns the type that x has in the excerpt.
func (e *excerpter) copiedType(x syntax.Expr) *types.Type {
	if isArithmetic(x) {
		return e.plainType(x)
	}
	return types.PointerTo(x.Info().Type.Decay().Elem.Plain())
}

// value returns the copy of an expression that isCopied.
func (e *excerpter) value(x syntax.Expr) syntax.Expr {
	if isArithmetic(x) && x.Info().IsConstant() {
		if literal := e.literal(e.plainType(x), e.constantValue(x), true); literal != nil {
			return literal
		}
	}
	if copied := e.operation(x); copied != nil {
		return copied
	}
	return name(e.placeOfValue(x).name)
}

// operation returns the copy of x if it is an operator whose operands can be copied, and otherwise nil.
func (e *excerpter) operation(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Unary:
		switch {
		case x.Op == syntax.Not:
			return unary(x.Op, e.condition(x.X))
		case x.Op.IsIncDec():
			return unary(x.Op, e.target(x.X))
		case e.isCopied(x.X) && (x.Op != syntax.AddressOf || isAccess(x.X)):
			return unary(x.Op, e.value(x.X))
		}
	case *syntax.Binary:
		switch {
		case x.Op.IsLogical():
			return &syntax.Binary{Op: x.Op, X: e.condition(x.X), Y: e.condition(x.Y)}
		case e.isCopied(x.X) && e.isCopied(x.Y):
			return e.unfused(x, &syntax.Binary{Op: x.Op, X: e.value(x.X), Y: e.value(x.Y)})
		case x.Op == syntax.Comma:
			return e.value(x.Y)
		}
	case *syntax.Assign:
		if e.isCopied(x.Y) {
			return &syntax.Assign{Op: x.Op, Y: e.value(x.Y), X: e.target(x.X)}
		}
	case *syntax.Conditional:
		if x.Then != nil && e.isCopied(x.Then) && e.isCopied(x.Else) {
			return &syntax.Conditional{Cond: e.condition(x.Cond), Then: e.value(x.Then), Else: e.value(x.Else)}
		}
	case *syntax.Cast:
		if isArithmetic(x) && isArithmetic(x.X) {
			return cast(e.plainType(x), e.value(x.X))
		}
	case *syntax.Index:
		if e.hasArrays() && e.isCopied(x.X) && e.isCopied(x.Index) {
			return &syntax.Index{X: e.value(x.X), Index: e.value(x.Index)}
		}
	case *syntax.Call:
		if e.style == inlined && len(e.calls) < 3 && e.onlyResult(x) != nil {
			return e.inlinedCall(x)
		}
		return e.builtinCall(x)
	}
	return nil
}

// unfused passes a floating product through a volatile, since it is unspecified whether it is rounded before an addition.
func (e *excerpter) unfused(x *syntax.Binary, copied syntax.Expr) syntax.Expr {
	if x.Op != syntax.Mul || !x.Type.IsFloating() || e.hasArrays() {
		return copied
	}
	v := e.place(placeKey{spelling: fmt.Sprint("*", e.index[x])}, x.Type.Plain().Qualified(types.Volatile))
	return &syntax.Binary{Op: syntax.Comma, X: &syntax.Assign{X: name(v.name), Y: copied}, Y: name(v.name)}
}

// onlyResult returns the expression that the function of a call returns, if that is all it does.
func (p *Program) onlyResult(call *syntax.Call) syntax.Expr {
	callee := calleeOf(call)
	if callee == nil || callee.Def == nil || len(callee.Def.Body.Items) != 1 || len(callee.Def.Params) != len(call.Args) {
		return nil
	}
	if s, ok := callee.Def.Body.Items[0].(*syntax.Return); ok && s.X != nil && isArithmetic(s.X) && isArithmetic(call) {
		return s.X
	}
	return nil
}

func (e *excerpter) inlinedCall(call *syntax.Call) syntax.Expr {
	params := calleeOf(call).Def.Params
	arguments := make([]syntax.Expr, len(params))
	for i, argument := range call.Args {
		if isArithmetic(argument) && params[i].Type.IsArithmetic() {
			arguments[i] = e.value(argument)
		}
	}
	e.calls = append(e.calls, call)
	result := cast(call.Type.Plain(), e.value(e.onlyResult(call)))
	for i, argument := range arguments {
		if argument != nil {
			param := name(e.place(placeKey{symbol: params[i]}, params[i].Type.Plain()).name)
			result = &syntax.Binary{Op: syntax.Comma, X: &syntax.Assign{X: param, Y: argument}, Y: result}
		}
	}
	e.calls = e.calls[:len(e.calls)-1]
	return result
}

// blockCall returns the copy of a call of memset, memcpy or memmove, on arrays of bytes; and otherwise nil.
func (e *excerpter) blockCall(call *syntax.Call) syntax.Stmt {
	callee := calleeOf(call)
	if callee == nil || callee.Defined || len(call.Args) != 3 || !isArithmetic(call.Args[2]) ||
		!slices.Contains([]string{"memset", "memcpy", "memmove"}, callee.Name) {
		return nil
	}
	if !slices.Contains(e.library, callee) {
		e.library = append(e.library, callee)
	}
	bytes := func(argument syntax.Expr) syntax.Expr {
		if callee.Name == "memset" && argument == call.Args[1] {
			return e.value(argument)
		}
		return name(e.place(placeKey{spelling: fmt.Sprint("&", e.index[argument])}, types.PointerTo(types.Basic(types.Char))).name)
	}
	length := &syntax.Binary{Op: syntax.Rem, X: e.value(call.Args[2]), Y: number(arrayLength - arrayStart - 1)}
	return &syntax.ExprStmt{X: callOf(callee.Name, bytes(call.Args[0]), bytes(call.Args[1]), length)}
}

// builtinCall returns the copy of a call of a builtin that takes only numbers, and otherwise nil.
func (e *excerpter) builtinCall(call *syntax.Call) syntax.Expr {
	callee, ok := call.Func.(*syntax.Ident)
	if !ok || !strings.HasPrefix(callee.Name, "__builtin_") {
		return nil
	}
	if slices.ContainsFunc(call.Args, func(argument syntax.Expr) bool { return !isArithmetic(argument) }) {
		return nil
	}
	copied := &syntax.Call{Func: name(callee.Name)}
	for _, argument := range call.Args {
		copied.Args = append(copied.Args, e.value(argument))
	}
	return copied
}

// target returns the copy of an lvalue that is stored to.
func (e *excerpter) target(x syntax.Expr) syntax.Expr {
	if copied := e.operation(x); copied != nil {
		return copied
	}
	v := e.placeOfValue(x)
	v.stored = true
	return name(v.name)
}

// placeOfValue returns the variable that stands for x. It starts with the value that the region read first.
func (e *excerpter) placeOfValue(x syntax.Expr) *place {
	key := placeKey{spelling: string(syntax.Print(x))}
	if use, ok := x.(*syntax.Ident); ok {
		key = placeKey{symbol: use.Symbol}
	} else if e.at(x).effects {
		key.spelling = fmt.Sprint("#", e.index[x])
	}
	v := e.place(key, e.copiedType(x))
	store, isStore := e.parent(x).(*syntax.Assign)
	isRead := !isStore || store.X != x || store.Op != syntax.NoOp
	if seen := e.then[e.index[x]]; isRead && seen.time > 0 && (v.initial.time == 0 || seen.time < v.initial.time) {
		v.initial = seen
	}
	if e.hasArrays() && v.t.IsInteger() && v.initial.value.Lo > longestTrip && e.countsOrIndexes(x) {
		v.initial.value = softfloat.Bits{Lo: longestTrip}
	}
	return v
}

// countsOrIndexes reports whether x is part of an address or of a loop's condition.
func (e *excerpter) countsOrIndexes(x syntax.Expr) bool {
	for {
		outer, ok := e.parent(x).(syntax.Expr)
		if !ok {
			return isLoop(e.parent(x))
		} else if e.isAddressing(outer) {
			return true
		}
		x = outer
	}
}

func (e *excerpter) place(key placeKey, t *types.Type) *place {
	if len(e.calls) > 0 && (key.symbol == nil || key.symbol.Local) {
		key.call = e.calls[len(e.calls)-1]
	}
	if e.places[key] == nil {
		local := key.symbol != nil && key.symbol.Local && key.symbol.Duration == syntax.AutomaticDuration
		e.places[key] = &place{name: e.freshName(), t: t, local: local || t.Kind == types.Pointer}
		if e.style >= inlined && t.Qual == 0 {
			e.places[key].local = true
		}
		e.order = append(e.order, e.places[key])
	}
	return e.places[key]
}
