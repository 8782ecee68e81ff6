package gen

import (
	"fmt"
	"slices"
)

// Policy names the kinds of suite that a program is made of, and their weights.
type Policy string

// TwoParts is the policy that lays ordinary and closed units out as two translation units, which share objects and
// call each other. No seed draws it, since not every toolchain can build such a program.
const TwoParts Policy = "two-parts"

// Conventions is the policy of the programs that Options.Split asks for.
const Conventions Policy = "conventions"

type policy struct {
	name Policy
	// weight is how often a seed draws the policy, if the features allow its main kind.
	weight int
	// kinds holds the weight of each kind of suite. The first is the policy's main kind.
	kinds []weightedKind
}

type weightedKind struct {
	name   string
	weight int
}

var mixedKinds = []weightedKind{
	{"arithmetic", 30}, {"floats", 7}, {"vector-loops", 22}, {"control", 10}, {"memory", 8}, {"calls", 6},
	{"language", 7}, {"kernels", 12}, {"closed", 12}, {"flow-graphs", 3},
	{"int128", 10}, {"bit-ints", 14}, {"vectors", 12}, {"extensions", 14},
}

var policyTable = []policy{
	{"mixed", 60, mixedKinds},
	{"loops", 12, []weightedKind{{"kernels", 20}, {"vector-loops", 10}}},
	{"closed", 8, []weightedKind{{"closed", 30}, {"flow-graphs", 7}}},
	{"vectors", 8, []weightedKind{{"vectors", 1}}},
	{"wide-integers", 16, []weightedKind{{"bit-ints", 2}, {"int128", 1}}},
	{TwoParts, 0, []weightedKind{{"calls", 10}, {"closed", 40}, {"memory", 8}, {"control", 5}, {"kernels", 4}}},
	{Conventions, 0, []weightedKind{{"conventions", 1}}},
}

// Policies lists every policy.
func Policies() []Policy {
	names := make([]Policy, len(policyTable))
	for i, p := range policyTable {
		names[i] = p.name
	}
	return names
}

func policyNamed(name Policy) (*policy, error) {
	index := slices.Index(Policies(), name)
	if index < 0 {
		return nil, fmt.Errorf("unknown policy %q: the policies are %q", name, Policies())
	}
	return &policyTable[index], nil
}

// needs returns the features without which the policy's main kind of suite cannot be written.
func (p *policy) needs() Features { return kindNamed(p.kinds[0].name).needs }

func (p *policy) split() bool { return p.name == TwoParts || p.name == Conventions }

func (k *suiteKind) suits(features Features, noClosedUnits bool) bool {
	return features.Has(k.needs) && (k.writeClosed == nil || !noClosedUnits)
}

func drawPolicy(choices *Choices, options Options) Policy {
	weights := make([]int, len(policyTable))
	for i := range policyTable {
		if p := &policyTable[i]; kindNamed(p.kinds[0].name).suits(options.Features, options.NoClosedUnits) {
			weights[i] = p.weight
		}
	}
	return policyTable[choices.weighted(weights)].name
}

// drawKind draws a kind of suite by the policy's weights, or by the mixed ones if the features allow none of those.
func (g *generator) drawKind(kinds []weightedKind) *suiteKind {
	weights := make([]int, len(kinds))
	for i, kind := range kinds {
		if kindNamed(kind.name).suits(g.features, g.noClosedUnits) {
			weights[i] = kind.weight
		}
	}
	index := g.weighted(weights)
	if index < 0 {
		return g.drawKind(mixedKinds)
	}
	return kindNamed(kinds[index].name)
}
