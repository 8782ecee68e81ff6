package compiler_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/interp"
)

var (
	operations = flag.Int("operations", 150, "number of random operations on each family of types")
	signatures = flag.Int("signatures", 40, "number of random signatures that hold those types")
)

// A machine is a target with a back end, and the commands that build and run its programs.
type machine struct {
	model             *types.Model
	reference, runner []string
	linker            string
}

func machines() []machine {
	return []machine{
		{types.AMD64().InDialect(types.GNU23), []string{"gcc-16.2.0"}, []string{"env"}, "gcc"},
		{
			types.ARM64().InDialect(types.GNU23), []string{
				"clang-23.1.3", "--target=aarch64-linux-gnu", "-ffp-contract=off",
				"-Xclang", "-fexperimental-max-bitint-width=1024",
			},
			[]string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}, "aarch64-linux-gnu-gcc",
		},
	}
}

func (m machine) need(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("the tools are those of x86-64 Linux")
	}
	testenv.Need(t, m.reference[0], m.runner[0], m.linker)
}

func command(t *testing.T, input string, words ...string) string {
	t.Helper()
	var problems strings.Builder
	run := exec.CommandContext(t.Context(), words[0], words[1:]...)
	run.Stdin, run.Stderr = strings.NewReader(input), &problems
	output, err := run.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", words, err, &problems)
	}
	return string(output)
}

func (m machine) analyze(t *testing.T, text string) *sema.Unit {
	t.Helper()
	unit := compiler.Analyze("test.c", text, compiler.Options{Model: m.model})
	if err := unit.Err(); err != nil {
		t.Fatal(err)
	}
	return unit
}

func (m machine) ourObject(t *testing.T, text string, level int) string {
	t.Helper()
	config := &compiler.Config{}
	config.Level, config.Verify = level, true
	assembly, err := compiler.Assembly(m.analyze(t, text), config)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "ours.o")
	command(t, string(assembly), m.linker, "-c", "-xassembler", "-", "-o", path)
	return path
}

func (m machine) referenceObject(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "reference.o")
	command(t, text, append(slices.Clone(m.reference), "-w", "-std=gnu23", "-c", "-xc", "-", "-o", path)...)
	return path
}

func (m machine) run(t *testing.T, objects ...string) string {
	t.Helper()
	path, linker := filepath.Join(t.TempDir(), "program"), m.linker
	if len(m.reference) == 1 {
		linker = m.reference[0] // whose library has the routines for _BitInt
	}
	command(t, "", append([]string{linker, "-o", path}, objects...)...)
	return command(t, "", append(slices.Clone(m.runner), path)...)
}

// A number is a type in a generated program. A vector or a complex type has lanes.
type number struct {
	name     string
	width    int // of an integer; 0 for a floating type
	signed   bool
	lane     *number
	lanes    int
	isVector bool
}

type wideGenerator struct {
	*rand.Rand
	declarations map[string]string // of the types, each with a function that prints its values
	used         map[string]string // those of the statements that were kept
}

func (g *wideGenerator) pick(words ...string) string { return words[g.IntN(len(words))] }

func (g *wideGenerator) declare(n number, spelling, show string) number {
	g.declarations[n.name] = fmt.Sprintf("typedef %s %s;\nstatic void show_%[2]s(%[2]s x) { %s; }\n", spelling, n.name,
		show)
	return n
}

func (g *wideGenerator) integer(spelling string, width int) number {
	n := number{width: width, signed: g.IntN(2) == 0}
	spelling = map[bool]string{true: "signed ", false: "unsigned "}[n.signed] + spelling
	n.name = "a_" + strings.NewReplacer(" ", "_", "(", "", ")", "").Replace(spelling)
	return g.declare(n, spelling, fmt.Sprintf(`for (int i = 0; i < %d; i += 64) printf(" %%llx", (unsigned long long)(x >> i))`, width))
}

func (g *wideGenerator) standard() number {
	size := g.IntN(4)
	return g.integer([]string{"char", "short", "int", "long"}[size], 8<<size)
}

