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
	limits   Limits
	size     int
	policy   *policy
	// split says that the program has two parts, and conventions that it tests nothing but calls between them.
	split, conventions bool
	noClosedUnits      bool
	inputCount         int // of each table

	input  Input // what to follow
	record Input // what was followed

	types scalars
	rules [families][]rule
	exprs []expressionRule
	forms []mixedForm

	budget   int // lines still to write
	nesting  int
	chunks   []chunk
	later    []chunk // definitions that follow their callers
	names    map[string]int
	declared map[string]bool
	inputs   map[int][]uint64
	steps    []int
	records  []*ctype
	extended map[extendedKey]*ctype

	checks []string // main's statement for each unit

	suite *suite
	fn    *function
}

// rareFeatures are left out of some programs. A compiler that fails on one of
// them every time would otherwise hide all its other bugs behind that one.
const rareFeatures = Bool | Enums | Float | LongDouble | Specifiers | Shadowing | Unions | Bitfields |
	Designators | CompoundLiterals | VLA | Alignment | Library | Unicode | Varargs | OldStyle | Generic | ThreadLocal |
	Macros | Extensions

// newGenerator prepares to follow an input. Two parts get no extensions: they may go to two compilers, or be built
// with flags that pass such types differently. The options have their defaults, and only features that the model has.
func newGenerator(choices *Choices, input Input, p *policy, options Options) *generator {
	g := &generator{
		Choices:       choices,
		features:      options.Features.Without(when(p.split(), Extensions)),
		model:         options.Model,
		limits:        options.Limits,
		size:          options.Size,
		policy:        p,
		split:         p.split(),
		conventions:   p.name == Conventions,
		noClosedUnits: options.NoClosedUnits,
		inputCount:    fewInputs,
		input:         input,
		record:        Input{Policy: p.name, Seed: input.Seed, Bytes: choices.data},
		rules:         statementRules(),
		exprs:         expressionRules(),
		forms:         mixedForms(),
		budget:        options.Size,
		names:         map[string]int{},
		declared:      map[string]bool{},
		extended:      map[extendedKey]*ctype{},
		inputs:        map[int][]uint64{},
	}
	if options.MoreInputs && options.Limits == (Limits{}) {
		g.inputCount = manyInputs
	}
	omitted, needed := pick(choices, 0, 15, 30, 60), Base.With(p.needs())
	for rest := g.features & rareFeatures; rest != 0; rest &= rest - 1 {
		feature := rest & -rest
		if g.chance(omitted) && (feature != Float || g.chance(50)) && !needed.Has(feature) {
			g.features = g.features.Without(feature)
		}
	}
	g.types = newScalars(g.model, g.features)
	g.nameTypes()
	return g
}

// draft writes a program that is valid, and defined but for what its arithmetic does.
func (g *generator) draft() {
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
		for _, statement := range g.checks {
			g.line("%s", statement)
		}
		g.line("return 0;")
		g.line("}")
	})
}

// streamSeed draws the seed of a sub-stream. A fuzzer's bytes have none, and feed every part in turn.
func (g *generator) streamSeed() uint64 {
	if !g.seeded() {
		return 0
	}
	return g.word()
}

// following runs write on the choices of a stream, and returns the stream with the length that it proved to have.
func (g *generator) following(stream Stream, write func()) Stream {
	if !g.seeded() {
		write()
		return stream
	}
	outer := g.Choices
	g.Choices = stream.choices()
	write()
	stream.Length, g.Choices = g.taken, outer
	return stream
}

// shared runs write on choices that depend only on the program's seed and a key, and not on which unit came first.
func (g *generator) shared(key string, write func()) {
	seed := g.input.Seed
	for _, letter := range key {
		seed = scramble(seed + uint64(letter))
	}
	g.following(Stream{Seed: seed}, write)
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
	if g.conventions || g.split && g.fn != nil && g.fn.verbatim {
		return ""
	}
	return g.only(Globals, "static ")
}
