package gen

// Every function folds what it computes into its variable h, and so into the
// output. Where int is the only type, h stays below a modulus.
const smallModulus = "1000003"

// observe makes the value of x, of an arithmetic type, reach the output.
func (g *generator) observe(t *ctype, x string) {
	if t.class == floating {
		x = g.floatBits(t, x)
	}
	if g.types.hash.signed {
		g.line("h = (h * 31 + %s %% 10007) %% %s;", x, smallModulus)
		return
	}
	g.line("h = h * 1000003 + %s;", x)
}

// deliver is observe, but prefers a plain store to one of the unit's outputs,
// which costs the compiler less and lets it work in the value's own width.
func (g *generator) deliver(t *ctype, x string) {
	if out := g.takeOutput(t); out != nil {
		g.line("%s = %s;", out.name, x)
	} else {
		g.observe(t, x)
	}
}

// takeOutput returns an output like t that the unit has not written, or nil.
func (g *generator) takeOutput(t *ctype) *variable {
	f := g.fn
	for i, out := range f.outputs {
		if f.repeat == 1 && out.t.class == t.class && out.t.bits == t.bits {
			f.outputs = append(f.outputs[:i:i], f.outputs[i+1:]...)
			return out
		}
	}
	return nil
}

// observeAll observes every scalar of an object.
func (g *generator) observeAll(p place) {
	g.eachLeaf(p, "0", func(leaf place, _ string) { g.observe(leaf.t, leaf.text) })
}

// observeVariable observes a small variable whole, and a large one by samples.
func (g *generator) observeVariable(v *variable) {
	switch {
	case v.t.isArithmetic():
		g.deliver(v.t, v.name)
	case v.t.class != pointer && v.t.leaves()*g.fn.repeat <= 6:
		g.observeAll(place{v.name, v.t})
	default:
		for range g.between(1, 2) {
			leaf := g.leaf(v)
			g.observe(leaf.t, leaf.text)
		}
	}
}

// floatBits turns a floating value into an integer. All NaNs give the same one,
// since C does not say which NaN an operation yields.
func (g *generator) floatBits(t *ctype, x string) string {
	if g.once("bits") {
		if g.has(Unions) {
			g.global(`%sunsigned long long bits(double x) {
	union { double real; unsigned long long word; } both;
	both.real = x;
	return x != x ? 1 : both.word;
}`, g.static())
		} else {
			g.global(`%sunsigned long long bits(double x) {
	return x > -1e12 && x < 1e12 ? (long long)(x * 1048576) : x > 0 ? 1 : x < 0 ? 2 : 3;
}`, g.static())
		}
	}
	if t.bits <= 64 {
		return "bits(" + x + ")"
	}
	if g.once("long_bits") {
		g.global(`%sunsigned long long long_bits(long double x) {
	return bits((double)x) + bits((double)(x - (double)x));
}`, g.static())
	}
	return "long_bits(" + x + ")"
}
