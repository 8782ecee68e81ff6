package gen

import (
	"slices"
	"strconv"
)

func branchRules() []rule {
	return []rule{
		{name: "if", weight: 40, nests: true, write: (*generator).ifElse},
		{name: "correlated ifs", weight: 10, nests: true, write: (*generator).correlatedIfs},
		{name: "alike arms", weight: 10, write: (*generator).alikeArms},
		{name: "twin objects", weight: 5, needs: Globals, impure: true, write: (*generator).twinObjects},
		{name: "if chain", weight: 7, write: (*generator).ifChain},
		{name: "leave", weight: 10, write: (*generator).leave},
		{name: "switch", weight: 14, needs: Switch, nests: true, write: (*generator).switchStatement},
		{name: "switch of values", weight: 8, needs: Switch, write: (*generator).switchOfValues},
		{name: "forward goto", weight: 7, needs: Goto, nests: true, write: (*generator).forwardGoto},
		{name: "goto into a branch", weight: 3, needs: Goto, nests: true, write: (*generator).gotoIntoBranch},
	}
}

func (g *generator) ifElse() {
	g.line("if (%s) {", g.condition(g.below(2)))
	g.body()
	if g.chance(50) {
		g.line("} else {")
		g.body()
	}
	g.line("}")
}

// correlatedIfs tests one value twice, so that the first outcome says something
// about the second: the food of jump threading and range propagation.
func (g *generator) correlatedIfs() {
	t := g.likelyInteger()
	x, y := g.pair(t, 1)
	test := func() string {
		return binary(x, pick(g.Choices, "<", "<=", ">", ">=", "==", "!="), pick(g.Choices, y, y, g.constant(t)))
	}
	g.line("if (%s) {", test())
	g.scoped(func() {
		// The value is an operand here more often than any other.
		known := &variable{name: g.temporary(t, pick(g.Choices, x, y)), t: t, fixed: true}
		for range 3 {
			g.declare(known)
		}
		g.computeValue()
	})
	nested := g.chance(40)
	if !nested {
		g.line("}")
	}
	g.line("if (%s) {", test())
	g.body()
	g.line("}")
	if nested {
		g.line("}")
	}
}

// alikeArms starts both arms of an if with the same computation, and ends them
// with stores to the same place, so that a compiler can hoist the one and sink the other.
func (g *generator) alikeArms() {
	to := g.writable()
	shared, test := g.value(to.t), g.condition(0)
	arm := func() {
		x := g.temporary(to.t, shared)
		if g.chance(40) {
			g.updateInPlace()
		}
		g.line("%s = %s;", to.text, pick(g.Choices, binary(x, pick(g.Choices, "+", "-", "*"), g.atom(to.t)), x, g.atom(to.t)))
	}
	g.line("if (%s) {", test)
	arm()
	g.line("} else {")
	arm()
	g.line("}")
}

// twinObjects loads or stores a different object in each arm, which a compiler may make one access through a
// chosen address. Nothing else takes their addresses.
func (g *generator) twinObjects() {
	t := g.likelyScalar()
	first, second := g.fresh("g"), g.fresh("g")
	g.global("%s%s, %s;", g.sometimes(75, Base, "static "), t.declare(first), second)
	g.line("%s = %s;", first, g.valueOf(t))
	x, test := g.temporary(t, g.atom(t)), g.condition(0)
	if g.chance(50) {
		g.line("if (%s) %s = %s; else %s = %[3]s;", test, first, x, second)
	} else {
		g.line("if (%s) %s = %s; else %[2]s = %[4]s;", test, x, first, second)
		g.line("%s = %s;", first, g.valueOf(t))
		g.observe(t, x)
	}
	g.observe(t, first)
	g.observe(t, second)
}

// cases returns a switch's controlling expression and distinct labels, most of
// which it takes for some input.
func (g *generator) cases(count int) (tag string, labels []string) {
	t := g.likelyInteger()
	var values []uint64
	if g.chance(35) {
		tag = g.cast(t, g.atom(t))
		inputs := g.integerInputs(g.inputWidth(t))[g.suite.window:]
		for range count {
			values = append(values, t.wrap(pick(g.Choices, inputs[g.below(minRounds)], inputs[g.below(minRounds)], g.boundary(t.bits))))
		}
	} else {
		t = g.types.promoted(t)
		span := count + g.below(count+1)
		base, stride := pick(g.Choices, 0, 0, g.between(-9, 99)), pick(g.Choices, 1, 1, 1, 2, 7)
		tag = g.selector(span + 1)
		if stride > 1 {
			tag = binary(tag, "*", strconv.Itoa(stride))
		}
		if base != 0 {
			tag = binary(tag, "+", g.literal(g.types.int, uint64(base)))
		}
		tag = g.cast(t, tag)
		for i := range span {
			values = append(values, t.wrap(uint64(base+i*stride)))
		}
		shuffle(g.Choices, values)
		values = values[:count]
	}
	for i, value := range values {
		if !slices.Contains(values[:i], value) {
			labels = append(labels, g.literal(t, value))
		}
	}
	return tag, labels
}

