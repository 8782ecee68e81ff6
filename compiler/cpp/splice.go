package cpp

import (
	"math"
	"strings"
)

// origins maps offsets in joined text back to the text as given, for a reader that moves forwards.
type origins struct {
	cuts       []cut // those not yet passed
	nextOffset int   // of the first of them
	removed    int   // bytes removed before the current offset
}

// cut says how many bytes were removed in all before an offset of the joined text.
type cut struct{ offset, removed int32 }

func (o *origins) advance(offset int) {
	for len(o.cuts) > 0 && int(o.cuts[0].offset) <= offset {
		o.removed, o.cuts = int(o.cuts[0].removed), o.cuts[1:]
	}
	o.nextOffset = math.MaxInt
	if len(o.cuts) > 0 {
		o.nextOffset = int(o.cuts[0].offset)
	}
}

// joinedText is a text after translation phases 1 and 2.
type joinedText struct {
	text string
	cuts []cut
}

const trigraphEnds, trigraphMeanings = `=(/)'<!>-`, `#[\]^{|}~`

// joinLines does translation phases 1 and 2: it replaces trigraphs and removes line splices.
// Text that has neither is not copied.
func joinLines(text string, trigraphs bool) joinedText {
	trigraphs = trigraphs && strings.Contains(text, "??")
	var joined strings.Builder
	var cuts []cut
	copied := 0
	replace := func(start, end int, replacement string) {
		if copied == 0 {
			joined.Grow(len(text))
		}
		joined.WriteString(text[copied:start])
		joined.WriteString(replacement)
		copied = end
		cuts = append(cuts, cut{int32(joined.Len()), int32(end - joined.Len())})
	}
	for i := 0; i < len(text); {
		if !trigraphs {
			skip := strings.IndexByte(text[i:], '\\')
			if skip < 0 {
				break
			}
			i += skip
		}
		meaning, end := text[i:i+1], i+1
		if trigraphs && i+2 < len(text) && text[i:i+2] == "??" {
			if which := strings.IndexByte(trigraphEnds, text[i+2]); which >= 0 {
				meaning, end = trigraphMeanings[which:which+1], i+3
			}
		}
		if meaning == `\` {
			if length := spliceLength(text[end:]); length > 0 {
				meaning, end = "", end+length
			}
		}
		if end > i+1 {
			replace(i, end, meaning)
		}
		i = end
	}
	if copied == 0 {
		return joinedText{text: text}
	}
	joined.WriteString(text[copied:])
	return joinedText{joined.String(), cuts}
}

// spliceLength returns the length of the line end that opens text, or 0.
// Blanks may come first, as gcc and clang allow.
func spliceLength(text string) int {
	rest := strings.TrimLeft(text, " \t")
	blanks := len(text) - len(rest)
	switch {
	case strings.HasPrefix(rest, "\r\n"):
		return blanks + 2
	case strings.HasPrefix(rest, "\n"), strings.HasPrefix(rest, "\r"):
		return blanks + 1
	}
	return 0
}