func (g *wideGenerator) bitInt() number {
	widths := []int{2, 7, 8, 13, 31, 32, 33, 46, 63, 64, 65, 100, 127, 128, 129, 191, 192, 256, 575, 1024}
	width := widths[g.IntN(len(widths))]
	return g.integer(fmt.Sprintf("_BitInt(%d)", width), width)
}

func (g *wideGenerator) floating(spellings ...string) number {
	spelling := g.pick(spellings...)
	n := number{name: "a_" + strings.ReplaceAll(spelling, " ", "_"), signed: true}
	return g.declare(n, spelling, `x == x ? printf(" %La", (long double)x) : printf(" nan")`)
}

func (g *wideGenerator) complexOf(part number) number {
	n := number{name: "complex_" + part.name, lane: &part, lanes: 2}
	spelling := "_Complex " + strings.ReplaceAll(part.name[len("a_"):], "_", " ")
	return g.declare(n, strings.Replace(spelling, "  Float", " _Float", 1),
		fmt.Sprintf("show_%s(__real__ x), show_%[1]s(__imag__ x)", part.name))
}

func (g *wideGenerator) vectorOf(lane number, lanes int) number {
	n := number{name: fmt.Sprintf("vector%d_%s", lanes, lane.name), lane: &lane, lanes: lanes, isVector: true}
	spelling := fmt.Sprintf("%s __attribute__((vector_size(%d * sizeof(%[1]s))))", lane.name, lanes)
	return g.declare(n, spelling, fmt.Sprintf("for (int i = 0; i < %d; i++) show_%s(x[i])", lanes, lane.name))
}

// member returns a type of a family.
func (g *wideGenerator) member(family string) number {
	switch family {
	case "int128":
		return g.integer("__int128", 128)
	case "bitint":
		return g.bitInt()
	case "float16":
		return g.floating("_Float16")
	case "complex":
		if g.IntN(3) == 0 {
			return g.complexOf(g.integer("int", 32))
		}
		return g.complexOf(g.floating("float", "double", "long double"))
	}
	if g.IntN(4) == 0 {
		return g.vectorOf(g.floating("float", "double"), 2<<g.IntN(3))
	}
	return g.vectorOf(g.standard(), 2<<g.IntN(4))
}

// value returns a constant. A small one is seldom the cause of an overflow, and a valid shift count.
func (g *wideGenerator) value(n number, small bool) string {
	switch {
	case n.isVector:
		lanes := make([]string, n.lanes)
		for i := range lanes {
			lanes[i] = g.value(*n.lane, small || n.lane.signed)
		}
		return "(" + n.name + "){" + strings.Join(lanes, ", ") + "}"
	case n.lane != nil:
		return fmt.Sprintf("(%s)(%d + %di)", n.name, g.IntN(65)-32, g.IntN(17)-8)
	case n.width == 0 && small:
		return fmt.Sprintf("(%s)(%d * 0.25)", n.name, g.IntN(81)-40)
	case n.width == 0:
		return fmt.Sprintf("(%s)%s0x%xp%d", n.name, g.pick("", "-"), g.Uint64()>>g.IntN(64)>>11, g.IntN(70)-60)
	case small:
		return fmt.Sprintf("(%s)%d", n.name, 1+g.IntN(min(n.width-1, 11)))
	}
	digits := "0x0"
	for range g.IntN(min(n.width/4+2, 255)) + 1 {
		digits += g.pick("0", "f", "f", strconv.FormatUint(g.Uint64N(16), 16))
	}
	return fmt.Sprintf("(%s)%s%suwb", n.name, g.pick("", "~"), digits)
}

