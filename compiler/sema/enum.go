package sema

import (
	"math"
	"math/big"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

func (c *checker) enumType(spec *syntax.EnumType) *types.Type {
	use := referToTag
	if len(spec.Enumerators) > 0 {
		use = defineTag
	} else if spec.Base != nil {
		use = declareTag
	}
	b := c.tag(spec, types.Int, name{spec.Tag, spec.Key}, use)
	spec.Type = b.t
	if spec.Base != nil {
		c.fixEnum(spec)
	}
	if use == defineTag {
		b.defining = true
		c.enumBody(spec, c.redefined(b) != nil)
		b.defining = false
		c.checkRedefinition(spec, b)
	} else if !b.t.IsComplete() {
		c.extension(spec, "naming an enum before its definition")
	}
	return b.t
}

// fixEnum gives an enum the underlying type that its specifier states.
func (c *checker) fixEnum(spec *syntax.EnumType) {
	switch t, base := spec.Type, c.typeName(spec.Base); {
	case !base.IsInteger() || base.IsBitPrecise() || base.Enum != nil:
		c.fail(spec.Base, "an enum cannot have the underlying type '%s'", base)
	case c.model.IsWide(base):
		c.unsupported(spec.Base, "an enum of '%s' is not supported", base)
	case t.IsComplete() && (!t.Enum.Fixed || t.Kind != base.Kind):
		c.fail(spec.Base, "'%s' was declared with another underlying type", t)
	default:
		t.Kind, t.Enum.Fixed, t.Enum.Complete = base.Kind, true, true
	}
}

// enumBody declares the enumerators. If it repeats an earlier definition, so may they.
func (c *checker) enumBody(spec *syntax.EnumType, repeats bool) {
	t, allInts := spec.Type, true
	var least int64
	var greatest uint64
	var previous *syntax.Symbol
	for _, e := range spec.Enumerators {
		value, own := c.enumeratorValue(e, t, previous)
		if b := c.current(&c.names, e.Key); repeats && b != nil && b.symbol.Kind == syntax.EnumeratorSymbol {
			e.Symbol = b.symbol
		} else {
			e.Symbol = c.declareUnlinked(e, syntax.EnumeratorSymbol, name{e.Name, e.Key}, own)
			e.Symbol.Value = value
		}
		t.Enum.Constants = append(t.Enum.Constants, types.EnumConstant{Name: e.Name, Value: value})
		previous, allInts = e.Symbol, allInts && own.Kind == types.Int
		if value < 0 && c.model.IsSigned(own) {
			least = min(least, value)
		} else {
			greatest = max(greatest, uint64(value))
		}
	}
	var a attributes
	c.readAttributes(&a, spec.Attributes)
	if t.Enum.Fixed {
		return
	}
	t.Kind, t.Enum.Complete = c.applyMode(c.enumBase(least, greatest, a.packed || c.model.ShortEnums), a.mode).Kind,
		true
	if c.model.IsWide(t) {
		t.Kind = types.Int
		c.unsupported(spec, "an enum of more than 64 bits is not supported")
	}
	for _, e := range spec.Enumerators {
		if e.Symbol.Type.Kind != types.Int || !allInts && c.model.Dialect.AtLeast(types.C23) {
			e.Symbol.Type = t
		}
	}
}

// enumeratorValue returns the value of an enumerator of enum, and the type that it has until the enum is complete.
func (c *checker) enumeratorValue(e *syntax.Enumerator, enum *types.Type, previous *syntax.Symbol) (int64, *types.Type) {
	value, t := new(big.Int), types.Basic(types.Int)
	if e.Value != nil {
		if _, known := c.integerConstant(e.Value, "an enumerator's value"); known {
			t = e.Value.Info().Type
			value = c.bigOf(valueOf(e.Value.Info()), t)
		}
	} else if previous != nil {
		t = previous.Type
		value.Add(c.bigOf(integer(uint64(previous.Value), syntax.IntegerConstant), t), big.NewInt(1))
	}
	candidates := []*types.Type{types.Basic(types.Int), t}
	if enum.Enum.Fixed {
		candidates = []*types.Type{enum}
	} else if c.model.Dialect.AtLeast(types.C23) || t.Bits != 0 || c.model.IsWide(t) {
		candidates = append(candidates, c.model.IntmaxT.WithSign(c.model.IsSigned(t)))
	}
	for i, candidate := range candidates {
		k := c.fromBig(candidate, value, syntax.IntegerConstant)
		if k.wide == nil && !candidate.IsBitPrecise() && c.bigOf(k, candidate).Cmp(value) == 0 {
			if i > 0 {
				c.since(types.C23, e, "an enumerator outside the range of 'int'")
			}
			return int64(k.bits.Lo), candidate
		}
	}
	c.fail(e, "the value of '%s' overflows", e.Name)
	return 0, candidates[0]
}

// enumBase chooses an enum's integer type as gcc does: unsigned unless a value is negative.
func (c *checker) enumBase(least int64, greatest uint64, packed bool) *types.Type {
	kind := types.Int
	if packed {
		kind = types.SChar
	}
	if least == 0 {
		kind = kind.Unsigned()
	}
	for ; ; kind += 2 {
		if low, high := c.model.Range(types.Basic(kind)); low <= least && greatest <= high || high >= math.MaxInt64 {
			return types.Basic(kind)
		}
	}
}
