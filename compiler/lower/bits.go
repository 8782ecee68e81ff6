package lower

import (
	"math"
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// This file has the builtins that work on the bits of an integer of any width.

// bitBuiltin evaluates one, whose first argument is such an integer.
func (f *function) bitBuiltin(e *syntax.Call, args []*ir.Value) *ir.Value {
	own := e.Args[0].Info().As
	t := own.WithSign(false)
	x, width := f.convert(args[0], own, t), f.model.Width(t)
	switch b := e.Builtin; b {
	case syntax.BuiltinBswap, syntax.BuiltinBitReverse:
		return f.fromWords(f.reversed(f.wordsOf(x, t), width, b == syntax.BuiltinBitReverse), false, e.Type)
	case syntax.BuiltinRotateLeft, syntax.BuiltinRotateRight:
		return f.rotated(b, x, t, args[1], e.Args[1].Info().As)
	case syntax.BuiltinBitFloor, syntax.BuiltinBitCeil:
		return f.powerOfTwo(b, x, t)
	case syntax.BuiltinClz, syntax.BuiltinCtz:
		count := f.convert(f.bitCount(b, x, t), wordType, e.Type)
		if len(args) > 1 {
			return f.emit(ir.Select, count.Type, f.truth(x, t), count, args[1])
		}
		f.require(f.truth(x, t), "the leading or trailing zeros of 0 are counted")
		return count
	}
	return f.convert(f.bitCount(e.Builtin, x, t), wordType, e.Type)
}

// bitCount returns, as an I64, what a builtin counts in a value of the unsigned type t.
func (f *function) bitCount(b syntax.Builtin, x *ir.Value, t *types.Type) *ir.Value {
	words, width := f.wordsOf(x, t), int64(f.model.Width(t))
	ofComplement := func(b syntax.Builtin) *ir.Value { return f.bitCount(b, f.complement(x, t), t) }
	position := func(before *ir.Value) *ir.Value {
		return f.emit(ir.Select, ir.I64, f.with(ir.Eq, before, width), f.integer(ir.I64, 0), f.with(ir.Add, before, 1))
	}
	count := f.integer(ir.I64, width)
	switch b {
	case syntax.BuiltinClz, syntax.BuiltinLeadingZeros:
		for i, word := range words {
			own := f.with(ir.Add, f.emit(ir.Clz, ir.I64, f.with(ir.Or, word, 1)), width-64*int64(i+1))
			count = f.emit(ir.Select, ir.I64, f.with(ir.Ne, word, 0), own, count)
		}
	case syntax.BuiltinCtz, syntax.BuiltinTrailingZeros:
		for i, word := range slices.Backward(words) {
			own := f.with(ir.Add, f.emit(ir.Ctz, ir.I64, f.with(ir.Or, word, math.MinInt64)), 64*int64(i))
			count = f.emit(ir.Select, ir.I64, f.with(ir.Ne, word, 0), own, count)
		}
	case syntax.BuiltinPopcount:
		count = f.integer(ir.I64, 0)
		for _, word := range words {
			count = f.emit(ir.Add, ir.I64, count, f.emit(ir.Popcount, ir.I64, word))
		}
	case syntax.BuiltinLeadingOnes:
		return ofComplement(syntax.BuiltinLeadingZeros)
	case syntax.BuiltinTrailingOnes:
		return ofComplement(syntax.BuiltinTrailingZeros)
	case syntax.BuiltinCountZeros:
		return ofComplement(syntax.BuiltinPopcount)
	case syntax.BuiltinFirstLeadingZero:
		return position(ofComplement(syntax.BuiltinLeadingZeros))
	case syntax.BuiltinFirstTrailingZero:
		return position(ofComplement(syntax.BuiltinTrailingZeros))
	case syntax.BuiltinFirstLeadingOne:
		return position(f.bitCount(syntax.BuiltinLeadingZeros, x, t))
	case syntax.BuiltinFirstTrailingOne, syntax.BuiltinFfs:
		return position(f.bitCount(syntax.BuiltinTrailingZeros, x, t))
	case syntax.BuiltinClrsb: // one of the two counts is 0
		either := f.emit(ir.Or, ir.I64, f.bitCount(syntax.BuiltinLeadingZeros, x, t),
			ofComplement(syntax.BuiltinLeadingZeros))
		return f.with(ir.Sub, either, 1)
	case syntax.BuiltinParity:
		return f.with(ir.And, f.bitCount(syntax.BuiltinPopcount, x, t), 1)
	case syntax.BuiltinHasSingleBit:
		return f.resize(f.with(ir.Eq, f.bitCount(syntax.BuiltinPopcount, x, t), 1), ir.I64)
	case syntax.BuiltinBitWidth:
		return f.emit(ir.Sub, ir.I64, count, f.bitCount(syntax.BuiltinLeadingZeros, x, t))
	}
	return count
}

// reversed returns the bytes, or the bits, of an integer of a width in the opposite order.
func (f *function) reversed(words []*ir.Value, width int, bits bool) []*ir.Value {
	result := joinEach(len(words), func(i int) *ir.Value {
		word := f.emit(ir.Bswap, ir.I64, words[len(words)-1-i])
		for step, mask := range [...]int64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
			if bits {
				low, high := f.with(ir.And, word, mask), f.with(ir.And, f.shifted(word, -1<<step), mask)
				word = f.emit(ir.Or, ir.I64, f.shifted(low, 1<<step), high)
			}
		}
		return word
	})
	return f.shiftWords(ir.UShr, result.Args, f.integer(ir.I64, int64(64*len(words)-width)))
}

