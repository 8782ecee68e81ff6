package sema

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// initStep sets the bits from start to end: to the entry's value, or to zero if it has no X.
type initStep struct {
	syntax.InitEntry
	start, end int64
	overridden bool
}

func (in *initializer) stepFor(entry syntax.InitEntry) initStep {
	start := 8 * entry.Offset
	if field := entry.BitField; field != nil {
		start += int64(field.Bit)
		return initStep{InitEntry: entry, start: start, end: start + int64(field.Width)}
	}
	return initStep{InitEntry: entry, start: start, end: start + 8*in.model.Sizeof(entry.Type)}
}

func (in *initializer) add(entry syntax.InitEntry) {
	step := in.stepFor(entry)
	in.tangled = in.tangled || step.start < in.reach
	in.reach = max(in.reach, step.end)
	in.steps = append(in.steps, step)
}

// clear overrides whatever earlier steps put into target.
func (in *initializer) clear(target subobject) {
	if 8*target.offset < in.reach || in.inRange {
		in.add(syntax.InitEntry{Offset: target.offset, Type: target.t, BitField: target.bitField})
	}
}

// repeat copies the steps from first on, which set the last element of a range, to the others before it.
func (in *initializer) repeat(at syntax.Node, e syntax.Expr, first int, others, stride int64) {
	steps := slices.Clone(in.steps[first:])
	if !in.mayCopy(at, min(others, maxCopiedEntries+1)*int64(len(steps))) {
		return
	}
	if hasEffects(e) {
		in.unsupported(at, "a range of designators whose value has side effects is not supported")
	}
	for i := others; i > 0 && len(steps) > 0; i-- {
		for _, step := range steps {
			step.Offset -= i * stride
			in.add(step.InitEntry)
		}
	}
}

// mayCopy bounds the entries that a short text can ask for.
func (in *initializer) mayCopy(at syntax.Node, entries int64) bool {
	if in.copiedEntries += entries; in.copiedEntries > maxCopiedEntries {
		in.unsupported(at, "ranges of designators and copied structs may set %d values in all", maxCopiedEntries)
	}
	return in.copiedEntries <= maxCopiedEntries
}

// hasEffects reports whether evaluating e may change anything.
func hasEffects(e syntax.Expr) (found bool) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign, *syntax.VaArg, *syntax.StmtExpr:
			found = true
		case *syntax.Call:
			found = found || !n.IsConstant()
		case *syntax.Unary:
			found = found || n.Op.IsIncDec()
		}
		return !found
	})
	return found
}

// finish returns the entries of the steps that take effect.
func (in *initializer) finish() []syntax.InitEntry {
	steps := in.steps[in.base:]
	if in.tangled {
		in.markOverridden(steps)
	}
	entries := make([]syntax.InitEntry, 0, len(steps))
	for i := range steps {
		switch step := &steps[i]; {
		case step.X == nil:
		case !step.overridden:
			entries = append(entries, step.InitEntry)
		case hasEffects(step.X):
			in.note(step.X, "an initialiser that is overridden may or may not be evaluated")
		}
	}
	in.steps = in.steps[:in.base]
	return entries
}

// markOverridden finds the steps that a later one covers. It goes backwards, with
// a Fenwick tree that gives the greatest end among the later steps that start early enough.
func (in *initializer) markOverridden(steps []initStep) {
	starts := make([]int64, len(steps))
	for i := range steps {
		starts[i] = steps[i].start
	}
	slices.Sort(starts)
	ends := make([]int64, len(steps)+1)
	greatestEnd := func(startsBefore int64) (end int64) {
		rank, _ := slices.BinarySearch(starts, startsBefore)
		for ; rank > 0; rank &= rank - 1 {
			end = max(end, ends[rank])
		}
		return end
	}
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		step.overridden = step.end > step.start && greatestEnd(step.start+1) >= step.end
		if !step.overridden && step.X != nil && step.Type.Kind >= types.Struct && greatestEnd(step.end) > step.start {
			in.note(step.X, "gcc and clang differ on overriding a part of a struct that was initialised as a whole")
		}
		rank, _ := slices.BinarySearch(starts, step.start)
		for rank++; rank < len(ends); rank += rank & -rank {
			ends[rank] = max(ends[rank], step.end)
		}
	}
}
