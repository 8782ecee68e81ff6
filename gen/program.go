package gen

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/types"
)

// generator writes the draft of one program.
type generator struct {
	*Choices
	features Features
	model    *types.Model
	types    scalars
	split    bool
	rules    [families][]rule
	exprs    []expressionRule

	budget   int // lines still to write
	nesting  int
	chunks   []chunk
	later    []chunk // definitions that follow their callers
	names    map[string]int
	declared map[string]bool
	inputs   map[int][]uint64
	steps    []int
	records  []*ctype

	setup  []string // statements that main starts with
	checks []string // its statement for each unit

	suite *suite
	fn    *function
}

// rareFeatures are left out of some programs. A compiler that fails on one of
// them every time would otherwise hide all its other bugs behind that one.
const rareFeatures = Bool | Enums | Float | LongDouble | Specifiers | Typedefs | Shadowing | Unions | Bitfields |
	Designators | CompoundLiterals | VLA | Alignment | Library | Unicode | Varargs | OldStyle | Generic | ThreadLocal | Macros

func newGenerator(choices *Choices, options Options) *generator {
	return &generator{
		Choices:  choices,
		features: options.Features,
		model:    options.Model,
		split:    options.Split,
		rules:    statementRules(),
		exprs:    expressionRules(),
		budget:   options.Size,
		names:    map[string]int{},
		declared: map[string]bool{},
		inputs:   map[int][]uint64{},
	}
}

// draft writes a program that is valid, and defined but for what its arithmetic does.
func draft(choices *Choices, options Options) *generator {
	g := newGenerator(choices, options)
	omitted := pick(choices, 0, 15, 30, 60)
	for _, feature := range (g.features & rareFeatures).Each() {
		if g.chance(omitted) && (feature != Float || g.chance(50)) {
			g.features = g.features.Without(feature)
		}
	}
	g.types = newScalars(g.model, g.features)
	g.nameTypes()
	// Without static, main is the only function that the first of two parts can hold.
	inMain := g.split && !g.has(Globals)
	if !inMain {
		g.whileBudget(g.writeSuite)
	}
	g.define(func() {
		g.line("int main(void) {")
		if inMain {
			g.whileBudget(g.writeUnitInPlace)
		}
		g.chunks = append(g.chunks, g.later...)
		for _, statement := range slices.Concat(g.setup, g.checks) {
			g.line("%s", statement)
		}
		g.line("return 0;")
		g.line("}")
	})
	return g
}

// whileBudget calls write once, and again while there are lines and choices to spend.
func (g *generator) whileBudget(write func()) {
	for write(); g.budget > 0 && !g.dry(); {
		write()
	}
}

func (g *generator) has(features Features) bool { return g.features.Has(features) }

// nameTypes gives typedef names to some of the arithmetic types.
func (g *generator) nameTypes() {
	if !g.has(Typedefs) || !g.chance(40) {
		return
	}
	for _, t := range slices.Concat(g.types.integers, g.types.floats) {
		if g.chance(30) {
			name := g.fresh("type")
			g.global("typedef %s %s;", t.name, name)
			t.name = name
		}
	}
}

// static starts the definition of a function that every part of the program may call.
func (g *generator) static() string {
	if g.split {
		return ""
	}
	return g.only(Globals, "static ")
}

// report returns the statement that prints the line "fID = HASH".
func (g *generator) report(id, hash string) string {
	if g.has(Strings) {
		if g.once("printf") {
			g.global("int printf(const char *, ...);")
		}
		return `printf("f%d = %llx\n", ` + id + ", " + hash + ");"
	}
	if g.once("show") {
		g.global(`int putchar(int);
%[1]sint digits(%[2]s value) {
	if (value > 9) digits(value / 10);
	return putchar(48 + value %% 10);
}
%[1]sint show(int id, %[2]s value) {
	putchar(102); digits(id); putchar(32); putchar(61); putchar(32); digits(value);
	return putchar(10);
}`, g.only(Globals, "static "), g.types.hash)
	}
	if g.types.hash.signed {
		hash += " + " + smallModulus
	}
	return "show(" + id + ", " + hash + ");"
}
