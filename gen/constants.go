package gen

import (
	"math/big"
	"strconv"
)

func constantRules() []rule {
	return []rule{
		{name: "constant contexts", weight: 16, needs: idiomFeatures, write: (*generator).constantContexts},
		{name: "floating constant", weight: 7, needs: Float | Globals, write: (*generator).floatingConstant},
		{name: "enumeration", weight: 6, needs: Enums | idiomFeatures, write: (*generator).enumeration},
		{name: "type of an expression", weight: 7, needs: idiomFeatures, write: (*generator).typeOfExpression},
	}
}

// folded is an integer constant expression. No run can repair one, so it is
// evaluated as it is built, and an operator that would be undefined is not used.
type folded struct {
	text string
	// late is the same expression with its literals in variables.
	late  string
	t     *ctype // promoted
	value uint64
}

// folder builds constant expressions.
type folder struct {
	g *generator
	// directive expressions are for #if, which has no casts and only 64-bit types.
	directive bool
	// late asks for the form that is evaluated at run time too.
	late bool
}

func (f folder) literal() folded {
	g := f.g
	t := g.types.promoted(g.anyInteger())
	value := t.wrap(pick(g.Choices, uint64(g.between(0, 9)), g.boundary(t.bits)))
	x := folded{text: g.literal(t, value), t: t, value: value}
	switch {
	case f.directive:
		x.t = g.types.sized(64, t.signed)
	case f.late:
		x.late = g.fresh("k")
		g.line("%s%s = %s;", g.sometimes(60, Qualifiers, "volatile "), t.declare(x.late), x.text)
	}
	return x
}

// truth is the type of a comparison.
func (f folder) truth(text, late string, value bool) folded {
	x := folded{text: text, late: late, t: f.g.types.int}
	if f.directive {
		x.t = f.g.types.sized(64, true)
	}
	if value {
		x.value = 1
	}
	return x
}

// exact returns x's value once converted to t.
func (x folded) exact(t *ctype) *big.Int {
	if t.signed {
		return big.NewInt(int64(t.wrap(x.value)))
	}
	return new(big.Int).SetUint64(t.wrap(x.value))
}

func (f folder) expression(depth int) folded {
	g := f.g
	if depth == 0 || g.chance(15) {
		return f.literal()
	}
	x := f.expression(depth - 1)
	switch kind := g.weighted([]int{60, 12, 14, 14}); {
	case kind == 1:
		return f.unary(x)
	case kind == 2 && !f.directive:
		t := pick(g.Choices, g.anyInteger(), g.anyInteger(), g.anyInteger(), g.types.boolean)
		return folded{g.cast(t, x.text), g.cast(t, x.late), g.types.promoted(t), t.wrap(x.value)}
	case kind == 3:
		yes, no := f.expression(depth-1), f.literal()
		t, chosen := wider(yes.t, no.t), yes
		if x.value == 0 {
			chosen = no
		}
		return folded{conditional(x.text, yes.text, no.text), conditional(x.late, yes.late, no.late), t, t.wrap(chosen.value)}
	}
	y := f.expression(depth - 1)
	op := pick(g.Choices, "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>", "<", ">", "<=", ">=", "==", "&&", "||")
	if op == "<<" || op == ">>" {
		count := uint64(g.below(x.t.bits))
		y = folded{g.literal(y.t, count), g.literal(y.t, count), y.t, count}
	}
	if result, defined := f.binary(x, op, y); defined {
		return result
	}
	result, _ := f.binary(x, "^", y)
	return result
}

func (f folder) unary(x folded) folded {
	op := pick(f.g.Choices, "~", "-", "!", "+")
	if op == "-" && x.t.signed && x.value == x.t.least() {
		op = "~"
	}
	text, late := "("+op+x.text+")", "("+op+x.late+")"
	if op == "!" {
		return f.truth(text, late, x.value == 0)
	}
	return folded{text, late, x.t, x.t.wrap(map[string]uint64{"~": ^x.value, "-": -x.value, "+": x.value}[op])}
}

func (f folder) binary(x folded, op string, y folded) (result folded, defined bool) {
	text, late, t := binary(x.text, op, y.text), binary(x.late, op, y.late), wider(x.t, y.t)
	if op == "<<" || op == ">>" {
		t = x.t
	}
	a, b := x.exact(t), y.exact(t)
	order := a.Cmp(b)
	truths := map[string]bool{
		"<": order < 0, ">": order > 0, "<=": order <= 0, ">=": order >= 0, "==": order == 0,
		"&&": x.value != 0 && y.value != 0, "||": x.value != 0 || y.value != 0,
	}
	if value, found := truths[op]; found {
		return f.truth(text, late, value), true
	}
	switch op {
	case "+":
		a.Add(a, b)
	case "-":
		a.Sub(a, b)
	case "*":
		a.Mul(a, b)
	case "&":
		a.And(a, b)
	case "|":
		a.Or(a, b)
	case "^":
		a.Xor(a, b)
	case ">>":
		a.Rsh(a, uint(y.value))
	case "<<":
		if a.Sign() < 0 {
			return folded{}, false
		}
		a.Lsh(a, uint(y.value))
	default:
		if b.Sign() == 0 || t.signed && t.wrap(x.value) == t.least() && b.Int64() == -1 {
			return folded{}, false
		}
		if op == "/" {
			a.Quo(a, b)
		} else {
			a.Rem(a, b)
		}
	}
	result = folded{text, late, t, t.wrap(new(big.Int).And(a, new(big.Int).SetUint64(^uint64(0))).Uint64())}
	return result, !t.signed || result.exact(t).Cmp(a) == 0
}

