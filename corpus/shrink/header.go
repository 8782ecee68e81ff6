package shrink

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/oracle"
)

// longestQuote bounds what a header repeats of an output or a message.
const longestQuote = 200

// header returns the comment that tells the reader of a bug report what to run and what goes wrong.
func (g *goal) header(p *program) string {
	lines := []string{"command:  diffcc check " + g.judge.Flags(p.symptom) + " THIS.c"}
	switch symptom := p.symptom; {
	case g.script != "":
		lines = []string{"kept by:  " + filepath.Base(g.script)}
	case !symptom.Ran():
		lines = append(lines, "expected: it compiles", fmt.Sprintf("actual:   %s: %s", symptom.Kind, clip(symptom.Signature)))
	default:
		lines = append(lines, "expected: "+describe(symptom.Expected), "actual:   "+describe(symptom.Actual))
	}
	return string(syntax.Print(&syntax.Comment{Text: strings.ToValidUTF8(strings.Join(lines, "\n"), "?")})) + "\n"
}

func describe(behaviour oracle.Behaviour) string {
	ending := "exits with " + strconv.Itoa(behaviour.Status)
	if behaviour.Death != "" {
		ending = "ends by " + behaviour.Death
	}
	if behaviour.Output == "" {
		return ending
	}
	printing := "prints " + strconv.Quote(clip(behaviour.Output))
	if behaviour.Status == 0 && behaviour.Death == "" {
		return printing
	}
	return printing + " and " + ending
}

func clip(text string) string {
	if len(text) > longestQuote {
		return text[:longestQuote] + "..."
	}
	return text
}
