package softfloat

import (
	"encoding/binary"
	"math/big"
)

// exact is the number ±magnitude × 2**exponent, of any precision.
type exact struct {
	negative  bool
	magnitude *big.Int
	exponent  int
}

// unpack returns the value of x, which is zero or finite.
func (f Format) unpack(x Bits) exact {
	l := f.layout()
	negative, biased, significand := l.split(x)
	exponent := l.minQuantum()
	if biased != 0 {
		significand = significand.or(bit(l.precision - 1))
		exponent += int(biased) - 1
	}
	var bytes [16]byte
	binary.BigEndian.PutUint64(bytes[:8], significand.Hi)
	binary.BigEndian.PutUint64(bytes[8:], significand.Lo)
	return exact{negative, new(big.Int).SetBytes(bytes[:]), exponent}
}

// round returns the value of the format that is nearest to x. It overwrites x's magnitude.
func (f Format) round(x exact) (result Bits, inexact bool) {
	l := f.layout()
	magnitude := x.magnitude
	if magnitude.Sign() == 0 {
		return f.Zero(x.negative), false
	}
	quantum := max(x.exponent+magnitude.BitLen()-int(l.precision), l.minQuantum())
	if dropped := quantum - x.exponent; dropped <= 0 {
		magnitude.Lsh(magnitude, uint(-dropped))
	} else {
		lowest := int(magnitude.TrailingZeroBits())
		inexact = lowest < dropped
		up := magnitude.Bit(dropped-1) == 1 && (lowest < dropped-1 || magnitude.Bit(dropped) == 1)
		magnitude.Rsh(magnitude, uint(dropped))
		if up {
			magnitude.Add(magnitude, big.NewInt(1))
		}
		if magnitude.BitLen() > int(l.precision) {
			magnitude.Rsh(magnitude, 1)
			quantum++
		}
	}
	var biased uint64
	if magnitude.BitLen() == int(l.precision) {
		biased = uint64(quantum-l.minQuantum()) + 1
	}
	if biased >= l.topExponent() {
		return f.Inf(x.negative), true
	}
	var bytes [16]byte
	magnitude.FillBytes(bytes[:])
	significand := Bits{binary.BigEndian.Uint64(bytes[8:]), binary.BigEndian.Uint64(bytes[:8])}
	return l.join(x.negative, biased, significand), inexact
}

// roundQuotient returns the value nearest to x/y, where y is not zero. It overwrites x's magnitude.
func (f Format) roundQuotient(x, y exact) (result Bits, inexact bool) {
	// Two bits beyond the precision, the lower one set for any remainder, decide every rounding.
	scale := max(0, f.Precision()+3+y.magnitude.BitLen()-x.magnitude.BitLen())
	quotient := x.magnitude.Lsh(x.magnitude, uint(scale))
	if _, remainder := quotient.QuoRem(quotient, y.magnitude, new(big.Int)); remainder.Sign() != 0 {
		quotient.SetBit(quotient, 0, 1)
	}
	return f.round(exact{x.negative != y.negative, quotient, x.exponent - y.exponent - scale})
}

// sum returns x+y, with the sign that IEEE 754 gives a zero. It overwrites both magnitudes.
func sum(x, y exact) exact {
	exponent := min(x.exponent, y.exponent)
	for _, term := range []exact{x, y} {
		term.magnitude.Lsh(term.magnitude, uint(term.exponent-exponent))
		if term.negative {
			term.magnitude.Neg(term.magnitude)
		}
	}
	total := x.magnitude.Add(x.magnitude, y.magnitude)
	negative := total.Sign() < 0 || x.negative && y.negative
	return exact{negative, total.Abs(total), exponent}
}
