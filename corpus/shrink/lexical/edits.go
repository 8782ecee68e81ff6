package lexical

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/corpus/shrink/plan"
)

const (
	// detail bounds the number of edits: one inside a file-scope item must gain this share of the file.
	detail = 1.0 / 2000
	// places is how many separate parts of a file a symptom is expected to need.
	places = 1.5
)

// Editor lists the edits of one File and applies them.
type Editor struct {
	outline
	references references
	thorough   bool
	edits      []plan.Edit
	// substitutes holds, for each edit, what takes the place of the first token that it claims.
	substitutes []substitute
}

// NewEditor returns the editor of f. A thorough one lists even the smallest edits of a large file,
// and does not drop the declarations that an edit leaves unused.
func NewEditor(f *File, thorough bool) *Editor {
	e := &Editor{outline: newOutline(f), thorough: thorough}
	e.references = newReferences(e.outline)
	e.listFileScope()
	e.listConditionals()
	for i := range f.slots {
		if e.opens(i) {
			e.listGroup(i)
		}
		e.listTokens(i)
	}
	return e
}

// Edits returns the edits, whose claims are ranges of tokens.
func (e *Editor) Edits() []plan.Edit { return e.edits }

// Apply returns the file with a batch of edits made.
func (e *Editor) Apply(batch []int) *File {
	edited := &File{e.original, slices.Clone(e.slots)}
	dropped := make([]bool, e.Len())
	for _, index := range batch {
		claims := e.edits[index].Claims
		for _, claim := range claims {
			for i := claim.Start; i < claim.End; i++ {
				dropped[i] = true
			}
		}
		if substitute := e.substitutes[index]; substitute != itself {
			dropped[claims[0].Start], edited.slots[claims[0].Start].substitute = false, substitute
		}
	}
	if !e.thorough {
		e.references.dropOrphans(edited, dropped)
	}
	kept := edited.slots[:0]
	for i, slot := range edited.slots {
		if !dropped[i] {
			kept = append(kept, slot)
		}
	}
	edited.slots = kept
	return edited
}

// add lists an edit that leaves valid code with the given chance.
func (e *Editor) add(kind string, valid float64, with substitute, claims ...plan.Span) {
	gain := 0.0
	for _, claim := range claims {
		gain += float64(claim.End - claim.Start)
	}
	if with != itself {
		gain -= 0.9
	}
	if gain == 0 {
		return
	}
	e.substitutes = append(e.substitutes, with)
	e.edits = append(e.edits, plan.Edit{
		Key:    plan.Key{Kind: kind, Site: uint32(e.slots[claims[0].Start].token)},
		Claims: claims,
		Gain:   gain,
		Chance: valid * plan.Survival(gain, float64(e.Len()), places),
	})
}

// worthwhile reports whether an edit of so many tokens is worth listing at the file's present size.
func (e *Editor) worthwhile(tokens int) bool {
	return e.thorough || float64(tokens) >= detail*float64(e.Len())
}

func span(start, end int) plan.Span { return plan.Span{Start: start, End: end} }

func (e *Editor) listFileScope() {
	for index, it := range e.references.items {
		valid := 1.0
		if e.references.used[index] {
			valid = 0.2
		}
		e.add("drop item", valid, itself, it.Span)
		if it.body != 0 {
			e.add("drop body", 1, semicolon, span(it.body, it.End))
		}
		e.listElements(it.Span, 0.3)
	}
}

// listConditionals lists each #if with its #endif, with and without what lies between.
func (e *Editor) listConditionals() {
	var open []int
	for i := 0; i+1 < e.Len(); i = e.lineEnd(i) {
		if e.kind(i) != cpp.Hash {
			continue
		}
		switch name := e.spelling(i + 1); {
		case name == "if" || name == "ifdef" || name == "ifndef":
			open = append(open, i)
		case name == "endif" && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			e.add("drop conditional", 0.7, itself, span(start, e.lineEnd(i)))
			e.add("unwrap conditional", 0.5, itself, span(start, e.lineEnd(start)), span(i, e.lineEnd(i)))
		}
	}
}

