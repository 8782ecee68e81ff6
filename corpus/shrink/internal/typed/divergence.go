package typed

import (
	"cmp"
	"slices"
)

// checkpoint is one report of a site.
type checkpoint struct {
	visit, sum uint64
	line       int // orders the reports of all sites
}

func (t *Trace) checkpoints(output string) [][]checkpoint {
	bySite, line := make([][]checkpoint, len(t.sites)), 0
	eachReport(output, 3, func(numbers []uint64) {
		line++
		if i := numbers[0]; i < uint64(len(t.sites)) {
			bySite[i] = append(bySite[i], checkpoint{numbers[1], numbers[2], line})
		}
	})
	return bySite
}

// firstLasting returns the index of the first of expected from which on no sum agrees with actual. Sums may differ
// for a while without any fault, where the order of calls is unspecified.
func firstLasting(expected, actual []checkpoint) int {
	for i, report := range slices.Backward(expected) {
		if sum, found := sumAt(actual, report.visit); found && sum == report.sum {
			return i + 1
		}
	}
	return 0
}

func differsBefore(expected, actual []checkpoint) bool {
	return slices.ContainsFunc(expected, func(report checkpoint) bool {
		sum, found := sumAt(actual, report.visit)
		return found && sum != report.sum
	})
}

func sumAt(reports []checkpoint, visit uint64) (sum uint64, found bool) {
	i, found := slices.BinarySearchFunc(reports, visit, func(c checkpoint, visit uint64) int { return cmp.Compare(c.visit, visit) })
	if !found {
		return 0, false
	}
	return reports[i].sum, true
}

// IgnoreNoise takes the outputs of two right runs, and has later comparisons leave out what differs between them.
func (t *Trace) IgnoreNoise(one, other string) {
	theirs := t.checkpoints(other)
	for i, ours := range t.checkpoints(one) {
		if first := firstLasting(ours, theirs[i]); first == 0 && len(ours) > 0 {
			t.sites[i].noisyFrom = 1
		} else if first < len(ours) {
			t.sites[i].noisyFrom = ours[first-1].visit + 1
		}
	}
}

// mismatch is the first report of a site that is wrong or missing.
type mismatch struct {
	site
	checkpoint
	exact bool // the visit before it was reported, and right
}

// Divergence says where a faulty run of a trace departs from a right one.
type Divergence struct {
	trace    *Trace
	expected [][]checkpoint
	firsts   []int      // by site: the index of its first wrong checkpoint, or one past the last
	earliest []mismatch // the likeliest first
}

// Compare takes what a right and a faulty run of the trace printed. It returns nil if they agree.
func (t *Trace) Compare(expected, actual string) *Divergence {
	v := &Divergence{trace: t, expected: t.checkpoints(expected), firsts: make([]int, len(t.sites))}
	var reordered []mismatch // at sites whose visits come in another order, which makes a mismatch look too early
	for i, reports := range t.checkpoints(actual) {
		s, right := t.sites[i], v.expected[i]
		first := firstLasting(right, reports)
		v.firsts[i] = first
		if first < len(right) && (s.noisyFrom == 0 || right[first].visit < s.noisyFrom) {
			exact := first == 0 || right[first-1].visit+1 == right[first].visit
			if differsBefore(right[:first], reports) {
				reordered = append(reordered, mismatch{s, right[first], exact})
			} else {
				v.earliest = append(v.earliest, mismatch{s, right[first], exact})
			}
		}
	}
	earliest := func(all []mismatch, count int) []mismatch {
		slices.SortFunc(all, func(a, b mismatch) int { return a.line - b.line })
		return all[:min(len(all), count)]
	}
	if len(v.earliest) == 0 {
		return nil
	}
	v.earliest = append(earliest(v.earliest, mismatchCount), earliest(reordered, mismatchCount/2)...)
	return v
}

// IsExact reports whether the first mismatch is known to the visit.
func (v *Divergence) IsExact() bool { return v.earliest[0].exact }

// Refine has the trace report more of each site that may have gone wrong between two reports, before the first
// mismatch. It reports whether there is such a site.
func (v *Divergence) Refine() bool {
	var unsure []*site
	for i, right := range v.expected {
		s, first := &v.trace.sites[i], v.firsts[i]
		if first == 0 || right[first-1].line > v.earliest[0].line {
			continue
		}
		from := right[first-1].visit
		to := min(from+from/checkpointGap+1, uint64(v.trace.program.at(s.x).visits.count))
		if first < len(right) {
			to = right[first].visit
		}
		if to > from+1 && from >= uint64(v.trace.exact) && (s.noisyFrom == 0 || to < s.noisyFrom) {
			// A window must open at a visit that the plain schedule reports, so a narrower one keeps the old start.
			if from < s.from || from >= s.to {
				s.from = from
			}
			s.to = to
			unsure = append(unsure, s)
		}
	}
	var visits uint64
	for _, s := range unsure {
		visits += s.to - s.from
	}
	for _, s := range unsure {
		s.stride = min(visits/refinedLines, (s.to-s.from)*uint64(len(unsure))/refinedLines)
	}
	return len(unsure) > 0
}