// operation returns a statement that prints the result of one operation on a type of a family.
func (g *wideGenerator) operation(family string) string {
	left := g.member(family)
	right, result, small := left, left, left.width == 0 && g.IntN(2) == 0
	isInteger := cmp.Or(left.lane, &left).width > 0 && (left.lane == nil || left.isVector)
	expression := "a " + g.pick("+", "-", "*", "/") + " b"
	switch choice := g.IntN(10); {
	case choice < 2 && isInteger:
		expression = "a " + g.pick("%", "&", "|", "^") + " b"
	case choice == 2 && isInteger:
		expression, small = "a "+g.pick("<<", ">>")+" b", true
		if left.lane == nil {
			expression = fmt.Sprintf("a %s (b * %d %% %d)", g.pick("<<", ">>"), g.IntN(200), left.width)
		}
	case choice == 3 && isInteger:
		expression = g.pick("-a", "~a", "(t = a, t++, t)", "(t = a, --t)", "(t = a, t ^= b)")
	case choice == 3:
		expression = g.pick("-a", "(t = a, t += b)", "(t = a, t *= b)")
	case choice == 4 && left.lane != nil && !left.isVector:
		expression = g.pick("a == b", "a != a", "~a", "!a", "a * __imag__ b", "__real__ a - b")
	case choice == 4:
		expression = "a " + g.pick("<", "<=", "==", "!=", ">", ">=") + " b"
	case choice < 8 && left.isVector:
		return g.vectorOperation(left)
	case choice == 5: // a conversion from another type
		right, expression = g.other(), "b"
	case choice == 6:
		result, expression = g.other(), "a"
	case choice == 7 && isInteger:
		right, result = g.anyInteger(), g.anyInteger()
		expression = g.pick("a + b", "a / b", "a < b",
			"__builtin_"+g.pick("add", "sub", "mul")+"_overflow(a, b, &r) ? r : ~r")
	case choice == 8 && isInteger && left.lane == nil:
		expression = g.bitOperation(left)
	}
	return g.statement(left, right, result, expression, small)
}

func (g *wideGenerator) bitOperation(n number) string {
	switch {
	case g.IntN(2) == 0:
		width := 2 + g.IntN(n.width-1)
		return fmt.Sprintf("({ struct { char c : 3; %s f : %d; } s = {1, a}; s.c = 2; (%[1]s)s.f; })", n.name, width)
	case n.signed:
		return "__builtin_" + g.pick("clrsbg", "ffsg") + "(a)"
	}
	return "__builtin_" + g.pick("clzg(a, 9)", "ctzg(a, 9)", "popcountg(a)", "parityg(a)", "stdc_bit_floor(a)",
		"stdc_leading_ones(a)", "stdc_first_trailing_zero(a)", "stdc_rotate_left(a, 77)", "stdc_bit_width(a)")
}

func (g *wideGenerator) vectorOperation(n number) string {
	if g.IntN(3) == 0 {
		to := g.vectorOf(g.standard(), n.lanes)
		return g.statement(n, n, to, "__builtin_convertvector(a, "+to.name+")", true)
	}
	indices := make([]string, n.lanes)
	for i := range indices {
		indices[i] = strconv.Itoa(g.IntN(2 * n.lanes))
	}
	return g.statement(n, n, n, g.pick("__builtin_shufflevector(a, b, "+strings.Join(indices, ", ")+")", "a + b[1]",
		"3 - a",
		"(t = a, t[(unsigned)(a[0] != 0)] = b[0], t)", "b[0] ? a : b", "("+n.name+")(a > b)"), false)
}

func (g *wideGenerator) anyInteger() number {
	return []func() number{g.standard, g.bitInt, func() number { return g.member("int128") }}[g.IntN(3)]()
}

func (g *wideGenerator) other() number {
	if g.IntN(2) == 0 {
		return g.floating("float", "double", "long double")
	}
	return g.anyInteger()
}

// statement computes with variables, or with constants that the front end can fold.
func (g *wideGenerator) statement(left, right, result number, expression string, small bool) string {
	storage := g.pick("volatile", "static volatile", "", "constexpr")
	if storage != "volatile" && left.isVector {
		storage = ""
	}
	if result.width > 0 && result.lane == nil && g.IntN(2) == 0 {
		// Passing the result would hide wrong bits above its width.
		expression = fmt.Sprintf("(%s)(%s)", result.name, expression)
		width := min(result.width+37, 1024)
		result = g.integer(fmt.Sprintf("_BitInt(%d)", width), width)
	}
	return fmt.Sprintf("{ %[1]s %[2]s a = %[3]s; %[1]s %[4]s b = %[5]s; %[2]s t; %[6]s r; "+
		"show_%[6]s((%[6]s)(%[7]s)); }",
		storage, left.name, g.value(left, false), right.name, g.value(right, small), result.name, expression)
}

