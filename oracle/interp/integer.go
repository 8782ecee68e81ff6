package interp

import (
	"fmt"
	"math/bits"

	"github.com/diffcc/diffcc/compiler/ir"
)

func flag(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func extend32(x uint64) uint64 { return uint64(int32(x)) }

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

// doubtfulInteger computes an operation whose operands may make it undefined, as its repair would.
func (m *machine) doubtfulInteger(in *instruction, x, y uint64) uint64 {
	switch op := m.current().Op; op {
	case ir.Shl, ir.SShr, ir.UShr:
		return m.doubtfulShift(in, x, y)
	case ir.SDiv, ir.UDiv:
		return x * m.doubtfulDivisor(in, x, y)
	case ir.SRem, ir.URem:
		m.doubtfulDivisor(in, x, y)
		return 0
	case ir.Add:
		m.overflow(x, y)
		return x + y
	case ir.Mul:
		m.overflow(x, y)
		return x * y
	}
	m.overflow(x, y)
	return x - y
}

func (m *machine) doubtfulShift(in *instruction, x, count uint64) uint64 {
	width := uint64(in.size)
	if count >= width && m.checked && !m.repairable(m.pos(), ShiftCount) {
		m.undefined(fmt.Sprintf("shift by %d of a value of %d bits", int64(count), width))
	}
	count %= width
	switch in.op {
	case opShiftRight:
		return zeroExtend(x, in.size) >> count
	case opShiftRightSigned:
		return uint64(int64(x) >> count)
	case opShiftLeftSigned:
		if x>>(width-1-count) != 0 {
			m.overflow(x, count)
		}
	}
	return x << count
}

// doubtfulDivisor checks a division by 0 or -1, and returns the divisor to go on with: 1 or -1.
func (m *machine) doubtfulDivisor(in *instruction, x, y uint64) uint64 {
	switch {
	case y != 0 && int64(x) != -1<<(in.size-1):
		return y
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