func (e *Editor) listGroup(open int) {
	end := e.after(open)
	if !e.worthwhile(end - open) {
		return
	}
	inside := span(open+1, end-1)
	e.add("empty group", 0.5, itself, inside)
	e.add("drop group", 0.15, itself, span(open, end))
	e.add("unwrap group", 0.3, itself, span(open, open+1), span(end-1, end))
	if e.kind(open) == cpp.LeftBrace {
		e.listItems(inside)
		return
	}
	e.listElements(inside, 0.3)
	e.add("zero group", 0.3, zero, span(open, end))
	if before := e.kind(open - 1); before.IsWord() {
		valid := 0.2
		if before == cpp.Attribute || before == cpp.Asm {
			valid = 0.95
		}
		e.add("drop call", valid, itself, span(open-1, end))
		e.add("zero call", 0.3, zero, span(open-1, end))
		e.add("unwrap call", 0.2, itself, span(open-1, open+1), span(end-1, end))
	}
}

func (e *Editor) listItems(inside plan.Span) {
	for _, it := range e.items(inside) {
		valid := 0.97
		if e.kind(it.Start) != cpp.Identifier && e.kind(it.Start).IsKeyword() && it.body == 0 || e.kind(it.Start+1) == cpp.Identifier {
			valid = 0.7 // probably a declaration
		}
		e.add("drop item", valid, itself, it.Span)
		if it.body > it.Start {
			e.add("unwrap item", 0.6, itself, span(it.Start, it.body+1), span(it.End-1, it.End))
		}
		if e.kind(it.End-1) == cpp.Semicolon {
			e.listElements(it.Span, 0.3)
		} else {
			e.listElements(it.Span, 1) // the values of an initialiser, or enumerators
		}
	}
}

// listElements lists the parts between commas, each with one comma, and the ends of expressions.
func (e *Editor) listElements(list plan.Span, valid float64) {
	end := list.End
	if end > list.Start && e.kind(end-1) == cpp.Semicolon {
		end--
	}
	start := list.Start
	for i := start; i < end; i = e.after(i) {
		if e.kind(i) == cpp.Comma {
			e.add("drop element", valid, itself, span(start, i+1))
			e.listOperands(span(start, i))
			start = i + 1
		}
	}
	if start > list.Start {
		e.add("drop last element", valid/2, itself, span(start-1, end))
	}
	e.listOperands(span(start, end))
}

// listOperands lists the cuts on either side of each operator in one element.
func (e *Editor) listOperands(element plan.Span) {
	if length := element.End - element.Start; length < 2 || !e.worthwhile(length) {
		return
	}
	e.add("zero element", 0.1, zero, element)
	for i := element.Start; i < element.End; i = e.after(i) {
		if kind := e.kind(i); i > element.Start && kind >= cpp.Dot && kind <= cpp.PipeAssign {
			e.add("drop right", 0.3, itself, span(i, element.End))
			e.add("drop left", 0.2, itself, span(element.Start, i+1))
			e.edits[len(e.edits)-1].Key.Variant = uint64(e.slots[i].token)
		}
	}
}

// listTokens lists the edits that need no structure: of a line, and of one, two or three tokens.
func (e *Editor) listTokens(i int) {
	if i == 0 || e.at(i-1).line != e.at(i).line {
		if end := e.lineEnd(i); e.at(i).directive {
			e.add("drop line", 0.99, itself, span(i, end))
		} else if e.worthwhile(end - i) {
			e.add("drop line", 0.1, itself, span(i, end))
		}
	}
	if e.at(i).comment {
		e.add("drop token", 1, itself, span(i, i+1))
		return
	}
	if !e.worthwhile(1) {
		return
	}
	for length, kind := range []string{"drop token", "drop two tokens", "drop three tokens"} {
		if window := span(i, i+length+1); window.End <= e.Len() && (e.thorough || e.balanced(window)) {
			e.add(kind, 0.2/float64(1+4*length), itself, window)
		}
	}
	if e.kind(i) == cpp.Identifier {
		if next := e.kind(i + 1); next == cpp.Identifier || next == cpp.Star {
			e.add("make int", 0.4, keywordInt, span(i, i+1))
		}
		e.add("zero name", 0.1, zero, span(i, i+1))
	}
}

func (e *Editor) balanced(window plan.Span) bool {
	depth := 0
	for i := window.Start; i < window.End && depth >= 0; i++ {
		switch e.kind(i) {
		case cpp.LeftParen, cpp.LeftBracket, cpp.LeftBrace:
			depth++
		case cpp.RightParen, cpp.RightBracket, cpp.RightBrace:
			depth--
		}
	}
	return depth == 0
}