func (f *function) rotated(b syntax.Builtin, x *ir.Value, t *types.Type, count *ir.Value, countType *types.Type) *ir.Value {
	f.require(f.operate(syntax.GreaterEqual, countType, count, f.zero(countType)), "rotation by a negative count")
	width, wider := uint64(f.model.Width(t)), f.model.Common(countType, wordType)
	remainder := f.operate(syntax.Rem, wider, f.convert(count, countType, wider),
		f.constant(wider, softfloat.Bits{Lo: width}))
	left := f.convert(remainder, wider, wordType)
	right := f.with(ir.URem, f.emit(ir.Sub, ir.I64, f.integer(ir.I64, int64(width)), left), int64(width))
	if b == syntax.BuiltinRotateRight {
		left, right = right, left
	}
	return f.operate(syntax.BitOr, t, f.operate(syntax.Shl, t, x, left), f.operate(syntax.Shr, t, x, right))
}

// powerOfTwo returns the nearest one that is not above x, or 0; or the nearest that is not below it.
func (f *function) powerOfTwo(b syntax.Builtin, x *ir.Value, t *types.Type) *ir.Value {
	one, isZero := f.constant(t, softfloat.Bits{Lo: 1}), f.with(ir.Eq, f.truth(x, t), 0)
	if b == syntax.BuiltinBitFloor {
		return f.either(isZero, t, func() *ir.Value { return x }, func() *ir.Value {
			return f.operate(syntax.Shl, t, one, f.with(ir.Sub, f.bitCount(syntax.BuiltinBitWidth, x, t), 1))
		})
	}
	return f.either(isZero, t, func() *ir.Value { return one }, func() *ir.Value {
		exponent := f.bitCount(syntax.BuiltinBitWidth, f.operate(syntax.Sub, t, x, one), t)
		f.require(f.with(ir.Ne, exponent, int64(f.model.Width(t))), "the next power of two does not fit its type")
		return f.operate(syntax.Shl, t, one, exponent)
	})
}

// checksum evaluates a CRC builtin, a bit at a time.
func (f *function) checksum(e *syntax.Call, args []*ir.Value) *ir.Value {
	dataType := e.Args[1].Info().As
	width, dataWidth := f.model.Width(e.Type), f.model.Width(dataType)
	crc, data := f.convert(args[0], e.Type, wordType), f.convert(args[1], dataType, wordType)
	polynomial := f.convert(args[2], e.Type, wordType)
	outgoing, step := int64(width-1), int64(1)
	if e.Builtin == syntax.BuiltinReversedCRC {
		outgoing, step, polynomial = 0, -1, f.reversed([]*ir.Value{polynomial}, width, true)[0]
	} else {
		data = f.shifted(data, int64(width-dataWidth))
	}
	crc = f.emit(ir.Xor, ir.I64, crc, data)
	for range dataWidth {
		mask := f.emit(ir.Neg, ir.I64, f.with(ir.And, f.shifted(crc, -outgoing), 1))
		crc = f.emit(ir.Xor, ir.I64, f.shifted(crc, step), f.emit(ir.And, ir.I64, mask, polynomial))
	}
	return f.convert(crc, wordType, e.Type)
}

