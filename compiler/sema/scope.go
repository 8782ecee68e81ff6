package sema

import (
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// binding is what a name or a tag means in one scope.
type binding struct {
	name   string
	symbol *syntax.Symbol // nil for a tag
	// t is the type as the declarations visible in this scope give it.
	t        *types.Type
	depth    int
	defining bool // the tag's body is being read
	outer    *binding
}

// namespace maps each name to its innermost binding, so a look-up costs the same at any depth.
type namespace struct {
	visible map[string]*binding
	local   []*binding // those not at file scope, in order
}

func (n *namespace) add(b *binding) {
	b.outer = n.visible[b.name]
	n.visible[b.name] = b
	if b.depth > 0 {
		n.local = append(n.local, b)
	}
}

// drop removes the bindings of the given depth. The result is valid until the next add.
func (n *namespace) drop(depth int) []*binding {
	first := len(n.local)
	for ; first > 0 && n.local[first-1].depth == depth; first-- {
		b := n.local[first-1]
		n.visible[b.name] = b.outer
	}
	dropped := n.local[first:]
	n.local = n.local[:first]
	return dropped
}

// blockSize is how many symbols or bindings are allocated at once.
const blockSize = 32

func take[T any](free *[]T) *T {
	if len(*free) == 0 {
		*free = make([]T, blockSize)
	}
	item := &(*free)[0]
	*free = (*free)[1:]
	return item
}

func (c *checker) bind(in *namespace, name string, symbol *syntax.Symbol, t *types.Type) *binding {
	var b *binding
	if last := len(c.spareBindings) - 1; last >= 0 {
		b, c.spareBindings = c.spareBindings[last], c.spareBindings[:last]
	} else {
		b = take(&c.freeBindings)
	}
	*b = binding{name: name, symbol: symbol, t: t, depth: c.depth}
	in.add(b)
	return b
}

// current returns the binding that name has in the current scope itself, or nil.
func (c *checker) current(in *namespace, name string) *binding {
	if b := in.visible[name]; b != nil && b.depth == c.depth {
		return b
	}
	return nil
}

// scope is what closeScope must restore.
type scope struct{ barrier *barrier }

func (c *checker) openScope() scope {
	c.depth++
	if c.function == nil {
		return scope{}
	}
	return scope{c.function.barrier}
}

func (c *checker) closeScope(s scope) {
	c.spareBindings = append(c.spareBindings, c.names.drop(c.depth)...)
	c.tags.drop(c.depth)
	c.depth--
	if c.function != nil {
		c.function.barrier = s.barrier
	}
}

// outsideScope runs declare in the enclosing scope, and then goes on with the current one.
func (c *checker) outsideScope(declare func()) {
	names, tags := slices.Clone(c.names.drop(c.depth)), slices.Clone(c.tags.drop(c.depth))
	c.depth--
	declare()
	c.depth++
	for _, b := range names {
		c.names.add(b)
	}
	for _, b := range tags {
		c.tags.add(b)
	}
}

func (c *checker) newSymbol(kind syntax.SymbolKind, name string, t *types.Type, pos source.Pos) *syntax.Symbol {
	symbol := take(&c.freeSymbols)
	symbol.ID, symbol.Kind, symbol.Name, symbol.Type, symbol.Pos = syntax.SymbolID(len(c.file.Symbols)), kind, name, t, pos
	symbol.Local = c.depth > 0
	c.file.Symbols = append(c.file.Symbols, symbol)
	return symbol
}

// placeOf returns a node at which to report something about symbol.
func placeOf(symbol *syntax.Symbol) syntax.Node { return &syntax.Anchor{At: symbol.Pos} }

// checkName refuses to let a declaration take a name that is predeclared.
func (c *checker) checkName(at syntax.Node, name string) {
	if isFunctionName(name) || strings.HasPrefix(name, builtinPrefix) {
		c.violation(at, "the name '%s' is reserved", name)
	}
}

// declareUnlinked declares a name that has no linkage, and so may be declared only once in its scope.
func (c *checker) declareUnlinked(at syntax.Node, kind syntax.SymbolKind, name string, t *types.Type) *syntax.Symbol {
	if c.current(&c.names, name) != nil {
		c.fail(at, "redeclaration of '%s'", name)
	}
	c.checkName(at, name)
	symbol := c.newSymbol(kind, name, t, at.Pos())
	c.bind(&c.names, name, symbol, t)
	return symbol
}
