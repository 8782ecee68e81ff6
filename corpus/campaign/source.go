package campaign

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/gen"
)

// source hands out a run's inputs, and learns what each one did. It is safe for concurrent use.
type source interface {
	// next returns an input, or reports that there are no more.
	next(ctx context.Context) (in input, ok bool, err error)
	learn(in input, result screening) error
}

func (r *run) newSource() (source, error) {
	seeds := &seedSource{planner: r.planner, first: r.tally.current().Seed, shard: r.Shard, limit: r.Programs}
	if !r.Explore || !r.uses(Feedback) {
		return seeds, nil
	}
	return newFeedbackSource(seeds, r.store, r.Corpus != "")
}

// seedSource hands out the inputs of a shard's seeds, in order.
type seedSource struct {
	planner *planner
	first   uint64
	shard   Shard
	limit   int64 // on the number of a program, or 0
	handed  atomic.Int64
}

func (s *seedSource) next(ctx context.Context) (input, bool, error) {
	number := (s.handed.Add(1)-1)*max(s.shard.Count, 1) + max(s.shard.Index-1, 0)
	if s.limit > 0 && number >= s.limit {
		return input{}, false, nil
	}
	in, err := s.planner.plan(ctx, s.first+uint64(number))
	return in, true, err
}

func (*seedSource) learn(input, screening) error { return nil }

// feedbackSource gives some seeds' flags to other programs than their own: mutants and crosses of the inputs that
// made the compiler do something rare, variations of old reproducers, and functions of the user's corpus.
type feedbackSource struct {
	*seedSource
	store     *store
	hasCorpus bool
	donors    [][]byte

	mutex    sync.Mutex
	programs int            // whose coverage has been seen
	fired    map[string]int // how many of them each optimisation fired in
	pool     []*pooled
}

// pooled is an input that is kept for mutation.
type pooled struct {
	*corpus.Input
	uses int
}

// The shares of inputs, in percent, and what is rare.
const (
	mutatedShare = 20
	variedShare  = 8
	splicedShare = 50 // of a campaign on a corpus
	warmUp       = 30 // programs, before which everything is rare
	rareOneIn    = 25
)

func newFeedbackSource(seeds *seedSource, store *store, hasCorpus bool) (*feedbackSource, error) {
	s := &feedbackSource{seedSource: seeds, store: store, hasCorpus: hasCorpus, fired: map[string]int{}}
	stored, err := store.inputs()
	for _, kept := range stored {
		s.pool = append(s.pool, &pooled{Input: kept})
	}
	// A variation of what fails on this compiler mostly finds that again, so those are the fewest.
	known := store.snapshot()
	for _, finding := range known.Findings {
		if spent := known.Checked[finding.ID] && finding.Failing(); finding.Shrunk && !finding.IsIgnored() && (!spent || rand.IntN(4) == 0) {
			s.donors = append(s.donors, finding.Repro)
		}
	}
	return s, err
}

func (s *feedbackSource) next(ctx context.Context) (input, bool, error) {
	in, ok, err := s.seedSource.next(ctx)
	if !ok || err != nil {
		return in, ok, err
	}
	random := rand.New(rand.NewPCG(in.Seed, 0))
	content := s.planner.screener.material
	switch share := random.IntN(100); {
	case s.hasCorpus:
		if len(content.Donors) > 0 && (share < splicedShare || len(content.Parents) == 0) {
			in.Derive = gen.Spliced
		}
		return in, true, nil
	case share < variedShare && len(s.donors) > 0:
		const donorsEach = 6
		in.Derive = gen.Varied
		for _, i := range random.Perm(len(s.donors))[:min(donorsEach, len(s.donors))] {
			in.Donors = append(in.Donors, s.donors[i])
		}
	case share >= 100-mutatedShare:
		in.Choices = s.mutant(in.Seed, random)
	}
	in.Coverage = true
	return in, true, nil
}

// mutant returns a mutant or a cross of inputs from the pool, or nil if that is empty.
func (s *feedbackSource) mutant(seed uint64, random *rand.Rand) *gen.Input {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.pool) == 0 {
		return nil
	}
	pick := func() gen.Input {
		best := s.pool[random.IntN(len(s.pool))]
		for range 3 {
			if other := s.pool[random.IntN(len(s.pool))]; s.promise(other) > s.promise(best) {
				best = other
			}
		}
		best.uses++
		return best.Input.Input
	}
	choices, parent := gen.FromSeed(seed), pick()
	if random.IntN(3) == 0 {
		parent = gen.Cross(parent, pick(), choices)
	}
	return new(gen.Mutate(parent, choices))
}

// promise grows with the rarity of what an input made the compiler do, and falls as it is used.
func (s *feedbackSource) promise(p *pooled) (score float64) {
	for _, name := range p.Rare {
		score += 1 / float64(1+s.fired[name])
	}
	return score / float64(1+p.uses)
}

func (s *feedbackSource) learn(_ input, result screening) error {
	if result.Choices == nil || len(result.Coverage) == 0 {
		return nil
	}
	s.mutex.Lock()
	s.programs++
	kept, isNew := &corpus.Input{Input: *result.Choices}, false
	for _, name := range result.Coverage {
		s.fired[name]++
		if s.programs > warmUp && s.fired[name]*rareOneIn <= s.programs {
			kept.Rare, isNew = append(kept.Rare, name), isNew || s.fired[name] == 1
		}
	}
	if isNew {
		s.pool = append(s.pool, &pooled{Input: kept})
	}
	s.mutex.Unlock()
	if !isNew {
		return nil
	}
	return s.store.keepInput(kept)
}
