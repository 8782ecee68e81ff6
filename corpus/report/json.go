package report

import (
	"encoding/json"
	"strings"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/oracle"
)

// JSON returns one object with the totals and the findings. The seed may be nil.
func JSON(progress corpus.Progress, seed *uint64, findings []*corpus.Finding) string {
	type entry struct {
		ID        string        `json:"id"`
		Kind      oracle.Kind   `json:"kind"`
		Status    corpus.Status `json:"status"`
		Compiler  string        `json:"compiler"`
		Signature string        `json:"signature"`
		Blame     string        `json:"blame"`
		Hits      int           `json:"hits"`
		Tokens    int           `json:"tokens"`
		Dir       string        `json:"dir"`
	}
	entries := make([]entry, len(findings))
	for i, f := range findings {
		entries[i] = entry{f.ID, f.Kind, f.Status, f.Compiler, f.Signature, f.Blame, len(f.Seeds), f.Tokens, f.Dir()}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(struct { // these types always encode
		Seed *uint64 `json:"seed,omitempty"`
		corpus.Progress
		Findings []entry `json:"findings"`
	}{seed, progress, entries})
	return text.String()
}
