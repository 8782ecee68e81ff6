package shrink

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// A bundle is many small candidates as one program, which runs each in turn. Starting a compiler and a
// linker costs more than compiling a few functions, so one try then answers for dozens of candidates.
// The answers are only hints, since a compiler may treat code differently among neighbours: what a
// bundle favours is tested again by itself.
const (
	// startupTokens is about what an optimising compiler gets through in the time that it takes to start.
	startupTokens = 2400
	// largestBundled is the size of the largest candidate that gains by sharing a run.
	largestBundled = 1500
	// bundleCredits is how many broken bundles in a row it takes to give them up.
	bundleCredits = 3
	// falsePositivesPerCredit is how many false positives count as one broken bundle.
	falsePositivesPerCredit = 3

	bundleSeparator = "\n@diffcc "
	// After each candidate's output, the driver prints the separator and a status as wait gives it.
	bundleDriver = `
struct diffcc_file;
int fflush(struct diffcc_file *);
int printf(const char *, ...);
int (*diffcc_mains[])(void) = {%s0};
int main(void) {
  int (**next)(void);
  unsigned status;
  for (next = diffcc_mains; *next; next++) {
    %s
    printf(%q, status);
    fflush(0);
  }
  return 0;
}
`
	runByCall = "status = ((*next)() & 255) * 256u;"
	// Candidates that are expected to die need a process each, and so a library with more than C's functions.
	runByFork = "{ int fork(void), wait(unsigned *); void exit(int); if (fork() == 0) exit((*next)()); wait(&status); }"
)

// bundlesWork reports whether the machine has the memory for a bundle, and fork if its candidates are to die.
func (s *shrinker) bundlesWork() bool {
	model := s.checker.model
	_, hasLinux := model.Target()
	return s.instruments && model.PointerSize >= 4 && (!s.goal.diesBySignal() || hasLinux && !model.Freestanding)
}

func (g *goal) diesBySignal() bool { return strings.HasPrefix(g.symptom.Actual.Death, "SIG") }

func canBundle(p *program) bool {
	return p.interpreted && p.printed && p.size.tokens <= largestBundled && strings.Contains(p.text, "main(void)")
}

// bundleTokens returns how large a bundle of the successors of base should be.
func bundleTokens(base *program) int {
	return min(max(8*base.size.tokens, startupTokens), 3*startupTokens)
}

// tryBundle sets the outcomes of proposals, and reports whether the bundle is broken: because it
// did not run, or because base, which is known to fail, did not fail in it.
func (s *shrinker) tryBundle(ctx context.Context, base *program, proposals []*proposal) (broken bool, err error) {
	// The control goes last, since it ends the bundle if the symptom is a hang.
	control := &proposal{program: base}
	if canBundle(base) && base.symptom.Kind != "" {
		proposals = append(slices.Clip(proposals), control)
	}
	var text, mains strings.Builder
	steps, output := int64(0), 0
	for i, p := range proposals {
		steps, output = steps+p.program.expected.Steps, output+len(p.program.expected.Output)+2*len(bundleSeparator)
		suffix := "_" + strconv.Itoa(i) + "_"
		outsideHeaders := func(n *syntax.Declarator) bool { return int(n.At) <= len(p.program.text) }
		// Under another name, main must return.
		source := endingWith(p.program, "return 0;", func(def *syntax.FuncDef) bool {
			return def.Declarator.Name == "main" && p.program.warnings[implicitReturn]
		})
		writeRenamed(&text, source, definedNames(p.program.unit.File, outsideHeaders), suffix)
		fmt.Fprintf(&mains, "main%s, ", suffix)
	}
	run := runByCall
	if s.goal.diesBySignal() {
		run = runByFork
	}
	fmt.Fprintf(&text, bundleDriver, mains.String(), run, bundleSeparator+"%u\n")
	whole, err := s.goal.observe(ctx, text.String(), steps, output)
	if whole == nil {
		return true, err
	}
	behaviours := unbundle(*whole)
	for i, p := range proposals[:min(len(proposals), len(behaviours))] {
		p.outcome = lost
		if s.goal.resembles(p.program.expected, behaviours[i]) {
			p.outcome = likely
		}
	}
	if control.outcome != lost {
		return false, nil
	}
	for _, p := range proposals {
		p.outcome = unknown
	}
	return true, nil
}

// unbundle returns how each candidate behaved, as far as the bundle got. The last one gets the bundle's own
// end: it is the one that died, hung or called exit, if any did.
func unbundle(whole oracle.Behaviour) []oracle.Behaviour {
	var behaviours []oracle.Behaviour
	for {
		output, rest, returned := strings.Cut(whole.Output, bundleSeparator)
		if !returned {
			return append(behaviours, whole)
		}
		var status string
		status, whole.Output, _ = strings.Cut(rest, "\n")
		number, _ := strconv.Atoi(status)
		behaviour := oracle.Behaviour{Output: output, Status: number >> 8}
		if signal := syscall.Signal(number & 0x7f); signal != 0 {
			behaviour.Death = toolchain.SignalName(signal)
		}
		behaviours = append(behaviours, behaviour)
	}
}

// definedNames returns the tags and enumerators that a file defines, and those of its file-scope declarators that count.
func definedNames(file *syntax.File, counts func(*syntax.Declarator) bool) map[string]bool {
	names := map[string]bool{}
	syntax.Inspect(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Declarator:
			if s := n.Symbol; s != nil && !s.Local && (s.Defined || s.Kind == syntax.TypedefSymbol) && counts(n) {
				names[n.Name] = true
			}
		case *syntax.Enumerator:
			names[n.Name] = true
		case *syntax.RecordType:
			if n.HasBody {
				names[n.Tag] = true
			}
		case *syntax.EnumType:
			if len(n.Enumerators) > 0 {
				names[n.Tag] = true
			}
		}
		return true
	})
	return names
}

// writeRenamed writes text with a suffix on some names.
func writeRenamed(out *strings.Builder, text string, names map[string]bool, suffix string) {
	written := 0
	for _, token := range cpp.Tokenize(text) {
		if end := int(token.End); token.Kind == cpp.Identifier && names[text[token.Start:end]] {
			out.WriteString(text[written:end])
			out.WriteString(suffix)
			written = end
		}
	}
	out.WriteString(text[written:])
	if strings.Contains(text, "#pragma pack") {
		out.WriteString("#pragma pack()\n")
	}
}
