package lexical

import (
	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

const (
	// sliceCount is into how many parts a file is cut. A try costs about as much as it keeps, so trying
	// small parts in turn costs half of one compilation of the whole, where halving costs one and a half.
	sliceCount = 8
	// leastSliced is the number of tokens below which starting the compiler costs more than compiling.
	leastSliced = 2000
	// smallFunction is the number of tokens up to which a function is taken to be inlined.
	smallFunction = 150

	dropUnemitted = "drop unemitted"
)

// listSlices lists, for each part of the file, keeping just that part and what it needs.
func (e *Editor) listSlices() {
	items := e.references.items
	if e.Len() < leastSliced {
		return
	}
	e.listUnemitted()
	for first, next := 0, 0; first < len(items); first = next {
		for next < len(items) && items[next].Start-items[first].Start < e.Len()/sliceCount {
			next++
		}
		claims := e.allBut(first, next)
		gain := 0
		for _, claim := range claims {
			gain += claim.End - claim.Start
		}
		if gain < e.Len()/4 {
			continue
		}
		// Later parts are likelier, since the file's own code follows its headers.
		chance := (1 + float64(items[first].Start)/float64(e.Len())) / (2 * sliceCount)
		key := plan.Key{Kind: "slice", Site: uint32(first), Variant: uint64(e.Len())}
		e.edits = append(e.edits, plan.Edit{Key: key, Claims: claims, Gain: float64(e.Len()), Chance: chance})
		e.actions = append(e.actions, action{})
	}
}

// listUnemitted lists dropping at once all that no emitted definition needs, which is most of what headers bring in:
// with and without their pragmas.
func (e *Editor) listUnemitted() {
	r := e.references
	for variant, keepsPragmas := range []bool{false, true} {
		var roots []int32
		for index, it := range r.items {
			directive := e.at(it.Start).directive && e.kind(it.Start+1) != cpp.Number && len(e.declared(it)) == 0
			if directive && (keepsPragmas || e.spelling(min(it.Start+1, it.End-1)) != "pragma") || e.isEmitted(it) {
				roots = append(roots, int32(index))
			}
		}
		reached := r.reach(roots, func(index int, mention func(int32)) {
			for i := r.items[index].Start; i < r.items[index].End; i++ {
				mention(e.name(i))
			}
		})
		var claims []plan.Span
		gain := 0
		for index, it := range r.items {
			if !reached[index] {
				claims, gain = append(claims, it.Span), gain+it.End-it.Start
			}
		}
		if gain > e.Len()/2 {
			key := plan.Key{Kind: dropUnemitted, Variant: uint64(2*e.Len() + variant)}
			e.edits = append(e.edits, plan.Edit{Key: key, Claims: claims, Gain: float64(gain), Chance: 0.9})
			e.actions = append(e.actions, action{})
		}
	}
}

// WithoutUnemitted returns a large text without what no emitted definition needs.
func WithoutUnemitted(text string) string {
	e := NewEditor(Read(text), Options{Depth: Slices})
	if len(e.edits) == 0 || e.edits[0].Key.Kind != dropUnemitted {
		return text
	}
	return e.Apply([]int{0}).String()
}

// isEmitted reports whether an item defines a function, or initialises an object, that is compiled even if unused.
func (o outline) isEmitted(it item) bool {
	defines := it.body != 0
	for i := it.Start; i < it.End && !o.at(i).directive; i = o.after(i) {
		switch o.kind(i) {
		case cpp.Static, cpp.Inline, cpp.Typedef:
			return false
		case cpp.Assign:
			defines = true
		}
	}
	return defines
}

// allBut returns what can go if only some items matter. The functions that they call are emptied unless small.
// Those of theirs that nothing else calls are made external, so that they are still compiled.
func (e *Editor) allBut(first, next int) (claims []plan.Span) {
	r := e.references
	var roots []int32
	for index, it := range r.items {
		marker := e.at(it.Start).directive && e.kind(it.Start+1) == cpp.Number
		directive := e.at(it.Start).directive && len(e.declared(it)) == 0
		if !marker && (index >= first && index < next || directive || e.isMain(it)) {
			roots = append(roots, int32(index))
		}
	}
	emptied := func(index int) bool {
		it := r.items[index]
		return it.body != 0 && (index < first || index >= next) && (it.End-it.Start > smallFunction || e.isMain(it))
	}
	mentions := make([]int32, e.names)
	reached := r.reach(roots, func(index int, mention func(int32)) {
		it := r.items[index]
		if emptied(index) {
			it.End = it.body
		}
		for i := it.Start; i < it.End; i++ {
			mentions[e.name(i)]++
			mention(e.name(i))
		}
	})
	exported := make([]bool, len(r.items))
	for index := first; index < next; index++ {
		if names := e.declared(r.items[index]); r.items[index].body != 0 && len(names) == 1 &&
			int(mentions[names[0]]) <= len(r.declarers[names[0]]) {
			for _, declarer := range r.declarers[names[0]] {
				exported[declarer] = true
			}
		}
	}
	for index, it := range r.items {
		switch {
		case !reached[index]:
			claims = append(claims, it.Span)
		case emptied(index):
			claims = append(claims, span(it.body+1, it.End-1))
		case exported[index]:
			claims = append(claims, e.linkage(it)...)
		}
	}
	return claims
}

// linkage returns the words and attributes of a function's declaration that can keep it from being compiled.
func (o outline) linkage(it item) (claims []plan.Span) {
	for i := it.Start; i < it.End; i = o.after(i) {
		switch o.kind(i) {
		case cpp.Static, cpp.Inline:
			claims = append(claims, span(i, i+1))
		case cpp.Attribute:
			claims = append(claims, span(i, o.after(min(i+1, it.End-1))))
		}
	}
	return claims
}

func (o outline) isMain(it item) bool {
	for i := it.Start; i < it.body; i = o.after(i) {
		if o.kind(i) == cpp.Identifier && o.spelling(i) == "main" {
			return true
		}
	}
	return false
}
