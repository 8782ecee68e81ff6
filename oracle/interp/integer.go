package interp

import (
	"fmt"
	"math/bits"

	"github.com/diffcc/diffcc/compiler/ir"
)

func signExtend(x uint64, width uint8) uint64 {
	unused := (64 - width) & 63
	return uint64(int64(x<<unused) >> unused)
}

func zeroExtend(x uint64, width uint8) uint64 {
	unused := (64 - width) & 63
	return x << unused >> unused
}

// signedHigh returns the upper half of a signed 128-bit product.
func signedHigh(x, y uint64) uint64 {
	high, _ := bits.Mul64(x, y)
	return high - uint64(int64(x)>>63)&y - uint64(int64(y)>>63)&x
}

var operatorNames = [ir.NumOps]string{ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Shl: "<<", ir.SDiv: "/", ir.SRem: "%"}

func (m *machine) overflow(x, y uint64) {
	v := m.current()
	if m.repairable(v.Pos, Overflow) {
		return
	}
	switch {
	case v.Op == ir.Neg:
		m.undefined(fmt.Sprintf("signed overflow in -(%d)", int64(y)))
	case v.Op == ir.Shl && int64(x) < 0:
		m.undefined(fmt.Sprintf("left shift of the negative value %d", int64(x)))
	}
	m.undefined(fmt.Sprintf("signed overflow in %d %s %d", int64(x), operatorNames[v.Op], int64(y)))
}

func (m *machine) shiftCount(in *instruction, count uint64) uint64 {
	if count >= uint64(in.size) {
		m.badShift(in, count)
	}
	return count & uint64(in.size-1) & 63
}

func (m *machine) badShift(in *instruction, count uint64) {
	if m.checked && !m.repairable(m.pos(), ShiftCount) {
		m.undefined(fmt.Sprintf("shift by %d of a value of %d bits", int64(count), in.size))
	}
}

func (m *machine) divisor(in *instruction, x, y uint64) int64 {
	if y+1 <= 1 {
		return m.doubtfulDivisor(in, x, y)
	}
	return int64(y)
}

func (m *machine) unsignedDivisor(in *instruction, y uint64) uint64 {
	if y == 0 {
		return uint64(m.doubtfulDivisor(in, 0, 0))
	}
	return zeroExtend(y, in.size)
}

// doubtfulDivisor checks a division by 0 or -1.
func (m *machine) doubtfulDivisor(in *instruction, x, y uint64) int64 {
	switch {
	case y != 0 && int64(x) != -1<<(in.size-1):
		return -1
	case m.repairable(m.pos(), Division):
	case y == 0:
		m.undefined("division by zero")
	default:
		m.undefined(fmt.Sprintf("signed overflow in %d %s -1", int64(x), operatorNames[m.current().Op]))
	}
	return 1
}

// rareInteger computes the integer operations that have no opcode.
func (m *machine) rareInteger(op ir.Op, width uint8, x, y uint64) uint64 {
	unsigned := zeroExtend(x, width)
	switch op {
	case ir.SMulHigh:
		if width == 32 {
			return x * y >> 32
		}
		return signedHigh(x, y)
	case ir.UMulHigh:
		if width == 32 {
			return unsigned * zeroExtend(y, width) >> 32
		}
		high, _ := bits.Mul64(x, y)
		return high
	case ir.Rotl:
		count := y % uint64(width)
		return unsigned<<count | unsigned>>(uint64(width)-count)
	case ir.SMin:
		return uint64(min(int64(x), int64(y)))
	case ir.SMax:
		return uint64(max(int64(x), int64(y)))
	case ir.UMin:
		return min(x, y)
	case ir.UMax:
		return max(x, y)
	case ir.Popcount:
		return uint64(bits.OnesCount64(unsigned))
	case ir.Bswap:
		return bits.ReverseBytes64(x) >> (64 - width)
	}
	if x == 0 && m.checked {
		m.undefined("the leading or trailing zeros of 0 are counted")
	}
	if op == ir.Clz {
		return uint64(int(width) - bits.Len64(unsigned))
	}
	return uint64(min(bits.TrailingZeros64(x), int(width)))
}