// withCarry evaluates __builtin_addc or __builtin_subc.
func (f *function) withCarry(e *syntax.Call, args []*ir.Value) *ir.Value {
	t, result, carry := e.Type, args[0], f.integer(ir.I32, 0)
	for _, operand := range args[1:3] {
		before := result
		if e.Builtin == syntax.BuiltinAddCarry {
			result = f.operate(syntax.Add, t, before, operand)
			carry = f.emit(ir.Or, ir.I32, carry, f.operate(syntax.Less, t, result, before))
		} else {
			result = f.operate(syntax.Sub, t, before, operand)
			carry = f.emit(ir.Or, ir.I32, carry, f.operate(syntax.Less, t, before, operand))
		}
	}
	if f.Checked { // clang's code counts on a carry of 0 or 1
		f.dependIf(ir.ChoiceTranslation, f.operate(syntax.Greater, t, args[2], f.constant(t, softfloat.Bits{Lo: 1})))
	}
	f.store(place{address: args[3], t: t, footprint: pointedObjects}, f.convert(carry, types.Basic(types.Bool), t))
	return result
}

// overflowing evaluates a builtin that computes exactly, stores what fits, and says whether that is all.
func (f *function) overflowing(e *syntax.Call, args []*ir.Value) *ir.Value {
	left, right, third := e.Args[0].Info().As, e.Args[1].Info().As, e.Args[2].Info()
	t := third.As
	if t.Kind == types.Pointer {
		t = t.Elem
	} else if third.BitWidth != 0 {
		t = types.BitIntOf(int(third.BitWidth), f.model.IsSigned(t))
	}
	op := [...]syntax.Op{syntax.Add, syntax.Sub, syntax.Mul}[e.Builtin-syntax.BuiltinAddOverflow]
	var result, overflows *ir.Value
	if widest := max(f.model.Width(left), f.model.Width(right), f.model.Width(t)); widest > 64 {
		exactType := types.BitIntOf(2*widest+1, true)
		exact := f.operate(op, exactType, f.convert(args[0], left, exactType), f.convert(args[1], right, exactType))
		result = f.convert(exact, exactType, t)
		overflows = f.operate(syntax.NotEqual, exactType, exact, f.convert(result, t, exactType))
	} else {
		result, overflows = f.overflowingWords(op, f.inTwoWords(args[0], left), f.inTwoWords(args[1], right), t)
	}
	if third.As.Kind == types.Pointer {
		f.store(place{address: args[2], t: t, footprint: pointedObjects}, result)
	}
	return overflows
}

func (f *function) inTwoWords(v *ir.Value, t *types.Type) []*ir.Value {
	return f.extendWords(f.wordsOf(v, t), f.model.IsSigned(t), 128, false).Args
}

// overflowingWords computes in 128 bits, which tell whether the result of operands of up to 64 fits t.
func (f *function) overflowingWords(op syntax.Op, x, y []*ir.Value, t *types.Type) (result, overflows *ir.Value) {
	var exact []*ir.Value
	if op == syntax.Mul {
		exact = f.multiplyWords(x, y)
	} else {
		exact = f.addWords(operators[op].unsigned, x, y)
	}
	result = f.convert(exact[0], wordType, t)
	kept := f.inTwoWords(result, t)
	differing := f.emit(ir.Or, ir.I64, f.emit(ir.Xor, ir.I64, exact[0], kept[0]),
		f.emit(ir.Xor, ir.I64, exact[1], kept[1]))
	overflows = f.with(ir.Ne, differing, 0)
	if op == syntax.Mul && f.model.IsSigned(t) { // a product of two large unsigned numbers can look negative
		unsigned := f.with(ir.Eq, f.emit(ir.Or, ir.I64, x[1], y[1]), 0)
		overflows = f.emit(ir.Or, ir.I32, overflows, f.emit(ir.And, ir.I32, unsigned, f.with(ir.SLt, exact[1], 0)))
	}
	return result, overflows
}
