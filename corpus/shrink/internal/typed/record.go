package typed

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/softfloat"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// A recording is a variant of a program that notes its visits to each node. Built by the reference, it stands in for
// the interpreter's probes where the program is undefined, too long or beyond the interpreter.

// recordingRuntime prints the nodes that were visited since it last did: at the end, or else at each of some visits.
// A line with the node 0 ends the list, and says which visit that was.
const recordingRuntime = `
void exit(int);
int atexit(void (*)(void));
static struct diffcc_node { unsigned $word count, first, last, began, time; int watched; } diffcc_nodes[$nodes];
static const unsigned $word diffcc_stops[][2] = {$stops{0, 0}};
static unsigned $word diffcc_time, diffcc_listed;
static int diffcc_left;
static void diffcc_list(void) {
  unsigned i;
  struct diffcc_node *n = diffcc_nodes;
  for (i = 0; i < $nodes; i++, n++)
    if (n->time > diffcc_listed)
      printf("$report%x $x $x $x $x $x\n", i, n->count, n->began, n->time, n->first, n->last);
  diffcc_listed = diffcc_time;
}
static int diffcc_begin(int site) {
  if (diffcc_time == 0) {
    for (; diffcc_stops[diffcc_left][0]; diffcc_left++)
      diffcc_nodes[diffcc_stops[diffcc_left][0]].watched = 1;
    if (diffcc_left == 0)
      atexit(diffcc_list);
  }
  diffcc_nodes[site].began = diffcc_nodes[site].time = ++diffcc_time;
  return 0;
}
static int diffcc_count(int site) { return diffcc_nodes[site].count++ || diffcc_begin(site); }
static $word diffcc_note(int site, $word value) {
  struct diffcc_node *n = diffcc_nodes + site;
  unsigned i;
  if (n->count++ == 0)
    n->first = value, diffcc_begin(site);
  n->last = value;
  n->time = ++diffcc_time;
  if (n->watched)
    for (i = 0; diffcc_stops[i][0]; i++)
      if (diffcc_stops[i][0] == (unsigned)site && diffcc_stops[i][1] == n->count) {
        diffcc_list();
        printf("$report0 %x 0 0 0 0\n", i);
        if (--diffcc_left == 0)
          exit(0);
      }
  return value;
}
`

// Recording is a variant of a program for the reference to build and run.
type Recording struct {
	Source string

	program *Program
	noted   []bool // by node
}

// Coverage returns the recording that only counts how often each statement and conditional operand runs.
func (p *Program) Coverage() *Recording {
	// A call is the quicker to compile, and a count in place the quicker to run.
	counter := "(diffcc_nodes[%[1]d].count++ || diffcc_begin(%[1]d))"
	if p.size() > largestCopied {
		counter = "diffcc_count(%d)"
	}
	return p.record(nil, func(d *draft, i int) bool {
		count := &syntax.Verbatim{Text: fmt.Sprintf(counter, i)}
		x, isExpr := p.nodes[i].Node.(syntax.Expr)
		if !isExpr || !p.isConditional(x) || !isArithmetic(x) || x.Info().IsConstant() || x.Info().BitWidth != 0 {
			return d.precede(p.nodes[i].Node, count)
		}
		if p.nodes[i].function == nil {
			return false
		}
		d.replace(x, func(x syntax.Expr) syntax.Expr { return &syntax.Binary{Op: syntax.Comma, X: count, Y: x} })
		return true
	})
}

// Values returns the recording of the first and last value of each expression. The coverage must have been read.
func (p *Program) Values() *Recording { return p.valuesAt(nil) }

func (p *Program) valuesAt(stops []mismatch) *Recording {
	return p.record(stops, func(d *draft, i int) bool {
		x, isExpr := p.nodes[i].Node.(syntax.Expr)
		if !isExpr {
			return p.nodes[i].executed && d.precede(p.nodes[i].Node, reported(i, types.Basic(types.Int), number(0)))
		}
		if !p.canWrap(x) || p.isInStaticInitialiser(x) {
			return false
		}
		switch {
		case p.isReportable(x):
			d.replace(x, func(value syntax.Expr) syntax.Expr {
				return d.afterReportingTarget(x, reported(i, p.plainType(x), value))
			})
		case p.isCondition(x):
			d.replace(x, func(value syntax.Expr) syntax.Expr {
				return reported(i, types.Basic(types.Int), unary(syntax.Not, unary(syntax.Not, value)))
			})
		default:
			return false
		}
		return true
	})
}

// afterReportingTarget returns edited, preceded by a report of the old value if x updates an object.
func (d *draft) afterReportingTarget(x, edited syntax.Expr) syntax.Expr {
	target := updatedBy(x)
	if target == nil || d.at(target).effects || !d.isReportable(target) {
		return edited
	}
	old := reported(int(d.index[target]), d.plainType(target), syntax.Clone(target))
	return &syntax.Binary{Op: syntax.Comma, X: old, Y: edited}
}

