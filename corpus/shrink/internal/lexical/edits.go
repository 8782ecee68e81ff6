package lexical

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

// fewFunctions is the number of definitions below which each is suspected of being needed only by its callers.
const fewFunctions = 12

func (e *Editor) listFileScope() {
	functions := 0
	for _, it := range e.references.items {
		if it.body != 0 && it.body+2 < it.End {
			functions++
		}
	}
	for index, it := range e.references.items {
		used := e.references.used[index]
		if !used {
			e.add("drop item", 1, itself, it.Span)
		}
		if it.body != 0 && (used || e.options.Depth > Outline) {
			e.add("empty group", 1, itself, span(it.body+1, it.End-1))
		}
		if it.body != 0 && it.body+2 < it.End && functions <= fewFunctions {
			e.listExport(it, functions)
		}
		if e.options.Depth == Outline {
			continue
		}
		if used {
			e.add("drop item", 0.1, itself, it.Span)
		}
		if it.body != 0 && used {
			e.add("drop body", 0.5, semicolon, span(it.body, it.End))
		}
		e.listElements(it.Span, 0.3)
		e.listAlias(it)
	}
}

// listExport lists making a function external, so that it is compiled even when its callers have gone.
func (e *Editor) listExport(it item, functions int) {
	claims := e.linkage(it)
	if names := e.declared(it); len(claims) > 0 && len(names) == 1 {
		for _, declarer := range e.references.declarers[names[0]] {
			if other := e.references.items[declarer]; other != it {
				claims = append(claims, e.linkage(other)...)
			}
		}
		if edit := e.add("export", 0.9, itself, claims...); edit != nil {
			edit.Gain = max(edit.Gain, float64(e.Len()/functions/2))
		}
	}
}

// listAlias lists replacing a typedef or a macro of one word by that word.
func (e *Editor) listAlias(it item) {
	alias, meaning := it.Start+2, it.Start+1
	switch {
	case it.End-it.Start != 4:
		return
	case e.spelling(it.Start+1) == "define":
		meaning = it.Start + 3
	case e.kind(it.Start) != cpp.Typedef:
		return
	}
	if e.kind(alias) == cpp.Identifier && e.add("inline alias", 0.98, itself, it.Span) != nil {
		e.actions[len(e.actions)-1] = action{from: e.name(alias), to: e.slots[meaning].token}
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
	if !e.opens(open) || !e.worthwhile(end-open) {
		return
	}
	inside := span(open+1, end-1)
	e.add("empty group", 0.3, itself, inside)
	e.add("drop group", 0.1, itself, span(open, end))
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
		e.add("drop item", e.dispensable(it), itself, it.Span)
		if it.body > it.Start {
			e.add("unwrap item", 0.6, itself, span(it.Start, it.body+1), span(it.End-1, it.End))
		}
		if e.kind(it.End-1) == cpp.Semicolon {
			e.listElements(it.Span, 0.3)
		} else {
			e.listElements(it.Span, 0.999) // the values of an initialiser, or enumerators
		}
	}
}

// dispensable returns the chance that the code stays valid without an item of a block or a record.
func (e *Editor) dispensable(it item) float64 {
	first, second := e.kind(it.Start), e.kind(it.Start+1)
	statements := []cpp.Kind{cpp.If, cpp.For, cpp.While, cpp.Do, cpp.Switch, cpp.Case, cpp.Default, cpp.Return, cpp.Goto}
	declares := first.IsKeyword() && !slices.Contains(statements, first) ||
		first == cpp.Identifier && (second.IsWord() || second == cpp.Star)
	switch {
	case !declares:
		return 0.98
	case slices.ContainsFunc(e.declared(it), func(name int32) bool { return e.mentions[name] > 1 }):
		return 0.4
	}
	return 0.999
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
			if edit := e.add("drop left", 0.2, itself, span(element.Start, i+1)); edit != nil {
				edit.Key.Variant = uint64(e.slots[i].place)
			}
		}
	}
}

func (e *Editor) listLine(i int) {
	if e.at(i).comment {
		e.add("drop token", 1, itself, span(i, i+1))
	}
	if i > 0 && e.at(i-1).line == e.at(i).line {
		return
	}
	switch line := span(i, e.lineEnd(i)); {
	case e.at(i).directive && e.kind(i+1) == cpp.Number:
		e.add("drop line", 1, itself, line) // a line marker
	case e.options.Depth == Outline:
	case e.at(i).directive:
		e.add("drop line", 0.5, itself, line)
	case e.worthwhile(line.End-i) && (e.options.Depth == Reckless || e.balanced(line)):
		e.add("drop line", 0.05, itself, line)
	}
}

// listTokens lists the edits of one, two or three tokens.
func (e *Editor) listTokens(i int) {
	if !e.worthwhile(1) {
		return
	}
	for length, kind := range []string{"drop token", "drop two tokens", "drop three tokens"} {
		if window := span(i, i+length+1); window.End <= e.Len() &&
			(e.options.Depth == Reckless || e.balanced(window) && e.kind(window.End-1) != cpp.Semicolon) {
			e.add(kind, 0.2/float64(1+4*length), itself, window)
		}
	}
	if e.kind(i) == cpp.Identifier {
		if next := e.kind(i + 1); next == cpp.Identifier || next == cpp.Star {
			e.add("make int", 0.4, keywordInt, span(i, i+1))
		} else if before := e.kind(i - 1); !before.IsWord() || before == cpp.Return {
			e.add("zero name", 0.1, zero, span(i, i+1))
		}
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
