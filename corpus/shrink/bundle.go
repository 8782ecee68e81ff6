package shrink

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/compiler/syntax"
)

// A bundle is many small candidates as one program, which runs each in turn. Starting a compiler and a
// linker costs more than compiling a few functions, so one try then answers for dozens of candidates.
// The answers are only hints, since a compiler may treat code differently among neighbours: what a
// bundle favours is tested again by itself.
const (
	// bundleTokens is about what an optimising compiler gets through in the time that it takes to start.
	bundleTokens = 2400
	// bundleCredits is how many broken bundles it takes to give them up.
	bundleCredits = 3
	// letDownsPerCredit is how many false promises count as one broken bundle.
	letDownsPerCredit = 3

	bundleSeparator = "\n@diffcc\n"
	bundleDriver    = `
struct diffcc_file;
int fflush(struct diffcc_file *);
int printf(const char *, ...);
int (*diffcc_mains[])(void) = {%s0};
int main(void) {
  int (**next)(void);
  for (next = diffcc_mains; *next; next++) {
    (*next)();
    printf(%q);
    fflush(0);
  }
  return 0;
}
`
)

func canBundle(p *program) bool {
	return p.printed && p.size.tokens <= bundleTokens/4 && strings.Contains(p.text, "main(void)")
}

// tryBundle sets the outcomes of proposals, and reports whether the bundle is not to be trusted: because it
// did not run, or because base, which is known to fail, did not fail in it.
func (s *shrinker) tryBundle(ctx context.Context, base *program, proposals []*proposal) (distrust bool, err error) {
	control := &proposal{program: base}
	if canBundle(base) && base.symptom.Kind != "" {
		proposals = append([]*proposal{control}, proposals...)
	}
	var text, mains strings.Builder
	steps, output := int64(0), 0
	for i, p := range proposals {
		steps, output = steps+p.program.expected.Steps, output+len(p.program.expected.Output)+len(bundleSeparator)
		suffix := "_" + strconv.Itoa(i) + "_"
		writeRenamed(&text, p.program, suffix)
		fmt.Fprintf(&mains, "main%s, ", suffix)
	}
	fmt.Fprintf(&text, bundleDriver, mains.String(), bundleSeparator)
	actual, err := s.goal.observe(ctx, text.String(), steps, output)
	if actual == nil {
		return true, err
	}

	outputs := strings.Split(actual.Output, bundleSeparator)
	finished := len(outputs) - 1
	if finished > len(proposals) {
		return true, nil
	}
	outcomes := make([]outcome, len(proposals))
	for i, p := range proposals[:min(finished+1, len(proposals))] {
		// The candidate that was running when the bundle ended has died, hung or called exit.
		outcomes[i] = lost
		if outputs[i] != p.program.expected.Output && (i < finished || actual.Death == "") {
			outcomes[i] = likely
		}
	}
	if proposals[0] == control && (outcomes[0] == lost || finished == 0) {
		return true, nil
	}
	for i, p := range proposals {
		p.outcome = outcomes[i]
	}
	return false, nil
}

// writeRenamed writes p with a suffix on each name that it defines at file scope.
func writeRenamed(out *strings.Builder, p *program, suffix string) {
	own := map[string]bool{}
	syntax.Inspect(p.unit.File, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Declarator:
			if symbol := n.Symbol; symbol != nil && !symbol.Local && (symbol.Defined || symbol.Kind == syntax.TypedefSymbol) {
				own[n.Name] = int(n.At) <= len(p.text)
			}
		case *syntax.Enumerator:
			own[n.Name] = true
		case *syntax.RecordType:
			own[n.Tag] = own[n.Tag] || n.HasBody
		case *syntax.EnumType:
			own[n.Tag] = true
		}
		return true
	})
	written := 0
	for _, token := range cpp.Tokenize(p.text) {
		if end := int(token.End); token.Kind == cpp.Identifier && own[p.text[token.Start:end]] {
			out.WriteString(p.text[written:end])
			out.WriteString(suffix)
			written = end
		}
	}
	out.WriteString(p.text[written:])
	if strings.Contains(p.text, "#pragma pack") {
		out.WriteString("#pragma pack()\n")
	}
}
