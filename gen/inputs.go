package gen

import (
	"fmt"
	"strconv"
)

// Inputs come from volatile tables, one for each width. A suite slides a window
// over them, so that neighbouring values meet as operands.
const (
	inputCount = 64
	minRounds  = 12
	maxRounds  = 32
	maxOffset  = 7 // of one input from the first of its round
)

// neighbours returns for each position whether it repeats the value before it
// (0), differs by one, or is drawn afresh (2). All tables share this, so inputs
// of different types are alike in the same rounds.
func (g *generator) neighbours() []int {
	if g.steps == nil {
		g.steps = make([]int, inputCount)
		for i := range g.steps {
			g.steps[i] = 2
			if i > 0 && g.chance(28) {
				g.steps[i] = pick(g.Choices, 0, 0, 0, 0, 1, -1)
			}
		}
	}
	return g.steps
}

// integerInputs returns the values of the table of a width.
func (g *generator) integerInputs(bits int) []uint64 {
	if g.inputs[bits] == nil {
		values := make([]uint64, inputCount)
		for i, step := range g.neighbours() {
			if step == 2 {
				values[i] = g.boundary(bits)
			} else {
				values[i] = (&ctype{bits: bits, signed: true}).wrap(values[i-1] + uint64(step))
			}
		}
		g.inputs[bits] = values
	}
	return g.inputs[bits]
}

// inputWidth returns the width of the values that the suite feeds to a type. A
// tame suite's are so small that signed arithmetic on them stays as it was
// written, where boundary values would have it repaired.
func (g *generator) inputWidth(t *ctype) int {
	if g.suite.tame {
		return max(8, t.bits/4)
	}
	return max(8, t.bits)
}

// input returns the input of an arithmetic type at an index below inputCount.
func (g *generator) input(t *ctype, index string) string {
	if t.class == floating {
		return g.floatInput(t, index)
	}
	bits := g.inputWidth(t)
	name, stored := "in"+strconv.Itoa(bits), g.types.sized(bits, true)
	return g.lookUp(name, stored, index, func(i int) string { return g.literal(stored, g.integerInputs(bits)[i]) })
}

// countInput returns an input from 1 to limit-1, for a shift, a divisor or a loop.
func (g *generator) countInput(limit int, index string) string {
	return g.lookUp("below"+strconv.Itoa(limit), g.types.sized(8, false), index, func(int) string {
		return strconv.Itoa(pick(g.Choices, g.between(1, limit-1), g.between(1, limit-1), g.between(1, limit-1), limit-1))
	})
}

// lookUp reads a table, which it declares on first use: as an array, or as a
// function where there are no global arrays.
func (g *generator) lookUp(name string, t *ctype, index string, value func(int) string) string {
	if g.has(Arrays | Globals) {
		if g.once(name) {
			g.global("%s%s = {%s};", g.only(Qualifiers, "volatile "), arrayOf(t, inputCount).declare(name), list(inputCount, value))
		}
		return name + "[" + index + "]"
	}
	if g.once(name) {
		g.lookUpFunction(name, t, value)
	}
	return name + "(" + index + ")"
}

func (g *generator) lookUpFunction(name string, t *ctype, value func(int) string) {
	const entries = 13 // a table of ifs is long, so it repeats sooner
	text := fmt.Sprintf("%s%s(int i) {\ni = i %% %d;\n", g.static(), t.declare(name), entries)
	for i := range entries - 1 {
		text += fmt.Sprintf("if (i == %d) return %s;\n", i, value(i))
	}
	g.global("%sreturn %s;\n}", text, value(entries-1))
}

// floatInput is input for a floating type. Where the suite
// is not tame, main first plants infinities and NaNs, which have no literals.
func (g *generator) floatInput(t *ctype, index string) string {
	name := "real" + strconv.Itoa(t.bits) + t.suffix
	if !g.suite.tame {
		name = "edge" + strconv.Itoa(t.bits) + t.suffix
	}
	if !g.suite.tame && !g.declared[name] && g.has(Arrays|Globals|Qualifiers) {
		if g.once("huge") {
			g.global("volatile double huge = 1e300;")
		}
		for at := g.below(8); at < inputCount-1; at += g.between(7, 16) {
			special := pick(g.Choices, "huge * 1e300", "huge * 1e300 * 0", "huge * -1e300", "huge * 1e300 * 0")
			g.setup = append(g.setup, fmt.Sprintf("%s[%d] = %s;", name, at, special))
		}
	}
	var previous float64
	return g.lookUp(name, t, index, func(i int) string {
		switch step := g.neighbours()[i]; step {
		case 2:
			previous = g.floatValue(t, g.suite.tame)
		case 1, -1:
			previous = -previous
		}
		return floatLiteral(t, previous)
	})
}