// updatedBy returns the operand that x both reads and stores to, or nil.
func updatedBy(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Assign:
		if x.Op != syntax.NoOp {
			return x.X
		}
	case *syntax.Unary:
		if x.Op.IsIncDec() {
			return x.X
		}
	}
	return nil
}

func (p *Program) isInStaticInitialiser(x syntax.Expr) bool {
	declarator, ok := enclosing[*syntax.Declarator](p, x)
	return ok && declarator.Symbol != nil && declarator.Symbol.Duration != syntax.AutomaticDuration
}

// isFirstClause reports whether n is the first clause of a for loop.
func (p *Program) isFirstClause(n syntax.Node) bool {
	loop, ok := p.parent(n).(*syntax.For)
	return ok && loop.Init == n
}

// precede has note evaluated before n, and reports whether n is a statement that allows that.
func (d *draft) precede(n syntax.Node, note syntax.Expr) bool {
	s, ok := n.(syntax.Stmt)
	if !ok || d.at(n).function == nil || d.isLabelName(n) {
		return false
	}
	switch s.(type) {
	case *syntax.ExprStmt, *syntax.If, *syntax.Switch, *syntax.While, *syntax.DoWhile, *syntax.For, *syntax.Goto,
		*syntax.Break, *syntax.Continue, *syntax.Return, *syntax.Empty, *syntax.Asm, *syntax.ComputedGoto:
		if d.isFirstClause(s) {
			return false
		}
	case *syntax.Declaration:
		if _, inBlock := d.parent(s).(*syntax.Block); !inBlock {
			return false
		}
	default:
		return false
	}
	d.replaceStatement(s, func(edited syntax.Stmt) syntax.Stmt { return sequence(&syntax.ExprStmt{X: note}, edited) })
	return true
}

// record has instrument edit each node, and say whether it did.
func (p *Program) record(stops []mismatch, instrument func(d *draft, i int) bool) *Recording {
	r, d := &Recording{program: p, noted: make([]bool, len(p.nodes))}, newDraft(p)
	for i := 1; i < len(p.nodes); i++ {
		r.noted[i] = instrument(d, i)
	}
	var table strings.Builder
	for _, stop := range stops {
		fmt.Fprintf(&table, "{%d, %d}, ", p.index[stop.x], stop.visit)
	}
	r.Source = p.withRuntime(d.finish(KeepAll).Source, recordingRuntime,
		"$nodes", strconv.Itoa(len(p.nodes)), "$stops", table.String())
	return r
}

// Read takes what the recording printed as the program's run. It reports whether there was anything to read.
func (r *Recording) Read(output string, hasValues bool) bool {
	p, seen := r.program, map[int]visits{}
	r.eachNode(output, func(index int, v visits) { seen[index] = v }, func(int) {})
	if len(seen) == 0 {
		return false
	}
	for i := 1; i < len(p.nodes); i++ {
		n := &p.nodes[i]
		v, wasSeen := seen[i]
		switch n.Node.(type) {
		case *syntax.FuncDef, *syntax.Block, *syntax.Case, *syntax.Labeled:
		default:
			if !wasSeen && !r.noted[i] && n.function != nil {
				// What is not noted itself runs with what holds it.
				outer := p.nodes[n.parent].visits
				v = visits{count: outer.count, first: visit{time: outer.first.time}, last: visit{time: outer.last.time}}
			}
		}
		n.visits, n.valued = v, hasValues && wasSeen
	}
	p.spreadExecuted()
	return true
}

// eachNode visits each node that output lists, and calls stopped at the end of each list that a stop caused.
func (r *Recording) eachNode(output string, see func(index int, v visits), stopped func(stop int)) {
	p := r.program
	eachReport(output, 6, func(numbers []uint64) {
		index := numbers[0]
		if index == 0 {
			stopped(int(numbers[1]))
		} else if index < uint64(len(p.nodes)) {
			first := visit{value: p.decode(p.nodes[index].Node, numbers[4]), time: int64(numbers[2])}
			last := visit{value: p.decode(p.nodes[index].Node, numbers[5]), time: int64(numbers[3])}
			a, b := int64(first.value.Lo), int64(last.value.Lo)
			see(
				int(index),
				visits{count: int64(numbers[1]), first: first, last: last, varied: a != b, least: min(a, b), most: max(a, b)},
			)
		}
	})
}

// decode returns the value of a node for which a reporter got word.
func (p *Program) decode(n syntax.Node, word uint64) softfloat.Bits {
	x, ok := n.(syntax.Expr)
	switch {
	case !ok || !p.isReportable(x):
		return softfloat.Bits{Lo: word}
	case x.Info().Type.IsFloating():
		return p.model.Double.Format.Convert(softfloat.Bits{Lo: word}, p.model.Format(x.Info().Type))
	}
	return softfloat.Bits{Lo: p.model.Wrap(p.plainType(x), word)}
}