func (g *wideGenerator) prologue() string {
	text := "int printf(const char *, ...);\n"
	for _, name := range slices.Sorted(maps.Keys(g.declarations)) {
		text += g.declarations[name]
	}
	return text
}

var onlyInGCC = regexp.MustCompile(`__builtin_(stdc|clrsbg|ffsg|parityg)|vector.*(t\+\+|--t)|_BitInt.*mul_overflow`)

// definedOperations returns a program of operations, without those that are undefined or unspecified, and its output.
func (m machine) definedOperations(t *testing.T, g *wideGenerator, family string, count int) (text, output string, kept []string) {
	for len(kept) < count {
		g.declarations = map[string]string{}
		statement := g.operation(family)
		if len(m.reference) > 1 && onlyInGCC.MatchString(statement) {
			continue
		}
		unit := m.analyze(t, g.prologue()+"int main(void) "+statement)
		result := interp.Judge(t.Context(), unit, interp.Options{})
		if slices.ContainsFunc(result.Notes, func(n ir.Note) bool { return n.Choice == ir.ChoicePadding }) {
			t.Errorf("%s\nreads no padding, but:\n%s", statement, result.Report(source.Plain, unit.Set))
		}
		if result.Outcome == interp.Exited && len(result.Notes) == 0 &&
			len(unit.Diagnostics.AtLeast(source.Violation)) == 0 {
			kept, output = append(kept, statement), output+string(result.Stdout)+"\n"
			text += fmt.Sprintf("static void f%d(void) %s\n", len(kept), statement)
			maps.Copy(g.used, g.declarations)
		}
	}
	g.declarations = g.used
	text = g.prologue() + text + "int main(void) {\n"
	for i := range kept {
		text += fmt.Sprintf("f%d(), printf(\"\\n\");\n", i+1)
	}
	return text + "}\n", output, kept
}

// TestWideTypesAgree holds the interpreter, the back ends and gcc or clang together.
func TestWideTypesAgree(t *testing.T) {
	const batch = 1000
	for target, m := range machines() {
		for _, family := range []string{"int128", "bitint", "vector", "complex", "float16"} {
			t.Run(m.model.Name+"/"+family, func(t *testing.T) {
				m.need(t)
				for done := 0; done < *operations; done += batch {
					g := &wideGenerator{Rand: rand.New(rand.NewPCG(uint64(target), uint64(done))),
						used: map[string]string{}}
					text, want, statements := m.definedOperations(t, g, family, min(batch, *operations-done))
					for name, object := range map[string]string{
						m.reference[0]: m.referenceObject(t, text), "-O0": m.ourObject(t, text, 0),
						"-O2": m.ourObject(t, text, 2),
					} {
						got := strings.Split(m.run(t, object), "\n")
						for i, line := range strings.Split(want, "\n")[:len(statements)] {
							if got[i] != line {
								t.Errorf("%s\n%s gives%s\nand the interpreter%s", statements[i], name, got[i], line)
							}
						}
					}
				}
			})
		}
	}
}

// A passed is the type of a parameter, with an initialiser and a statement that prints the variable %[1]s.
type passed struct{ name, value, show string }

