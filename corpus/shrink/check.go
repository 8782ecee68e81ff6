package shrink

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/lexical"
	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/interp"
)

// level is how much of the input diffcc understands, and so how much it promises of every candidate.
type level uint8

const (
	unreadable level = iota
	compiles         // the front end accepts it
	compared         // and the reference's build runs to its end
	defined          // and the interpreter runs it to its end
)

// fallback says how a text is shrunk that is understood no further.
func (l level) fallback() string {
	switch l {
	case compared:
		return "comparing with the reference until the program is short and defined"
	case compiles:
		return "falling back on edits by declarations, brackets, lines and tokens; the result need not run"
	}
	return "falling back on edits by brackets, lines and tokens; the result need not be valid C"
}

// spareSteps is how much longer than twice its parent's a candidate's run may be.
const spareSteps = 20_000

// program is the input or a candidate that has passed the in-process checks.
type program struct {
	text string
	size size
	// printed says that text was printed from tree, and so needs no -I or -D.
	printed bool
	tree    typed.Text
	tokens  *lexical.File  // made when first needed
	indexed *typed.Program // likewise

	unit     *sema.Unit
	warnings warnings
	expected oracle.Behaviour

	interpreted     bool   // the interpreter runs it to its end
	defined         bool   // and judges it, which in a comparison needs that it depends on nothing unspecified
	doubt           string // otherwise, if it was asked: why it does not
	undefined       string // the kind of undefined behaviour at which the interpreter stopped, if it did
	covered, valued bool   // the reference has recorded its coverage, and its values

	carved        bool           // it makes one call of the program before it, and prints what that did
	symptom       oracle.Symptom // once it has been tried
	headerChecked bool           // it keeps the symptom with its first comment
}

// isCompared reports whether only the reference says that p's behaviour is wrong.
func (p *program) isCompared() bool { return p.symptom.Ran() && !p.defined }

// checker makes the in-process checks.
type checker struct {
	level      level
	input      oracle.Program
	model      *types.Model
	workspaces *interp.Workspaces
	// runTime says that the symptom shows when the program runs, as far as is known.
	runTime bool
	split   bool // candidates are printed in two parts
	avoid   gen.Features
	// verbatim, if set, is put back into every printed candidate.
	verbatim *verbatim
	// library holds the type of each function or object that the input uses and does not define.
	library   map[string]string
	undefined []string     // the kinds of undefined behaviour that the input was seen to have
	others    []*sema.Unit // the other files of the program, which stay as they are
}

// newChecker examines the input. If that is not defined, unjudged says why.
func newChecker(ctx context.Context, g *goal, avoid gen.Features) (c *checker, input *program, unjudged string) {
	c = &checker{
		level: defined, input: g.input, model: g.judge.Model(), workspaces: &g.judge.Workspaces,
		split: g.symptom.Part != 0, runTime: g.script != "" || g.symptom.Ran(),
	}
	input = &program{text: string(g.input.Text)}
	input.size = measure(input.text)
	for _, file := range g.input.Units() {
		unit := file.Analyze(c.model)
		if fatal := unit.Diagnostics.AtLeast(source.Unsupported); len(fatal) > 0 {
			c.level, c.runTime = unreadable, false
			input.doubt = unit.Set.Position(fatal[0].Pos).String() + ": " + fatal[0].Message
			return c, input, "the front end cannot read it: " + input.doubt
		}
		c.others = append(c.others, unit)
	}
	input.unit, c.others = c.others[0], c.others[1:]
	c.avoid, c.library = avoid&^gen.Uses(input.unit.File), libraryOf(input.unit.File)
	if _, declared := c.library["printf"]; !declared && c.avoid&gen.Printf == 0 {
		c.library["printf"] = typed.PrintfType().String()
	}
	input.warnings = warningsOf(input.unit, c.runTime)
	switch {
	case g.comparing && !c.isShortAndDefined(ctx, input, shortRun):
		// A function that never runs may lose its return statements.
		c.level, input.warnings[noReturn], input.expected = compared, true, g.symptom.Expected
		c.undefined = []string{input.undefined}
	case !g.comparing && !c.interpret(ctx, input, g.steps()):
		c.level, c.runTime = compiles, false
	default:
		return c, input, ""
	}
	return c, input, "the interpreter cannot run it: " + input.doubt
}

func libraryOf(file *syntax.File) map[string]string {
	library := map[string]string{}
	for _, symbol := range file.Symbols {
		if symbol.Used && symbol.Linkage != syntax.NoLinkage && (!symbol.Defined || symbol.InlineOnly) {
			library[symbol.Name] = symbol.Type.String()
		}
	}
	return library
}

// interpret runs p, and reports whether it is defined.
func (c *checker) interpret(ctx context.Context, p *program, steps int64) bool {
	examination, run := c.examine(ctx, p, steps)
	for _, note := range run.Notes {
		p.warnings[note.Choice.String()] = true
	}
	p.expected, p.doubt, p.defined = examination.Expected, examination.Unjudged, examination.Unjudged == ""
	p.interpreted = p.defined
	return p.defined
}

// isShortAndDefined is interpret for a program that is shrunk by comparison unless it depends on nothing unspecified.
func (c *checker) isShortAndDefined(ctx context.Context, p *program, steps int64) bool {
	examination, run := c.examine(ctx, p, steps)
	if run.Outcome == interp.Undefined {
		p.undefined = undefinedKind(run.Stop.Message)
	}
	p.expected, p.doubt = examination.Expected, cmp.Or(examination.Unjudged, examination.Unspecified)
	p.interpreted, p.defined = examination.Unjudged == "", p.doubt == ""
	return p.defined
}

