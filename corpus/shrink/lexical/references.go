package lexical

import (
	"github.com/diffcc/diffcc/compiler/cpp"
	"github.com/diffcc/diffcc/corpus/shrink/plan"
)

// references says which file-scope items need which, by the names that they declare and mention.
type references struct {
	items     []item
	declarers [][]int32 // by name
	used      []bool    // by item: another item mentions a name that it declares
}

func newReferences(o outline) references {
	items := o.items(plan.Span{End: o.Len()})
	r := references{items, make([][]int32, o.names), make([]bool, len(items))}
	declarer := make([]int, o.names) // one more than the item being read, for its own names
	mentioned := make([]bool, o.names)
	for index, it := range items {
		for _, name := range o.declared(it) {
			r.declarers[name], declarer[name] = append(r.declarers[name], int32(index)), index+1
		}
		for i := it.Start; i < it.End; i++ {
			if name := o.at(i).name; o.kind(i) == cpp.Identifier && declarer[name] != index+1 {
				mentioned[name] = true
			}
		}
	}
	for name, declarers := range r.declarers {
		for _, index := range declarers {
			r.used[index] = r.used[index] || mentioned[name]
		}
	}
	return r
}

// dropOrphans marks as dropped the items that were in use, and no longer are once the dropped tokens
// have gone. Function definitions stay: a compiler may crash on one that nothing calls.
func (r references) dropOrphans(f *File, dropped []bool) {
	reached, seen := make([]bool, len(r.items)), make([]bool, f.names)
	var pending []int32
	for index, it := range r.items {
		if !r.used[index] || it.body != 0 && !dropped[it.End-1] {
			reached[index], pending = true, append(pending, int32(index))
		}
	}
	for len(pending) > 0 {
		it := r.items[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		for i := it.Start; i < it.End; i++ {
			name := f.at(i).name
			if dropped[i] || seen[name] || f.kind(i) != cpp.Identifier {
				continue
			}
			seen[name] = true
			for _, index := range r.declarers[name] {
				if !reached[index] {
					reached[index], pending = true, append(pending, index)
				}
			}
		}
	}
	for index, it := range r.items {
		for i := it.Start; i < it.End && !reached[index]; i++ {
			dropped[i] = true
		}
	}
}
