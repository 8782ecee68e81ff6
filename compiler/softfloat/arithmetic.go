package softfloat

import (
	"cmp"
	"math"
)

// Add returns x+y, and whether it had to be rounded.
func (f Format) Add(x, y Bits) (result Bits, inexact bool) {
	if a, b, ok := f.nativeOperands(x, y); ok {
		// Knuth's two-sum recovers the rounding error exactly.
		total := a + b
		part := total - a
		return f.nativeResult(total, (a-(total-part))+(b-part) != 0)
	}
	return f.add(x, y)
}

// Sub returns x-y, and whether it had to be rounded.
func (f Format) Sub(x, y Bits) (result Bits, inexact bool) {
	if !f.IsNaN(y) {
		y = f.Neg(y)
	}
	return f.Add(x, y)
}

// Mul returns x*y, and whether it had to be rounded.
func (f Format) Mul(x, y Bits) (result Bits, inexact bool) {
	if a, b, ok := f.nativeOperands(x, y); ok {
		product := float64(a * b)
		return f.nativeResult(product, math.FMA(a, b, -product) != 0)
	}
	return f.mul(x, y)
}

// Div returns x/y, and whether it had to be rounded.
func (f Format) Div(x, y Bits) (result Bits, inexact bool) {
	if a, b, ok := f.nativeOperands(x, y); ok && b != 0 {
		quotient := a / b
		return f.nativeResult(quotient, math.FMA(quotient, b, -a) != 0)
	}
	return f.div(x, y)
}

// native returns x as the host's float64, if the format fits in one. A NaN may lose its payload.
func (f Format) native(x Bits) (value float64, ok bool) {
	switch f {
	case Binary32:
		return float64(math.Float32frombits(uint32(x.Lo))), true
	case Binary64:
		return math.Float64frombits(x.Lo), true
	}
	return 0, false
}

// nativeOperands accepts operands for which neither a float64 result nor its rounding error can
// overflow or underflow.
func (f Format) nativeOperands(x, y Bits) (a, b float64, ok bool) {
	moderate := func(v float64) bool { v = math.Abs(v); return v == 0 || 0x1p-400 < v && v < 0x1p400 }
	a, ok = f.native(x)
	b, _ = f.native(y)
	return a, b, ok && moderate(a) && moderate(b)
}

// nativeResult rounds a float64 result to the format. Rounding twice does no harm to a sum, product
// or quotient of binary32 values, since float64 has more than twice their precision.
func (f Format) nativeResult(value float64, inexact bool) (Bits, bool) {
	if f == Binary64 {
		return FromFloat64(value), inexact
	}
	narrow := float32(value)
	return FromFloat32(narrow), inexact || float64(narrow) != value
}

// propagate returns the first NaN among the operands, made quiet.
func (f Format) propagate(x, y Bits) Bits {
	if f.IsNaN(x) {
		return f.quiet(x)
	}
	return f.quiet(y)
}

func (f Format) add(x, y Bits) (Bits, bool) {
	switch a, b := f.classify(x), f.classify(y); {
	case a == notANumber || b == notANumber:
		return f.propagate(x, y), false
	case a == infinite && b == infinite && f.Signbit(x) != f.Signbit(y):
		return f.NaN(), false
	case a == infinite:
		return f.Inf(f.Signbit(x)), false
	case b == infinite:
		return f.Inf(f.Signbit(y)), false
	}
	return f.round(sum(f.unpack(x), f.unpack(y)))
}

func (f Format) mul(x, y Bits) (Bits, bool) {
	negative := f.Signbit(x) != f.Signbit(y)
	switch a, b := f.classify(x), f.classify(y); {
	case a == notANumber || b == notANumber:
		return f.propagate(x, y), false
	case a == infinite && b == zero, a == zero && b == infinite:
		return f.NaN(), false
	case a == infinite || b == infinite:
		return f.Inf(negative), false
	}
	a, b := f.unpack(x), f.unpack(y)
	return f.round(exact{negative, a.magnitude.Mul(a.magnitude, b.magnitude), a.exponent + b.exponent})
}

func (f Format) div(x, y Bits) (Bits, bool) {
	negative := f.Signbit(x) != f.Signbit(y)
	switch a, b := f.classify(x), f.classify(y); {
	case a == notANumber || b == notANumber:
		return f.propagate(x, y), false
	case a == b && a != finite:
		return f.NaN(), false
	case a == infinite || b == zero:
		return f.Inf(negative), false
	case b == infinite:
		return f.Zero(negative), false
	}
	return f.roundQuotient(f.unpack(x), f.unpack(y))
}

// Order is the outcome of a comparison.
type Order int8

// The outcomes. The first three equal those of cmp.Compare.
const (
	Less      Order = -1
	Equal     Order = 0
	Greater   Order = 1
	Unordered Order = 2 // an operand is a NaN
)

// Compare orders x against y. The two zeros are equal.
func (f Format) Compare(x, y Bits) Order {
	if f.IsNaN(x) || f.IsNaN(y) {
		return Unordered
	}
	if a, ok := f.native(x); ok {
		b, _ := f.native(y)
		return Order(cmp.Compare(a, b))
	}
	if f.IsZero(x) && f.IsZero(y) {
		return Equal
	}
	l := f.layout()
	xNegative, xExponent, xFraction := l.split(x)
	yNegative, yExponent, yFraction := l.split(y)
	if f == X87 {
		// The stored leading bit tells subnormals apart; they share the lowest normal exponent.
		xExponent, yExponent = max(xExponent, 1), max(yExponent, 1)
	}
	order := Greater
	if xNegative == yNegative {
		order = Order(cmp.Or(cmp.Compare(xExponent, yExponent),
			cmp.Compare(xFraction.Hi, yFraction.Hi), cmp.Compare(xFraction.Lo, yFraction.Lo)))
	}
	if xNegative {
		return -order
	}
	return order
}