func (g *generator) switchStatement() {
	tag, labels := g.cases(pick(g.Choices, g.between(2, 7), g.between(0, 7)))
	for i := range labels {
		labels[i] = "case " + labels[i]
	}
	if len(labels) == 0 || g.chance(70) {
		labels = slices.Insert(labels, len(labels)-g.below(len(labels)+1), "default")
	}
	g.line("switch (%s) {", tag)
	g.fn.depth++
	for i, label := range labels {
		if i < len(labels)-1 && g.chance(15) {
			g.line("%s:", label)
			continue
		}
		g.line("%s: {", label)
		g.scoped(func() { g.statements(1) })
		if !g.chance(25) {
			g.line("break;")
		}
		g.line("}")
	}
	g.fn.depth--
	g.line("}")
}

// switchOfValues only maps labels to values, so it may become a table or a bit test.
func (g *generator) switchOfValues() {
	t := g.likelyScalar()
	name := g.temporary(t, g.constant(t))
	g.mapLabels(t, name+" = %s; break;")
	g.deliver(t, name)
}

// returningSwitch calls a function that is little but such a switch.
func (g *generator) returningSwitch() {
	t := g.likelyScalar()
	g.call(g.defineHelper(helper{pure: true, result: t, params: []*ctype{g.likelyInteger()}}, func([]*variable) { g.mapLabels(t, "return %s;") }))
}

// mapLabels writes a switch each of whose arms is the format, with a constant of type t.
func (g *generator) mapLabels(t *ctype, arm string) {
	count := g.between(3, 9)
	if g.budget > 100 && g.chance(6) {
		count = g.between(10, 40)
	}
	tag, labels := g.cases(count)
	results := []string{g.constant(t), g.constant(t)}
	linear, few := t.class == integer && g.has(Integers) && g.chance(20), g.chance(30)
	g.line("switch (%s) {", tag)
	for _, label := range labels {
		switch {
		case linear:
			g.line("case %s: "+arm, label, g.cast(g.types.unsigned, label)+" * 3u + 1")
		case few:
			g.line("case %s: "+arm, label, pick(g.Choices, results...))
		default:
			g.line("case %s: "+arm, label, g.constant(t))
		}
	}
	if g.chance(35) {
		g.line("default: "+arm, g.constant(t))
	}
	g.line("}")
}

// ifChain is a switch written with ifs.
func (g *generator) ifChain() {
	t := g.likelyInteger()
	tag, labels := g.cases(g.between(3, 6))
	tag = g.temporary(g.types.promoted(t), tag)
	if g.has(Logic) && g.chance(40) {
		test := binary(tag, "==", labels[0])
		for _, label := range labels[1:] {
			test = binary(test, "||", binary(tag, "==", label))
		}
		if g.chance(50) {
			g.line("if (%s) %s;", test, g.anyUpdate(g.writable()))
		} else {
			g.deliver(g.types.int, test)
		}
		return
	}
	name, keyword := g.temporary(t, g.atom(t)), "if"
	for _, label := range labels {
		g.line("%s (%s == %s) %s = %s;", keyword, tag, label, name, pick(g.Choices, g.constant(t), g.atom(t)))
		keyword = "else if"
	}
	g.deliver(t, name)
}

// leave jumps out of the code around it, in any way that is open here.
func (g *generator) leave() {
	f := g.fn
	var ways []string
	if f.inLoop && g.has(Loops) {
		ways = append(ways, "break", "continue")
	}
	for _, label := range f.labels {
		ways = append(ways, "goto "+label)
	}
	if f.result == g.types.hash && f.depth > 0 {
		ways = append(ways, "return h")
	}
	if len(ways) == 0 {
		g.guardedUpdate()
		return
	}
	g.line("if (%s) %s;", g.condition(0), pick(g.Choices, ways...))
}

func (g *generator) forwardGoto() {
	f, label := g.fn, g.fresh("skip")
	g.line("if (%s) goto %s;", g.condition(0), label)
	f.labels = append(f.labels, label)
	g.block()
	f.labels = f.labels[:len(f.labels)-1]
	g.line("%s:;", label)
}

func (g *generator) gotoIntoBranch() {
	label := g.fresh("join")
	first, second := g.condition(0), g.condition(0)
	g.line("if (%s) goto %s;", first, label)
	g.line("if (%s) {", second)
	g.block()
	g.line("%s:", label)
	g.block()
	g.line("}")
}
