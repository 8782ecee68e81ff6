package typed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

const (
	// traceLines is about how many visits a trace reports one by one.
	traceLines = 20_000
	// refinedLines is about how many more a refined trace reports.
	refinedLines = 100_000
	// checkpointGap sets how far apart the later reports of a site are: by this share of its visits so far.
	checkpointGap = 16
	// traceVisits is the number of visits, to all sites together, after which a traced program exits.
	traceVisits = 200_000_000
	// mismatchCount is how many of the first mismatches are followed up.
	mismatchCount = 4
)

// traceRuntime sums the values at each site, and reports the sum at some visits: at each of the first ones, then ever
// more seldom, but again often in a site's window. It computes little, since the faulty compiler builds it too.
const traceRuntime = `
void exit(int);
static void diffcc_flush(void);
static volatile struct diffcc_site { unsigned long from, to, stride, visits, due; unsigned $word sum; } diffcc_sites[] = {$windows};
static unsigned long diffcc_time;
static $word diffcc_note(int site, $word value) {
  volatile struct diffcc_site *s = diffcc_sites + site;
  s->sum += value;
  s->visits++;
  if (s->due != 0)
    s->due--;
  else {
    printf("$report%x %lx $x\n", site, s->visits, s->sum);
    diffcc_flush();
    s->due = s->visits < $exactu ? 0 : s->visits / $gap;
    if (s->visits - s->from < s->to - s->from)
      s->due = s->stride;
  }
  if (++diffcc_time == $mostul)
    exit(0);
  return value;
}
static int diffcc_note_true(int site) { diffcc_note(site, 1); return 1; }
static int diffcc_note_false(int site) { diffcc_note(site, 0); return 0; }
static int (*volatile diffcc_true)(int) = diffcc_note_true, (*volatile diffcc_false)(int) = diffcc_note_false;
static int diffcc_switching;
static void diffcc_note_arm(int site, int arm) {
  if (diffcc_switching)
    diffcc_note(site, arm);
  diffcc_switching = site < 0;
}
static void (*volatile diffcc_arm)(int, int) = diffcc_note_arm;
`

// Trace is a variant of a program that reports the values which it computes and the branches which it takes. Where a
// faulty compiler's build of it first reports otherwise than a right run, the fault is near. It is never a result itself.
type Trace struct {
	program *Program
	text    string // without the runtime
	helpers []string
	sites   []site
	exact   int64 // how many of the first visits to each site are reported
	flushes bool
}

// site is a place that a trace reports on.
type site struct {
	x    syntax.Expr
	kind siteKind
	// The window holds the visits from which on, and up to which, only stride of them lie between two reports.
	from, to, stride uint64
	// noisyFrom, if not 0, is the visit from which on right runs differ, as they do for what depends on an address.
	noisyFrom uint64
}

type siteKind uint8

const (
	valueSite  siteKind = iota
	branchSite          // x is a condition, and stays a branch
	armSite             // x is what a switch tests, and the label that it jumps to is reported
)

// Reach says what a trace reports. Asking for a result can hide a fault, so each reach asks for less than the last.
type Reach uint8

// The reaches.
const (
	AllValues Reach = iota
	// OnlyReads leaves every calculation and branch as it is, such as one that an instruction does in memory.
	OnlyReads
	// OutsideLoops also leaves innermost loops as they are, so that they can still be vectorised.
	OutsideLoops
)

// Trace returns the traced variant of an observed program, or nil if it has nothing to trace. If the program may
// die or hang, each report is flushed.
func (p *Program) Trace(reach Reach, mayDie bool) *Trace {
	t := &Trace{program: p, flushes: mayDie}
	for i := 0; i < len(p.nodes); i++ {
		if reach == OutsideLoops && p.isInnermostLoop(p.nodes[i].Node) {
			i = int(p.nodes[i].end) - 1
		} else if x, ok := p.nodes[i].Node.(syntax.Expr); ok && p.canWrap(x) && !p.isInStaticInitialiser(x) {
			t.addSites(x, reach)
		}
	}
	if len(t.sites) == 0 || p.main == nil {
		return nil
	}
	for t.exact = traceLines; t.exact > checkpointGap && t.exactLines() > traceLines; {
		t.exact /= 2
	}
	d := newDraft(p)
	for i, s := range t.sites {
		d.addSite(i, s)
	}
	t.text = d.finish(DropUnused).Source
	t.helpers = d.helpers
	return t
}

func (t *Trace) addSites(x syntax.Expr, reach Reach) {
	p := t.program
	_, isTag := p.parent(x).(*syntax.Switch)
	switch {
	case isTag && p.isReportable(x):
		t.sites = append(t.sites, site{x: x, kind: armSite})
	case reach == AllValues && p.isCondition(x):
		t.sites = append(t.sites, site{x: x, kind: branchSite})
	case p.isValueSite(x) && (reach == AllValues || !isOperator(x) && !p.at(x).effects):
		t.sites = append(t.sites, site{x: x})
	}
}

