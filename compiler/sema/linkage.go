package sema

import (
	"cmp"
	"strings"

	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// history is what the declarations of a symbol with linkage have said, beyond its fields.
type history struct {
	alignas int64
	// notOnlyInline says that a declaration at file scope lacks inline or has extern.
	notOnlyInline bool
	gnuInline     bool
	implicit      bool // so far only a call has declared it
	// inlineBreach is the first thing in the body that an inline definition may not do.
	inlineBreach source.Diagnostic
}

func (c *checker) historyOf(symbol *syntax.Symbol) *history {
	if c.history[symbol] == nil {
		if c.history == nil {
			c.history = map[*syntax.Symbol]*history{}
		}
		c.history[symbol] = &history{}
	}
	return c.history[symbol]
}

// linkageOf returns the linkage that a declaration gives a name whose visible binding is prior.
func linkageOf(s *specified, kind syntax.SymbolKind, prior *binding) syntax.Linkage {
	switch {
	case s.Storage == syntax.Static || s.Constexpr:
		return syntax.InternalLinkage
	case (s.Storage == syntax.Extern || kind == syntax.FunctionSymbol) && prior != nil &&
		prior.symbol.Linkage != syntax.NoLinkage:
		return prior.symbol.Linkage
	}
	return syntax.ExternalLinkage
}

// declareLinked declares an object or function with linkage, and merges it with its earlier declarations.
func (c *checker) declareLinked(s *specified, d *syntax.Declarator, kind syntax.SymbolKind, duration syntax.Duration) *syntax.Symbol {
	if d.Type.IsVariablyModified() {
		c.fail(d, "'%s' has linkage, and cannot have a variably modified type", d.Name)
	}
	c.checkName(d, d.Name)
	prior, symbol := c.names.visible[d.Key], c.linked[d.Name]
	linkage := linkageOf(s, kind, prior)
	if prior != nil && prior.depth == c.depth && prior.symbol != symbol {
		c.fail(d, "'%s' is redeclared as another kind of name", d.Name)
	}
	if symbol == nil || !c.merge(symbol, d, kind, linkage, duration) {
		symbol = c.newLinked(kind, d.Name, d.Type, d.At)
		symbol.Linkage, symbol.Duration = linkage, duration
	}
	switch {
	case prior == nil || prior.symbol != symbol || !types.Compatible(d.Type, prior.t):
		c.bind(&c.names, nameOf(d), symbol, d.Type)
	case prior.depth == c.depth:
		prior.t = types.Composite(d.Type, prior.t)
	default:
		c.bind(&c.names, nameOf(d), symbol, types.Composite(d.Type, prior.t))
	}
	if d.AsmLabel != nil {
		c.expr(d.AsmLabel)
		symbol.AsmLabel, _, _ = strings.Cut(d.AsmLabel.Data, "\x00")
	}
	s.applyTo(symbol)
	if s.alias != nil {
		c.aliases = append(c.aliases, alias{symbol, s.alias})
	}
	symbol.Visibility = cmp.Or(symbol.Visibility, s.Visibility)
	d.Symbol = symbol
	return symbol
}

func (c *checker) newLinked(kind syntax.SymbolKind, name string, t *types.Type, pos source.Pos) *syntax.Symbol {
	symbol := c.newSymbol(kind, name, t, pos)
	symbol.Linkage, symbol.Duration, symbol.Local = syntax.ExternalLinkage, syntax.StaticDuration, false
	c.linked[name] = symbol
	return symbol
}

// merge adds a declaration to symbol. It reports an error and returns false if the two conflict.
func (c *checker) merge(
	symbol *syntax.Symbol, d *syntax.Declarator, kind syntax.SymbolKind, linkage syntax.Linkage,
	duration syntax.Duration,
) bool {
	h := c.history[symbol]
	switch {
	case symbol.Kind != kind:
		c.fail(d, "'%s' is redeclared as another kind of name", d.Name)
	case symbol.Linkage != linkage:
		c.fail(d, "'%s' is declared with both internal and external linkage", d.Name)
	case symbol.Duration != duration:
		c.fail(d, "'%s' is declared both with and without '_Thread_local'", d.Name)
	case types.Compatible(symbol.Type, d.Type):
		symbol.Type = types.Composite(d.Type, symbol.Type)
		return true
	case h != nil && h.implicit && (d.Type.Elem.Kind == types.Void || symbol.Type.Signature.Prototype):
		c.violation(d, "the type of '%s' conflicts with its implicit declaration", d.Name)
		symbol.Type, h.implicit = d.Type, false
		return true
	default:
		c.fail(d, "conflicting types for '%s': '%s', and '%s' before", d.Name, d.Type, symbol.Type)
	}
	return false
}

// forbiddenInInline remembers something that is wrong if the function's body stays an inline definition.
func (c *checker) forbiddenInInline(at syntax.Node, action, name string) {
	if c.function == nil || !c.function.symbol.Inline || c.function.symbol.Linkage != syntax.ExternalLinkage {
		return
	}
	if h := c.historyOf(c.function.symbol); h.inlineBreach.Message == "" {
		h.inlineBreach = source.Diagnostic{Pos: at.Pos(),
			Message: "an inline definition cannot " + action + " '" + name + "'"}
	}
}

// finishSymbol applies the rules that need the whole file to a symbol with linkage.
func (c *checker) finishSymbol(symbol *syntax.Symbol) {
	if symbol.Linkage == syntax.ExternalLinkage {
		c.checkReserved(symbol)
	}
	if symbol.Kind == syntax.ObjectSymbol {
		if t := symbol.Type; symbol.Tentative && t.Kind == types.Array && t.Len == types.Unsized {
			c.report(source.Warning, symbol.Pos, "the array '%s' is taken to have one element", symbol.Name)
			symbol.Type = types.ArrayOf(t.Elem, 1)
		}
		c.finishObject(symbol)
		return
	}
	if symbol.Defined {
		c.reserveStored(placeOf(symbol), c.padding(symbol.Align))
	}
	switch h := c.history[symbol]; {
	case symbol.Linkage == syntax.InternalLinkage:
		if _, refused := c.refused[symbol]; symbol.Used && !symbol.Defined && symbol.Alias == nil && !refused {
			c.violation(placeOf(symbol), "the static function '%s' is used but never defined", symbol.Name)
		}
	case !symbol.Inline || h.gnuInline || symbol.Name == "main":
	case !symbol.Defined:
		c.violation(placeOf(symbol), "the inline function '%s' is never defined", symbol.Name)
	case !h.notOnlyInline:
		symbol.InlineOnly = true
		if breach := h.inlineBreach; breach.Message != "" {
			c.report(source.Violation, breach.Pos, "%s", breach.Message)
		}
	}
}

// An alias is a symbol with the attribute of that name, and its operand.
type alias struct {
	symbol *syntax.Symbol
	target *syntax.StringLit
}

func (c *checker) resolveAliases() {
	for _, a := range c.aliases {
		a.symbol.Alias = c.linked[strings.TrimSuffix(a.target.Data, "\x00")]
	}
	for _, a := range c.aliases {
		target := a.symbol.Alias
		for steps := 0; target != nil && target.Alias != nil && steps < len(c.aliases); steps++ {
			target = target.Alias
		}
		if target == nil || !target.Defined || target.InlineOnly || target.Kind != a.symbol.Kind || a.symbol.Defined {
			c.fail(a.target, "'%s' can only be an alias of a definition of its kind in this file", a.symbol.Name)
			a.symbol.Alias = nil
			continue
		}
		a.symbol.Alias, a.symbol.AddressTaken, target.AddressTaken, target.Used = target, true, true, true
	}
}
