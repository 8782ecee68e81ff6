package gen

import (
	"strconv"

	"github.com/diffcc/diffcc/compiler/types"
)

// class is the category of a ctype.
type class uint8

const (
	integer class = iota
	floating
	pointer
	array
	record
)

// ctype is as much of a C type as choosing needs: how to spell it, and what is
// inside it. Exact typing is left to the front end.
type ctype struct {
	class  class
	name   string // of a scalar or a record
	bits   int    // of an arithmetic type; 1 for _Bool
	signed bool
	suffix string // of a literal

	elem   *ctype // of a pointer or an array
	length int    // of an array

	members []member // of a record: those that may be read and written
	overlay bool     // the members are views of the same bytes
}

// member is a part of a record.
type member struct {
	name     string // empty for an anonymous struct or union
	t        *ctype
	bitfield bool
}

func arrayOf(elem *ctype, length int) *ctype { return &ctype{class: array, elem: elem, length: length} }

func pointerTo(elem *ctype) *ctype { return &ctype{class: pointer, elem: elem} }

func (t *ctype) isArithmetic() bool { return t.class <= floating }

// declare returns the declaration of name with this type; name may be empty.
func (t *ctype) declare(name string) string {
	switch {
	case t.class == array:
		return t.elem.declare(name + "[" + strconv.Itoa(t.length) + "]")
	case t.class == pointer && t.elem.class == array:
		return t.elem.declare("(*" + name + ")")
	case t.class == pointer:
		return t.elem.declare("*" + name)
	case name == "":
		return t.name
	}
	return t.name + " " + name
}

// String returns the type's name, as in a cast.
func (t *ctype) String() string { return t.declare("") }

// stored returns the members that hold a record's value: one view of an overlay is enough.
func (t *ctype) stored() []member {
	if t.overlay {
		return t.members[:1]
	}
	return t.members
}

// leaves counts the scalars in an object of the type.
func (t *ctype) leaves() int {
	switch t.class {
	case array:
		return t.length * t.elem.leaves()
	case record:
		count := 0
		for _, m := range t.stored() {
			count += m.t.leaves()
		}
		return count
	}
	return 1
}

// wrap converts a value to an integer type, and extends it to 64 bits again.
func (t *ctype) wrap(value uint64) uint64 {
	spare := 64 - t.bits
	switch {
	case t.bits == 1:
		return min(value, 1)
	case t.signed:
		return uint64(int64(value<<spare) >> spare)
	}
	return value << spare >> spare
}

// greatest returns an integer type's largest value.
func (t *ctype) greatest() uint64 {
	if t.signed {
		return 1<<(t.bits-1) - 1
	}
	return ^uint64(0) >> (64 - t.bits)
}

// least returns an integer type's smallest value, extended to 64 bits.
func (t *ctype) least() uint64 {
	if t.signed {
		return ^t.greatest()
	}
	return 0
}

// scalars are the arithmetic types of one program. Those of a feature that is
// off are missing from the lists, or stand for int.
type scalars struct {
	integers, floats []*ctype // integers go by width, the signed one first

	int, unsigned, char, boolean, size, double *ctype
	// hash is the type in which units accumulate what they compute.
	hash *ctype
}

func newScalars(model *types.Model, features Features) scalars {
	basic := func(kind types.Kind, suffix string) *ctype {
		t := types.Basic(kind)
		if t.IsFloating() {
			return &ctype{class: floating, name: kind.String(), bits: 8 * int(model.Sizeof(t)), signed: true, suffix: suffix}
		}
		return &ctype{name: kind.String(), bits: model.Width(t), signed: model.IsSigned(t), suffix: suffix}
	}
	plain := basic(types.Int, "")
	s := scalars{integers: []*ctype{plain}, int: plain, unsigned: plain, char: plain, boolean: plain, size: plain, hash: plain}
	if features.Has(Integers) {
		s.unsigned, s.char, s.hash = basic(types.UInt, "u"), basic(types.Char, ""), basic(types.ULongLong, "ull")
		s.size = basic(model.SizeT.Kind, "u")
		s.integers = []*ctype{
			plain, s.unsigned,
			basic(types.SChar, ""), basic(types.UChar, ""),
			basic(types.Short, ""), basic(types.UShort, ""),
			basic(types.LongLong, "ll"), s.hash,
			basic(types.Long, "l"), basic(types.ULong, "ul"),
		}
	}
	if features.Has(Bool) {
		s.boolean = basic(types.Bool, "")
	}
	if features.Has(Float) {
		s.double = basic(types.Double, "")
		s.floats = []*ctype{s.double, basic(types.Float, "f")}
	}
	if features.Has(LongDouble) {
		s.floats = append(s.floats, basic(types.LongDouble, "L"))
	}
	return s
}

// sized returns the integer type of a width from 8 to 64, clamping any other.
func (s *scalars) sized(bits int, signed bool) *ctype {
	bits = min(max(bits, 8), 64)
	for _, t := range s.integers {
		if t.bits == bits && t.signed == signed {
			return t
		}
	}
	return s.int
}

// promoted applies the integer promotions.
func (s *scalars) promoted(t *ctype) *ctype {
	if t.class == integer && t.bits < s.int.bits {
		return s.int
	}
	return t
}

// anyInteger draws an integer type, each width about as often as the others.
func (g *generator) anyInteger() *ctype {
	switch t := g.types.integers[g.below(min(8, len(g.types.integers)))]; {
	case !g.has(Integers):
		return t
	case g.chance(3):
		return g.types.char
	case t.bits == 64 && g.chance(50):
		return pick(g.Choices, g.types.integers[8:]...)
	default:
		return t
	}
}

// anyFloat draws a floating type; long double is rare.
func (g *generator) anyFloat() *ctype {
	if g.chance(15) {
		return g.types.floats[len(g.types.floats)-1]
	}
	return g.types.floats[g.below(2)]
}

// anyScalar draws an arithmetic type, mostly an integer.
func (g *generator) anyScalar() *ctype {
	switch {
	case g.has(Float) && g.chance(15):
		return g.anyFloat()
	case g.chance(4):
		return g.types.boolean
	}
	return g.anyInteger()
}

// likelyInteger draws an integer type, mostly that of the suite's inputs.
func (g *generator) likelyInteger() *ctype {
	theme := g.suite.theme
	switch {
	case theme.class != integer || g.chance(20):
		return g.anyInteger()
	case g.chance(30):
		return g.types.sized(theme.bits, !theme.signed)
	}
	return theme
}

// likelyScalar is likelyInteger, but follows a suite whose inputs are floating.
func (g *generator) likelyScalar() *ctype {
	switch {
	case g.suite.theme.class == floating && !g.chance(25):
		return g.suite.theme
	case g.chance(6):
		return g.anyScalar()
	}
	return g.likelyInteger()
}

// cast converts an expression to t. Where int is the only type it has nothing to do.
func (g *generator) cast(t *ctype, x string) string {
	if !g.has(Integers) {
		return x
	}
	return "((" + t.String() + ")" + x + ")"
}