func (c *checker) examine(ctx context.Context, p *program, steps int64) (*oracle.Examination, *interp.Result) {
	units := append([]*sema.Unit{p.unit}, c.others...)
	run, files := interp.JudgeAll(ctx, units, interp.Options{Steps: steps, Reuse: c.workspaces})
	return oracle.InterpretedAll(c.input, units, files, run), run
}

func (c *checker) analyze(text string, printed bool, defines ...string) *sema.Unit {
	if printed {
		return oracle.Program{Name: c.input.Name, Text: []byte(text), Defines: defines}.Analyze(c.model)
	}
	return c.input.With([]byte(text)).Analyze(c.model)
}

// text returns the candidate with exactly this text, or nil if it is no acceptable successor of parent.
func (c *checker) text(ctx context.Context, text string, parent *program) *program {
	if doublesPaste(text) && !doublesPaste(parent.text) {
		return nil
	}
	p := &program{text: text, size: measure(text)}
	if c.level == unreadable {
		p.doubt = parent.doubt
		return p
	}
	p.unit = c.analyze(text, false)
	return c.accept(ctx, p, parent)
}

// tree is text for a printed tree.
func (c *checker) tree(ctx context.Context, tree typed.Text, parent *program) *program {
	unit := c.analyze(tree.Source, true)
	if unit.Diagnostics.Fatal() {
		return nil
	}
	if refitted, changed := typed.Refit(tree, unit.File, unit.Model); changed {
		tree, unit = refitted, c.analyze(refitted.Source, true)
	}
	if c.verbatim != nil {
		return c.withTree(c.text(ctx, c.verbatim.restore(tree.Source, unit.File), parent))
	}
	return c.accept(ctx, &program{text: tree.Source, size: measure(tree.Source), printed: true, tree: tree, unit: unit}, parent)
}

// withTree lets p, which may be nil and was not printed, have typed edits.
func (c *checker) withTree(p *program) *program {
	if p == nil {
		return nil
	}
	p.tree = c.print(p.unit)
	if p.unit = c.analyze(p.tree.Source, true); p.unit.Diagnostics.Fatal() {
		return nil
	}
	return p
}

// formatted is tree for a text that is yet to be printed.
func (c *checker) formatted(ctx context.Context, text string, parent *program) *program {
	unit := c.analyze(text, true)
	if unit.Diagnostics.Fatal() {
		return nil
	}
	return c.tree(ctx, c.print(unit), parent)
}

func (c *checker) print(unit *sema.Unit) typed.Text {
	return typed.Reprint(unit.File, unit.Set, !strings.HasPrefix(filepath.Ext(c.input.Name), ".i"))
}

// reprint returns p as printed from its tree, with its headers and macros spelled out.
func (c *checker) reprint(ctx context.Context, p *program) *program {
	tree := c.print(c.withoutOptionalBuiltins(p))
	printed := &program{
		text:    tree.Source,
		size:    measure(tree.Source),
		printed: true,
		tree:    tree,
		unit:    c.analyze(tree.Source, true),
	}
	if printed.unit.Diagnostics.Fatal() {
		return nil
	}
	maps.Copy(c.library, libraryOf(printed.unit.File))
	// What was allowed in a system header is an extension now.
	lenient := &program{warnings: warningsOf(printed.unit, c.runTime), expected: p.expected}
	for warning := range p.warnings {
		lenient.warnings[warning] = true
	}
	return c.accept(ctx, printed, lenient)
}

// accept completes p, whose text is analysed, or returns nil if p is worse than parent in any way.
func (c *checker) accept(ctx context.Context, p, parent *program) *program {
	if p.unit.Diagnostics.Fatal() {
		return nil
	}
	p.warnings = warningsOf(p.unit, c.runTime)
	if !p.warnings.within(parent.warnings) || c.avoid != 0 && gen.Uses(p.unit.File)&c.avoid != 0 {
		return nil
	}
	if c.level >= compared && (!c.linksAlike(p) || !c.runsAlike(ctx, p, parent)) || c.split && !c.divide(p) {
		return nil
	}
	return p
}

// runsAlike reports whether p is defined, and gains no warning, binary output or abort that parent lacks.
func (c *checker) runsAlike(ctx context.Context, p, parent *program) bool {
	if c.level == compared && !c.isShortAndDefined(ctx, p, shortCandidateRun) {
		p.warnings[noReturn] = true
		if p.interpreted {
			return true
		}
		p.expected = parent.expected // until the reference has run p
		return (!parent.interpreted || !parent.printed) && (p.undefined == "" || slices.Contains(c.undefined, p.undefined))
	}
	return (p.defined || c.interpret(ctx, p, 2*parent.expected.Steps+spareSteps)) && p.warnings.within(parent.warnings) &&
		(isText(p.expected.Output) || !isText(parent.expected.Output)) && (p.expected.Death == "" || parent.expected.Death != "")
}

// linksAlike reports whether p uses the library as the input does. The linker would not notice a wrong type.
func (c *checker) linksAlike(p *program) bool {
	for name, spelling := range libraryOf(p.unit.File) {
		if c.library[name] != spelling {
			return false
		}
	}
	return true
}

// divide gives a printed p its two-part text, and reports whether each part is valid by itself.
func (c *checker) divide(p *program) bool {
	if p.printed {
		p.text = typed.InTwoParts(p.tree, p.unit.File, gen.PrintSplit)
	}
	return !slices.ContainsFunc([]string{"=1", "=2"}, func(part string) bool {
		unit := c.analyze(p.text, true, gen.PartMacro+part)
		return unit.Diagnostics.Fatal() || !warningsOf(unit, c.runTime).within(p.warnings)
	})
}

// isText reports whether output can be read, and quoted in a report, as it is.
func isText(output string) bool {
	return !strings.ContainsFunc(output, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' })
}
