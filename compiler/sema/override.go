package sema

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
)

// A step is an entry that may yet be overridden. One without an X sets its bits to zero.

// bitsOf returns the first bit that a step sets, and the one after its last.
func (in *initializer) bitsOf(step *syntax.InitEntry) (start, end int64) {
	start = 8 * step.Offset
	if field := step.BitField; field != nil {
		start += int64(field.Bit)
		return start, start + int64(field.Width)
	}
	return start, start + 8*in.model.Sizeof(step.Type)
}

func (in *initializer) add(step syntax.InitEntry) {
	start, end := in.bitsOf(&step)
	in.tangled = in.tangled || start < in.reach || step.X == nil
	in.reach = max(in.reach, end)
	if len(in.steps) == cap(in.steps) {
		in.steps = slices.Grow(in.steps, len(in.steps)+1) // append would grow a long list by a quarter
	}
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
	steps := in.steps[first:]
	for _, step := range steps {
		in.reserveCopies(at, min(others, maxCopiedEntries+1)*operations(step.X))
	}
	if hasEffects(e) {
		in.unsupported(at, "a range of designators whose value has side effects is not supported")
	}
	in.steps = slices.Grow(in.steps, int(others)*len(steps))
	for i := others; i > 0 && len(steps) > 0; i-- {
		for _, step := range steps {
			step.Offset -= i * stride
			in.add(step)
		}
	}
}

// operations returns how much each copy of a step's value, which may be nil, adds to the work of later stages.
func operations(e syntax.Expr) (count int64) {
	if e != nil {
		syntax.Inspect(e, func(n syntax.Node) bool {
			operand, ok := n.(syntax.Expr)
			if ok {
				count++
			}
			return !ok || !operand.Info().IsConstant()
		})
	}
	return max(count, 1)
}

// hasEffects reports whether evaluating e may change anything.
func hasEffects(e syntax.Expr) (found bool) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		if operand, ok := n.(syntax.Expr); ok && operand.Info().IsConstant() {
			return false
		}
		switch n := n.(type) {
		case *syntax.Assign, *syntax.VaArg, *syntax.StmtExpr, *syntax.Call:
			found = true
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
		in.dropOverridden(steps)
		steps = slices.DeleteFunc(steps, func(step syntax.InitEntry) bool { return step.X == nil })
	}
	const worthKeeping = 4096
	if in.base == 0 && len(steps) > max(worthKeeping, cap(steps)/2) {
		in.steps = nil
		return steps
	}
	in.steps = in.steps[:in.base]
	return in.entries.Copy(steps)
}

// dropOverridden takes the X from each step that a later one covers. It goes backwards, with
// a Fenwick tree that gives the greatest end among the later steps that start early enough.
func (in *initializer) dropOverridden(steps []syntax.InitEntry) {
	starts := make([]int64, len(steps))
	for i := range steps {
		starts[i], _ = in.bitsOf(&steps[i])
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
	notes := len(in.file.Notes)
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		start, end := in.bitsOf(step)
		switch {
		case step.X == nil:
		case end > start && greatestEnd(start+1) >= end:
			if hasEffects(step.X) {
				in.note(step.X, "an initialiser that is overridden may or may not be evaluated")
			}
			step.X = nil
		case step.Type.IsRecord() && greatestEnd(end) > start:
			in.note(step.X, "gcc and clang differ on overriding a part of a struct that was initialised as a whole")
		}
		rank, _ := slices.BinarySearch(starts, start)
		for rank++; rank < len(ends); rank += rank & -rank {
			ends[rank] = max(ends[rank], end)
		}
	}
	slices.Reverse(in.file.Notes[notes:])
}
