package gen

import (
	"fmt"
	"strconv"
	"strings"
)

// chunk is a part of the draft at file scope.
type chunk struct {
	text string
	// verbatim chunks hold what a tree cannot: directives and macro calls. They
	// go into the program as written, so they must be defined for every input.
	verbatim bool
}

// function is the state of the function being written.
type function struct {
	text   []byte
	indent int

	variables []*variable
	recent    []operand // expressions in scope that may be repeated
	outputs   []*variable
	written   []*variable // arrays that a vector loop has filled
	labels    []string    // those that a goto here may jump forwards to

	// result is nil where a return statement is not allowed.
	result *ctype
	// pure functions touch nothing outside themselves, so any expression may call them.
	pure bool
	// lanes says that the code is a loop body meant for vectorising.
	lanes bool
	// inLoop says that break and continue are allowed.
	inLoop bool

	level  int // how many functions wait for this one to be written
	depth  int // of nested statements
	repeat int // how often the current statement may run in one call
	lines  int
	cost   int // how many statements one call may run
}

// line writes one line of the current function, and charges it to the budget.
func (g *generator) line(format string, arguments ...any) {
	f := g.fn
	if strings.HasPrefix(format, "}") {
		f.closeBrace()
	} else {
		g.budget--
		f.lines++
		f.cost += f.repeat
	}
	if !strings.HasPrefix(format, "#") {
		for range f.indent {
			f.text = append(f.text, "  "...)
		}
	}
	f.text = append(fmt.Appendf(f.text, format, arguments...), '\n')
	if strings.HasSuffix(format, "{") {
		f.indent++
	}
}

// define collects what write writes as a chunk of its own, which stands before
// the function that was being written.
func (g *generator) define(write func()) *function {
	outer, inner := g.fn, &function{repeat: 1}
	if outer != nil {
		inner.level = outer.level + 1
	}
	g.fn = inner
	write()
	g.fn = outer
	g.chunks = append(g.chunks, chunk{text: string(inner.text)})
	return inner
}

// defineVerbatim is define for a verbatim chunk.
func (g *generator) defineVerbatim(write func()) {
	g.define(write)
	g.chunks[len(g.chunks)-1].verbatim = true
}

// global writes one declaration at file scope.
func (g *generator) global(format string, arguments ...any) {
	g.chunks = append(g.chunks, chunk{text: fmt.Sprintf(format, arguments...) + "\n"})
}

// once reports whether key is asked for the first time in this program.
func (g *generator) once(key string) bool {
	first := !g.declared[key]
	g.declared[key] = true
	return first
}

// fresh returns a name that the program has not used.
func (g *generator) fresh(prefix string) string {
	g.names[prefix]++
	return prefix + strconv.Itoa(g.names[prefix])
}

// only returns text if the features are on.
func (g *generator) only(features Features, text string) string {
	if g.has(features) {
		return text
	}
	return ""
}

// sometimes returns text, by chance and if the features are on.
func (g *generator) sometimes(percent int, features Features, text string) string {
	if g.has(features) && g.chance(percent) {
		return text
	}
	return ""
}

// list returns the results of item for 0 to count-1, separated by commas.
func list(count int, item func(int) string) string {
	var text strings.Builder
	for i := range count {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(item(i))
	}
	return text.String()
}

func binary(x, op, y string) string { return "(" + x + " " + op + " " + y + ")" }

func conditional(test, yes, no string) string { return "(" + test + " ? " + yes + " : " + no + ")" }