func (g *wideGenerator) passed(depth int) passed {
	if depth == 0 || g.IntN(3) > 0 {
		n := g.member(g.pick("int128", "bitint", "vector", "vector", "complex", "float16", "float16"))
		// The psABIs say nothing of vectors of less than 8 bytes, and gcc and clang differ.
		if g.IntN(4) == 0 || n.isVector && n.lane.width > 0 && n.lanes*n.lane.width < 64 {
			n = g.other()
		}
		return passed{n.name, g.value(n, false), "show_" + n.name + "(%[1]s);"}
	}
	p, keyword, members := passed{value: "{"}, g.pick("struct", "struct", "union"), ""
	member := g.passed(depth - 1)
	for i := range 1 + g.IntN(4) {
		if g.IntN(3) == 0 {
			member = g.passed(depth - 1)
		}
		members += fmt.Sprintf("%s m%d; ", member.name, i)
		if i == 0 || keyword == "struct" {
			p.value += member.value + ", "
			p.show += strings.ReplaceAll(member.show, "%[1]s", fmt.Sprintf("%%[1]s.m%d", i))
		}
	}
	p.name, p.value = fmt.Sprintf("with%d_%d", depth, len(g.declarations)), p.value+"}"
	g.declarations[p.name] = fmt.Sprintf("typedef %s { %s} %s;\n", keyword, members, p.name)
	return p
}

// signature returns the prototype and the definition of a function that prints its arguments, and a call of it.
func (g *wideGenerator) signature(name string) (prototype, definition, call string) {
	result, count := g.passed(2), 1+g.IntN(9)
	fixed := count - g.IntN(count)*g.IntN(2)
	var params, args []string
	for i := range count {
		p, variable := g.passed(2), fmt.Sprintf("p%d", i)
		if i >= fixed && (strings.HasPrefix(p.name, "a_float") || strings.Contains(p.name, "char") ||
			strings.Contains(p.name, "short")) {
			continue // it might be promoted
		}
		call, args = call+fmt.Sprintf("%s %s = %s; ", p.name, variable, p.value), append(args, variable)
		if i < fixed {
			params = append(params, p.name+" "+variable)
		} else {
			definition += fmt.Sprintf("%s %s = __builtin_va_arg(list, %[1]s); ", p.name, variable)
		}
		definition += fmt.Sprintf(p.show, variable)
	}
	if fixed < count {
		params, definition = append(params, "..."),
			"__builtin_va_list list; __builtin_c23_va_start(list); "+definition+"__builtin_va_end(list); "
	}
	prototype = fmt.Sprintf("%s %s(%s)", result.name, name, strings.Join(params, ", "))
	definition = fmt.Sprintf("%s { %s %s r = %s; return r; }\n", prototype, definition, result.name, result.value)
	call = fmt.Sprintf("{ %s%s r = %s(%s); %s printf(\"\\n\"); }\n", call, result.name, name, strings.Join(args, ", "),
		fmt.Sprintf(result.show, "r"))
	return prototype + ";\n", definition, call
}

// TestWideTypesArePassedAsByOthers calls to and from the reference compiler's code.
func TestWideTypesArePassedAsByOthers(t *testing.T) {
	for target, m := range machines() {
		t.Run(m.model.Name, func(t *testing.T) {
			m.need(t)
			g := &wideGenerator{Rand: rand.New(rand.NewPCG(uint64(target), 1)), declarations: map[string]string{}}
			var prototypes, definitions, calls []string
			for i := range *signatures {
				prototype, definition, call := g.signature(fmt.Sprint("f", i))
				prototypes, definitions, calls = append(prototypes, prototype), append(definitions, definition),
					append(calls, call)
			}
			callee := g.prologue() + strings.Join(definitions, "")
			caller := g.prologue() + strings.Join(prototypes, "") + "int main(void) {\n" + strings.Join(calls, "") +
				"}\n"
			theirCaller, theirCallee := m.referenceObject(t, caller), m.referenceObject(t, callee)
			want := strings.Split(m.run(t, theirCaller, theirCallee), "\n")
			for _, level := range []int{0, 2} {
				for side, objects := range map[string][]string{
					"caller": {m.ourObject(t, caller, level), theirCallee},
					"callee": {theirCaller, m.ourObject(t, callee, level)},
				} {
					for i, line := range strings.Split(m.run(t, objects...), "\n")[:len(definitions)] {
						if line != want[i] {
							t.Errorf("as the %s at -O%d of\n%swe print%s\nand not%s", side, level, definitions[i], line,
								want[i])
						}
					}
				}
			}
		})
	}
}
