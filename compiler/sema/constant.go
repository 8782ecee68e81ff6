package sema

import (
	"math"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// integerConstant checks e, which must be an integer constant expression, and
// returns its value, or math.MaxInt64 for any greater one.
func (c *checker) integerConstant(e syntax.Expr, what string) (value int64, known bool) {
	if t := c.value(e); !t.IsInteger() {
		c.fail(e, "%s must be an integer, not '%s'", what, t)
		return 0, false
	}
	return c.requireInteger(e, what)
}

// requireInteger is integerConstant for a checked expression of integer type.
func (c *checker) requireInteger(e syntax.Expr, what string) (value int64, known bool) {
	info := e.Info()
	switch c.refold(e); info.Constness {
	case syntax.Variable:
		c.fail(e, "%s must be constant", what)
		return 0, false
	case syntax.Overflowed:
		c.violation(e, "overflow in a constant expression")
	case syntax.Folded, syntax.ArithmeticConstant:
		c.violation(e, "%s is not an integer constant expression", what)
	}
	if !c.model.IsSigned(info.Type) {
		return int64(min(info.Value.Lo, math.MaxInt64)), true
	}
	return int64(info.Value.Lo), true
}

// refold tries again to fold e where C needs a constant, with the liberties that gcc
// takes there: it reads const objects and strings, and computes with addresses.
func (c *checker) refold(e syntax.Expr) {
	info := e.Info()
	if info.Constness != syntax.Variable || !info.Type.IsArithmetic() {
		return
	}
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op <= syntax.Not && e.X.Info().Type.IsArithmetic() {
			c.refold(e.X)
			c.foldUnary(e)
		} else if e.Op == syntax.Not {
			if address, ok := c.address(e.X); ok {
				boolean(isNull(address), syntax.Folded).storeIn(info)
			}
		}
	case *syntax.Binary:
		if e.X.Info().As.Kind == types.Pointer && !e.Op.IsLogical() {
			c.refoldPointers(e)
			return
		}
		c.refold(e.X)
		c.refold(e.Y)
		c.foldBinary(e)
	case *syntax.Conditional:
		if c.refold(e.Cond); e.Cond.Info().Constness != syntax.Variable {
			taken, _ := c.arms(e)
			c.refold(taken)
			c.foldConditional(e)
		}
	case *syntax.Cast:
		if e.X.Info().Type.IsArithmetic() {
			c.refold(e.X)
			c.foldCast(e)
		} else if address, ok := c.address(e.X); ok {
			c.addressAsInteger(address, e.Type).storeIn(info)
		}
	case *syntax.Ident, *syntax.Index:
		if value, ok := c.constObject(e); ok && !value.IsAddress() {
			constant{value.Bits, syntax.Folded}.storeIn(info)
		}
	}
}

func isNull(address syntax.Constant) bool { return !address.IsAddress() && address.Bits.Lo == 0 }

func (c *checker) addressAsInteger(address syntax.Constant, t *types.Type) constant {
	switch {
	case t.Kind == types.Bool:
		return boolean(!isNull(address), syntax.Folded)
	case address.IsAddress():
		return constant{}
	}
	return integer(c.model.Wrap(t, address.Bits.Lo), syntax.Folded)
}

// refoldPointers folds the difference or the comparison of two address constants.
func (c *checker) refoldPointers(e *syntax.Binary) {
	x, xKnown := c.address(e.X)
	y, yKnown := c.address(e.Y)
	if !xKnown || !yKnown {
		return
	}
	sameBase, distance := x.Symbol == y.Symbol && x.String == y.String, int64(x.Bits.Lo-y.Bits.Lo)
	if size := c.model.Sizeof(e.X.Info().As.Elem); e.Op == syntax.Sub && sameBase && size > 0 {
		integer(c.model.Wrap(e.Type, uint64(distance/size)), syntax.Folded).storeIn(&e.ExprInfo)
	} else if (e.Op == syntax.Equal || e.Op == syntax.NotEqual) && (sameBase || isNull(x) || isNull(y)) {
		boolean((sameBase && distance == 0) == (e.Op == syntax.Equal), syntax.Folded).storeIn(&e.ExprInfo)
	}
}

// constObject reads a const scalar that has a constant initialiser, or an element of a string.
func (c *checker) constObject(e syntax.Expr) (value syntax.Constant, ok bool) {
	t := e.Info().Type
	place, ok := c.location(e)
	if !ok || !t.IsScalar() || t.Qual&types.Volatile != 0 {
		return value, false
	}
	if offset := place.Bits.Lo; place.String != nil && t.IsCharacter() && offset < uint64(len(place.String.Data)) {
		value.Bits.Lo = c.model.Wrap(t, uint64(place.String.Data[offset]))
		return value, true
	}
	if _, named := e.(*syntax.Ident); named && t.Qual&types.Const != 0 && place.Symbol.Init != nil && place.Symbol.Init.Whole {
		return place.Symbol.Init.Entries[0].Const, true
	}
	return value, false
}