func (d *draft) addSite(i int, s site) {
	index := number(uint64(i))
	d.replace(s.x, func(value syntax.Expr) syntax.Expr {
		switch s.kind {
		case branchSite:
			return &syntax.Conditional{Cond: value, Then: callOf("diffcc_true", index), Else: callOf("diffcc_false", index)}
		case armSite:
			return d.traceSwitch(index, s.x, value)
		}
		if d.isFolded(s.x) {
			return d.reportedFolded(i, s.x, value)
		}
		// The call widens an integer. To narrow it again would only move that step out of the trace's sight.
		t := d.plainType(s.x)
		if as := s.x.Info().As; as != nil && as.IsInteger() && t.IsInteger() && d.model.Sizeof(as) > d.model.Sizeof(t) &&
			d.model.Sizeof(as) <= d.model.Sizeof(d.word()) {
			t = as.Plain()
		}
		return reported(i, t, value)
	})
}

// traceSwitch has the first label that each run of a switch reaches report itself. It returns the new tag.
func (d *draft) traceSwitch(index, tag, value syntax.Expr) syntax.Expr {
	s := d.parent(tag).(*syntax.Switch)
	arm := func(n int) syntax.Stmt { return &syntax.ExprStmt{X: callOf("diffcc_arm", index, number(uint64(n)))} }
	for n, label := range append(slices.Clip(s.Cases), s.Default) {
		if label == nil {
			edited := twin(d, s)
			edited.Body = sequence(edited.Body, &syntax.Break{}, &syntax.Case{Body: arm(n)})
		} else if _, shared := label.Body.(*syntax.Case); !shared {
			twin(d, label).Body = sequence(arm(n), twin(d, label).Body)
		}
	}
	return &syntax.Binary{Op: syntax.Comma, X: callOf("diffcc_arm", unary(syntax.Negate, number(1)), number(0)), Y: value}
}

func isLoop(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.For, *syntax.While, *syntax.DoWhile:
		return true
	}
	return false
}

// isInnermostLoop does not count a loop that only brackets a macro, and runs once.
func (p *Program) isInnermostLoop(n syntax.Node) bool {
	repeats := func(part node) bool {
		once, ok := part.Node.(*syntax.DoWhile)
		return isLoop(part.Node) && (!ok || !once.Cond.Info().IsConstant())
	}
	return repeats(*p.at(n)) && !slices.ContainsFunc(p.subtree(n)[1:], repeats)
}

// isValueSite reports whether x is a whole calculation, or a value that is read from memory or passed on.
func (p *Program) isValueSite(x syntax.Expr) bool {
	if !p.isReportable(x) && !p.isFolded(x) {
		return false
	}
	if p.isIgnored(x) {
		// Only a store can matter then, and for most other expressions the run has no value.
		_, isStore := x.(*syntax.Assign)
		return isStore && isOperator(x)
	}
	_, isName := x.(*syntax.Ident)
	switch parent := p.parent(x).(type) {
	case *syntax.Index:
		return !isName
	case *syntax.For:
		return false
	case syntax.Expr:
		return !isOperator(parent)
	}
	return true
}

// isIgnored is isDiscarded, but also for what is cast to void or only gives its value to something ignored.
func (p *Program) isIgnored(x syntax.Expr) bool {
	switch parent := p.parent(x).(type) {
	case *syntax.Cast:
		return isKind(parent, types.Void)
	case *syntax.Conditional:
		return parent.Cond != x && p.isIgnored(parent)
	case *syntax.Binary:
		if parent.Y == x && (parent.Op == syntax.Comma || parent.Op.IsLogical()) {
			return p.isIgnored(parent)
		}
	case *syntax.Generic:
		return p.isIgnored(parent)
	}
	return p.isDiscarded(x)
}

func (t *Trace) exactLines() (lines int64) {
	for _, s := range t.sites {
		lines += min(t.program.at(s.x).visits.count, t.exact)
	}
	return lines
}

// Source returns the trace's text.
func (t *Trace) Source() string {
	var windows strings.Builder
	for _, s := range t.sites {
		fmt.Fprintf(&windows, "{%d, %d, %d},\n", s.from, s.to, s.stride)
	}
	flush := "static void diffcc_flush(void) {}\n"
	if t.flushes {
		flush = "static void diffcc_flush(void) { fflush(0); }\n"
		if !strings.Contains(t.text, "fflush(") {
			flush = "int fflush(void *);\n" + flush
		}
	}
	return t.program.withRuntime(strings.Join(t.helpers, "")+t.text+flush, traceRuntime, "$windows", windows.String(),
		"$exact", strconv.FormatInt(t.exact, 10), "$gap", strconv.Itoa(checkpointGap), "$most", strconv.Itoa(traceVisits))
}
