package interp

import (
	"fmt"
	"math"
	"sort"

	"github.com/diffcc/diffcc/compiler/ir"
)

// execute runs until the frames above floor have returned, or been jumped out of.
func (m *machine) execute(floor int) {
	for m.depth > floor {
		m.jumped = false
		m.executeFrame(m.frame)
	}
}

func extend32(x uint64) uint64 { return uint64(int32(x)) }

func flag(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// executeFrame runs a frame until it calls or returns.
func (m *machine) executeFrame(f *frame) {
	code, r := f.function.code, f.registers
	for pc := f.resume; ; {
		in := &code[pc]
		f.pc = pc
		pc++
		if m.tainted {
			m.propagate(in, r)
		}
		x, y := r[in.a], r[in.b]
		var taken bool
		switch in.op {
		case opMove:
			r[in.d] = x
			continue
		case opAdd32:
			r[in.d] = extend32(x + y)
			continue
		case opAdd64:
			r[in.d] = x + y
			continue
		case opSub32:
			r[in.d] = extend32(x - y)
			continue
		case opSub64:
			r[in.d] = x - y
			continue
		case opMul32:
			r[in.d] = extend32(x * y)
			continue
		case opMul64:
			r[in.d] = x * y
			continue
		case opAddSigned32:
			if r[in.d] = extend32(x + y); extend32(x+y) != x+y {
				m.overflow(x, y)
			}
			continue
		case opSubSigned32:
			if r[in.d] = extend32(x - y); extend32(x-y) != x-y {
				m.overflow(x, y)
			}
			continue
		case opMulSigned32:
			if r[in.d] = extend32(x * y); extend32(x*y) != x*y {
				m.overflow(x, y)
			}
			continue
		case opAddSigned64:
			if r[in.d] = x + y; int64((x^(x+y))&(y^(x+y))) < 0 {
				m.overflow(x, y)
			}
			continue
		case opSubSigned64:
			if r[in.d] = x - y; int64((x^y)&(x^(x-y))) < 0 {
				m.overflow(x, y)
			}
			continue
		case opMulSigned64:
			if r[in.d] = x * y; signedHigh(x, y) != uint64(int64(x*y)>>63) {
				m.overflow(x, y)
			}
			continue
		case opDivide:
			r[in.d] = uint64(int64(x) / m.divisor(in, x, y))
			continue
		case opRemainder:
			r[in.d] = uint64(int64(x) % m.divisor(in, x, y))
			continue
		case opDivideUnsigned:
			r[in.d] = signExtend(zeroExtend(x, in.size)/m.unsignedDivisor(in, y), in.size)
			continue
		case opRemainderUnsigned:
			r[in.d] = signExtend(zeroExtend(x, in.size)%m.unsignedDivisor(in, y), in.size)
			continue
		case opAnd:
			r[in.d] = x & y
			continue
		case opOr:
			r[in.d] = x | y
			continue
		case opXor:
			r[in.d] = x ^ y
			continue
		case opNot:
			r[in.d] = ^x
			continue
		case opShiftLeft:
			r[in.d] = signExtend(x<<m.shiftCount(in, y), in.size)
			continue
		case opShiftLeftSigned:
			count := m.shiftCount(in, y)
			if r[in.d] = signExtend(x<<count, in.size); x>>(uint64(in.size)-1-count) != 0 {
				m.overflow(x, count)
			}
			continue
		case opShiftRight:
			r[in.d] = signExtend(zeroExtend(x, in.size)>>m.shiftCount(in, y), in.size)
			continue
		case opShiftRightSigned:
			r[in.d] = uint64(int64(x) >> m.shiftCount(in, y))
			continue
		case opSignExtend:
			r[in.d] = signExtend(x, in.size)
			continue
		case opZeroExtend:
			r[in.d] = zeroExtend(x, in.size)
			continue
		case opEqual:
			r[in.d] = flag(x == y)
			continue
		case opNotEqual:
			r[in.d] = flag(x != y)
			continue
		case opLess:
			r[in.d] = flag(int64(x) < int64(y))
			continue
		case opLessEqual:
			r[in.d] = flag(int64(x) <= int64(y))
			continue
		case opBelow: // extending the sign keeps the unsigned order
			r[in.d] = flag(x < y)
			continue
		case opBelowEqual:
			r[in.d] = flag(x <= y)
			continue
		case opAddFloat:
			if r[in.d] = singleBits(single(x) + single(y)); x == y && m.tracksFusion {
				m.checkRounding(in, x, y)
			}
			continue
		case opSubFloat:
			r[in.d] = singleBits(single(x) - single(y))
			continue
		case opMulFloat:
			if r[in.d] = singleBits(single(x) * single(y)); m.tracksFusion {
				m.checkRounding(in, x, y)
			}
			continue
		case opAddDouble:
			if r[in.d] = math.Float64bits(double(x) + double(y)); x == y && m.tracksFusion {
				m.checkRounding(in, x, y)
			}
			continue
		case opSubDouble:
			r[in.d] = math.Float64bits(double(x) - double(y))
			continue
		case opMulDouble:
			if r[in.d] = math.Float64bits(double(x) * double(y)); m.tracksFusion {
				m.checkRounding(in, x, y)
			}
			continue
		case opLessDouble:
			r[in.d] = flag(double(x) < double(y))
			continue
		case opLoad:
			r[in.d] = m.load(in, x+y)
			continue
		case opLoadSigned:
			r[in.d] = signExtend(m.load(in, x+y), 8*in.size)
			continue
		case opLoadBool:
			if r[in.d] = m.load(in, x+y); r[in.d] > 1 {
				m.undefined(fmt.Sprintf("read of a _Bool that holds %d", r[in.d]))
			}
			continue
		case opLoadPointer:
			r[in.d] = m.pointerFromImage(m.load(in, x+y))
			continue
		case opStore:
			m.store(in, x+y, r[in.c])
			continue
		case opStorePointer:
			m.store(in, x+y, m.pointerImage(r[in.c]))
			continue
		case opSlot:
			if r[in.d] == 0 {
				r[in.d] = m.allocateSlot(&f.function.slots[in.c])
			}
			continue
		case opCheckSet:
			if x == 0 {
				m.undefined("read of " + f.function.slots[in.c].Source.Name + ", which is uninitialised")
			}
			continue
		case opCheckIndex:
			if x >= y {
				m.undefined(fmt.Sprintf("index %d is out of bounds for an array of %d", int64(x), y))
			}
			continue
		case opIndex:
			r[in.d] = m.index(x, int64(y), int64(r[in.c]))
			continue
		case opOther:
			m.other(in, r)
			continue
		case opCall:
			f.resume = pc
			m.call(in, x)
			return
		case opReturn:
			m.fuel -= int64(in.cost)
			m.leave(in)
			return
		case opSwitch:
			pc = f.function.tables[in.c][successor(m.current().Aux.(*ir.Cases), int64(x))]
			m.burn(in)
			continue
		case opJump:
		case opBranchEqual:
			taken = x == y
		case opBranchNotEqual:
			taken = x != y
		case opBranchLess:
			taken = int64(x) < int64(y)
		case opBranchLessEqual:
			taken = int64(x) <= int64(y)
		case opBranchBelow:
			taken = x < y
		case opBranchBelowEqual:
			taken = x <= y
		}
		// A conditional move here would make the host wait for every comparison.
		if taken {
			pc = in.d
			m.burn(in)
			continue
		}
		pc = in.c
		m.burn(in)
	}
}

// burn pays for the block that in ends.
func (m *machine) burn(in *instruction) {
	if m.fuel -= int64(in.cost); m.fuel < 0 {
		m.refuel()
	}
}

func successor(cases *ir.Cases, tag int64) int {
	list := cases.List
	if at := sort.Search(len(list), func(i int) bool { return list[i].High >= tag }); at < len(list) && list[at].Low <= tag {
		return list[at].Succ
	}
	return 0
}