// constantContexts has the compiler evaluate one expression where it must do so
// itself, and again at run time.
func (g *generator) constantContexts() {
	x := folder{g: g, late: true}.expression(g.between(1, 3))
	g.observe(x.t, x.late)
	small := binary(g.cast(g.types.int, binary(x.text, "&", "7")), "+", "1")
	name := g.fresh("c")
	switch kind := g.below(7); {
	case kind == 1 && g.has(Switch):
		g.line("switch (%s) {", x.late)
		g.line("case %s:", x.text)
		g.observe(g.types.int, "1")
		g.line("}")
	case kind == 2 && g.has(Arrays):
		g.observe(g.types.size, "sizeof(char["+small+"])")
	case kind == 3 && g.has(Bitfields):
		g.line("struct { unsigned bits : %s; } %s = {255};", small, name)
		g.observe(g.types.int, name+".bits")
	case kind == 4 && g.has(Designators|Arrays):
		g.line("char %s[] = {[%s] = 1};", name, small)
		g.observe(g.types.size, "sizeof "+name)
	case kind == 5 && g.has(Generic):
		g.line(`_Static_assert(%s == %s, "folded");`, x.text, g.literal(x.t, x.value))
	default:
		t := pick(g.Choices, x.t, g.anyScalar())
		g.line("%s%s = %s;", g.only(Globals, "static "), t.declare(name), x.text)
		g.observe(t, name)
	}
}

// floatingConstant converts and combines literals in a static initialiser. A
// product is never an operand, so there is nothing to fuse.
func (g *generator) floatingConstant() {
	converted := func() string {
		from := pick(g.Choices, g.anyFloat(), g.anyInteger())
		var x string
		switch {
		case from.class == integer:
			x = g.literal(from, g.boundary(from.bits)|1)
		case g.chance(50):
			x = strconv.Itoa(g.below(2000)) + "." + strconv.Itoa(g.between(1, 999)) + pick(g.Choices, "", "e-3", "e7") + from.suffix
		default:
			x = floatLiteral(from, 1+float64(g.word()>>40)*0x1p-20)
		}
		return g.cast(g.anyFloat(), x)
	}
	t, x := g.anyFloat(), converted()
	switch g.below(4) {
	case 1:
		x = binary(x, pick(g.Choices, "+", "-", "/"), converted())
	case 2:
		t, x = g.types.int, binary(x, pick(g.Choices, "<", "==", ">="), pick(g.Choices, converted(), g.cast(t, x)))
	case 3:
		t = g.anyInteger()
		x = g.cast(g.anyFloat(), strconv.FormatUint(g.word()%(t.greatest()/2), 10)+pick(g.Choices, ".75", ".0", "u"))
	}
	name := g.fresh("c")
	g.line("static %s = %s;", t.declare(name), x)
	g.observe(t, name)
	g.observe(t, g.cast(t, x))
}

// enumeration declares constants, some counting on from others, and selects
// among them. Whether an enum is signed is open, so its objects are read as int.
func (g *generator) enumeration() {
	tag := g.fresh("E")
	names := make([]string, g.between(2, 5))
	g.line("enum %s { %s };", tag, list(len(names), func(i int) string {
		names[i] = g.fresh("e")
		switch {
		case i > 0 && g.chance(20):
			return names[i] + " = " + binary(names[g.below(i)], pick(g.Choices, "-", "/", "|"), strconv.Itoa(g.between(1, 9)))
		case g.chance(50):
			return names[i] + " = " + g.cast(g.types.int, folder{g: g}.expression(g.below(3)).text) + " / 2"
		}
		return names[i]
	}))
	name := g.fresh("v")
	g.line("enum %s %s = %s;", tag, name, conditional(g.condition(0), pick(g.Choices, names...), pick(g.Choices, names...)))
	g.observe(g.types.int, g.cast(g.types.int, name))
	for _, enumerator := range names[len(names)-2:] {
		g.observe(g.types.int, binary(enumerator, pick(g.Choices, "<", "^", "/"), "-3"))
	}
}

// typeOfExpression observes what type the compiler gives to a literal, or to an
// operator's result, without evaluating it.
func (g *generator) typeOfExpression() {
	operand := func() string {
		if g.chance(50) {
			return g.cast(g.anyInteger(), g.atom(g.types.int))
		}
		value := pick[uint64](g.Choices, 1, 1<<15, 1<<31-1, 1<<31, 1<<32-1, 1<<32, 1<<63-1)
		digits := pick(g.Choices, strconv.FormatUint(value, 10), "0x"+strconv.FormatUint(value, 16), "0"+strconv.FormatUint(value, 8))
		return digits + pick(g.Choices, "", "", "u", "l", "UL", "ll", "LLu")
	}
	x := operand()
	switch g.below(5) {
	case 1:
		x = binary(x, pick(g.Choices, "&", "|", "<", "&&"), operand())
	case 2:
		x = binary(x, ">>", g.cast(g.anyInteger(), "1"))
	case 3:
		x = conditional(g.atom(g.types.int), x, operand())
	case 4:
		x = "(" + pick(g.Choices, "~", "+", "!") + x + ")"
	}
	if g.has(Generic) && g.chance(60) {
		arms := list(len(g.types.integers), func(i int) string { return g.types.integers[i].String() + ": " + strconv.Itoa(i) })
		g.observe(g.types.int, "_Generic("+x+", "+arms+", default: 99)")
		return
	}
	g.observe(g.types.size, "sizeof("+x+")")
	g.observe(g.types.int, binary(conditional("1", "-1", x), "<", "0"))
}
