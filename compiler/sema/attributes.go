package sema

import (
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// attributes are the GNU attributes that have an effect. The rest are hints, and are skipped.
type attributes struct {
	aligned int64
	mode    *syntax.Ident

	packed, mayAlias, transparent, used, weak                 bool
	noreturn, alwaysInline, noInline, gnuInline, returnsTwice bool
}

func (c *checker) readAttributes(a *attributes, list []*syntax.Attribute) {
	for _, attribute := range list {
		switch attribute.Name {
		case "aligned":
			if len(attribute.Args) == 0 {
				a.aligned = max(a.aligned, c.model.MaxAlign)
			} else {
				a.aligned = max(a.aligned, c.alignment(attribute.Args[0]))
			}
		case "mode":
			if len(attribute.Args) == 1 {
				a.mode, _ = attribute.Args[0].(*syntax.Ident)
			}
			if a.mode == nil {
				c.fail(attribute, "the attribute 'mode' needs the name of a mode")
			}
		case "transparent_union":
			a.transparent = true
		case "may_alias":
			a.mayAlias = true
		case "packed":
			a.packed = true
		case "used":
			a.used = true
		case "weak":
			a.weak = true
		case "noreturn":
			a.noreturn = true
		case "always_inline":
			a.alwaysInline = true
		case "noinline", "noipa":
			a.noInline = true
		case "gnu_inline":
			a.gnuInline = true
		case "returns_twice":
			a.returnsTwice = true
		case "alias", "cleanup", "constructor", "destructor", "ext_vector_type", "ifunc", "interrupt", "ms_abi",
			"ms_struct", "naked", "overloadable", "scalar_storage_order", "symver", "vector_size", "weakref":
			c.unsupported(attribute, "the attribute '%s' is not supported", attribute.Name)
		}
	}
}

func (a *attributes) applyTo(symbol *syntax.Symbol) {
	symbol.Used = symbol.Used || a.used
	symbol.Weak = symbol.Weak || a.weak
	symbol.Noreturn = symbol.Noreturn || a.noreturn
	symbol.AlwaysInline = symbol.AlwaysInline || a.alwaysInline
	symbol.NoInline = symbol.NoInline || a.noInline
	symbol.ReturnsTwice = symbol.ReturnsTwice || a.returnsTwice
}

// adjust applies the attributes that change the type of a typedef or a type name.
func (a *attributes) adjust(t *types.Type) *types.Type {
	if a.aligned != 0 && t.Kind != types.Function {
		t = t.Aligned(a.aligned)
	}
	if a.mayAlias {
		t = t.Aliasing()
	}
	return t
}

// markTransparent lets a parameter of the union type t take any pointer, if its first member is one.
func (c *checker) markTransparent(t *types.Type) {
	if t.Kind == types.Union && len(t.Record.Fields) > 0 && t.Record.Fields[0].Type.Kind == types.Pointer && t.Record.Size == c.model.PointerSize {
		if c.transparent == nil {
			c.transparent = map[*types.Record]bool{}
		}
		c.transparent[t.Record] = true
	}
}

// applyMode returns the type like t that has the size which a mode attribute names.
func (c *checker) applyMode(t *types.Type, mode *syntax.Ident) *types.Type {
	if mode == nil {
		return t
	}
	var kind types.Kind
	switch strings.Trim(mode.Name, "_") {
	case "QI", "byte":
		kind = types.SChar
	case "HI":
		kind = types.Short
	case "SI":
		kind = types.Int
	case "DI":
		kind = c.model.IntmaxT.Kind
	case "word", "pointer", "unwind_word":
		kind = c.model.PtrdiffT.Kind
	case "TI":
		kind = types.Int128
	case "SF":
		kind = types.Float
	case "DF":
		kind = types.Double
	}
	if kind == types.Invalid || !t.IsArithmetic() || t.IsFloating() != types.Basic(kind).IsFloating() {
		return c.unsupported(mode, "the mode '%s' is not supported for '%s'", mode.Name, t)
	}
	if !c.model.IsSigned(t) {
		kind = kind.Unsigned()
	}
	return types.Basic(kind).Qualified(t.Qual)
}