// staticValue evaluates the initialiser of a scalar that has static or thread duration.
func (c *checker) staticValue(e syntax.Expr) syntax.Constant {
	info := e.Info()
	to := info.As
	if to.IsArithmetic() && info.Type.IsArithmetic() {
		c.refold(e)
		k := c.operand(e)
		switch k.constness {
		case syntax.Overflowed:
			c.violation(e, "overflow in a constant expression")
		case syntax.Folded:
			c.violation(e, "the initialiser is not a constant expression")
		}
		if k.constness != syntax.Variable {
			return syntax.Constant{Bits: k.bits}
		}
	}
	address, ok := c.address(e)
	switch {
	case !ok || to.IsFloating():
	case to.Kind == types.Pointer:
		return address
	case to.Kind == types.Bool || !address.IsAddress():
		return syntax.Constant{Bits: c.addressAsInteger(address, to).bits}
	case c.model.Sizeof(to) == c.model.PointerSize:
		c.extension(e, "an address as an integer constant")
		return address
	}
	c.fail(e, "the initialiser of a static '%s' must be constant, and this '%s' is not", to, info.Type)
	return syntax.Constant{}
}

// address evaluates a pointer, or an integer that may hold one, to a symbol and an offset.
func (c *checker) address(e syntax.Expr) (result syntax.Constant, ok bool) {
	info := e.Info()
	switch t := info.Type; {
	case t.Kind == types.Array || t.Kind == types.Function:
		return c.location(e)
	case t.IsInteger() && info.Constness != syntax.Variable:
		result.Bits.Lo = c.model.Wrap(c.model.SizeT, info.Value.Lo)
		return result, true
	case t.Kind != types.Pointer && (!t.IsInteger() || c.model.Sizeof(t) != c.model.PointerSize):
		return result, false
	}
	switch e := syntax.Selected(e).(type) {
	case *syntax.Cast:
		return c.address(e.X)
	case *syntax.Unary:
		if e.Op == syntax.AddressOf {
			return c.location(e.X)
		}
	case *syntax.Binary:
		if e.Op == syntax.Add || e.Op == syntax.Sub {
			return c.offsetAddress(e.Op, e.X, e.Y)
		}
	case *syntax.Conditional:
		if c.refold(e.Cond); e.Cond.Info().Constness != syntax.Variable {
			taken, skipped := c.arms(e)
			if _, isAddress := c.address(skipped); !isAddress || e.Cond.Info().Constness < syntax.ArithmeticConstant {
				c.violation(e, "the initialiser is not a constant expression")
			}
			return c.address(taken)
		}
	case *syntax.Ident:
		if result, ok = c.constObject(e); ok {
			c.violation(e, "the value of '%s' is not a constant expression", e.Name)
		}
	}
	return result, ok
}

// offsetAddress evaluates x + y or x - y, where one is an address and the other a constant.
func (c *checker) offsetAddress(op syntax.Op, x, y syntax.Expr) (syntax.Constant, bool) {
	if op == syntax.Add && (y.Info().As.Kind == types.Pointer || x.Info().Constness != syntax.Variable) {
		x, y = y, x
	}
	c.refold(y)
	result, ok := c.address(x)
	count, pointer := y.Info(), x.Info().As
	if !ok || count.Constness == syntax.Variable || pointer.IsVariablyModified() {
		return result, false
	}
	if count.Constness != syntax.IntegerConstant {
		c.violation(y, "the offset of an address constant is not an integer constant expression")
	}
	step := count.Value.Lo
	if pointer.Kind == types.Pointer {
		step *= uint64(c.model.Sizeof(pointer.Elem))
	}
	result.Bits.Lo = c.model.Wrap(c.model.PtrdiffT, wrappingArithmetic(op, result.Bits.Lo, step))
	c.checkBounds(y, x, result, wrappingArithmetic(op, 0, int64(count.Value.Lo)))
	return result, true
}

// checkBounds refuses an address constant that lies outside its object, or outside the array base.
func (c *checker) checkBounds(at syntax.Node, base syntax.Expr, address syntax.Constant, index int64) {
	outside := false
	if t := base.Info().Type; t.Kind == types.Array && t.Len > 0 {
		outside = index < 0 || index > t.Len
	}
	switch symbol := address.Symbol; {
	case address.String != nil:
		outside = outside || address.Bits.Lo > uint64(len(address.String.Data))
	case symbol == nil:
		return
	case symbol.Type.IsComplete() && (!symbol.Type.IsRecord() || !symbol.Type.Record.Flexible):
		outside = outside || address.Bits.Lo > uint64(c.model.Sizeof(symbol.Type))
	}
	if outside {
		c.violation(at, "the address constant is out of bounds")
	}
}

// location evaluates the address of an lvalue or a function.
func (c *checker) location(e syntax.Expr) (result syntax.Constant, ok bool) {
	if e.Info().Type.Kind == types.Invalid {
		return result, false
	}
	switch e := syntax.Selected(e).(type) {
	case *syntax.Ident:
		return syntax.Constant{Symbol: e.Symbol}, e.Symbol.Duration == syntax.StaticDuration
	case *syntax.CompoundLit:
		return syntax.Constant{Symbol: e.Symbol}, e.Symbol.Duration == syntax.StaticDuration
	case *syntax.StringLit:
		return syntax.Constant{String: e}, true
	case *syntax.Index:
		return c.offsetAddress(syntax.Add, e.X, e.Index)
	case *syntax.Unary:
		if e.Op == syntax.Deref {
			return c.address(e.X)
		}
	case *syntax.Member:
		if e.Arrow {
			result, ok = c.address(e.X)
		} else {
			result, ok = c.location(e.X)
		}
		result.Bits.Lo += uint64(e.Offset)
	}
	return result, ok
}
