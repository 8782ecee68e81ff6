package shrink

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

var errOutOfTries = errors.New("out of tries")

// editor offers the edits of one program.
type editor struct {
	edits []plan.Edit
	// apply returns the checked result of a batch of edits, or nil if that is not acceptable.
	apply func(batch []int) *program
}

// outcome is what is known of a proposal.
type outcome uint8

const (
	unknown outcome = iota
	lost            // the symptom is gone, or the candidate was not worth a process
	likely          // it showed the symptom in a bundle
	kept
)

// proposal is a batch of edits and its result.
type proposal struct {
	batch   []int
	program *program // nil if it failed in-process
	outcome outcome
}

// build is one compiler run, with the proposals that failed in-process before it.
type build struct {
	proposals []*proposal
	tested    []*proposal // one, or several in a bundle
	tokens    int
	broken    bool // the bundle did not work
	err       error
	done      chan struct{}
}

type digest [sha256.Size]byte

func digestOf(p *program) digest { return sha256.Sum256([]byte(p.text)) }

// round is the search for one smaller program.
//
// Builds are planned one after another, each on the assumption that all before it fail. Several run at
// once, but their results are taken in order and the rest are thrown away at the first that does not fail. So the
// number of jobs changes only the speed.
type round struct {
	*shrinker
	base    *program
	editor  editor
	memory  plan.Memory
	planner *plan.Planner
	planned map[digest]bool
	held    *proposal // planned, but too large for the last bundle
	bundles bool
}

// improve returns a smaller program that has the symptom, or nil if none of the edits leads to one.
func (s *shrinker) improve(ctx context.Context, base *program, editor editor, memory plan.Memory) (*program, error) {
	r := &round{shrinker: s, base: base, editor: editor, memory: memory, bundles: s.bundleCredit > 0}
	for {
		r.planner, r.planned, r.held = plan.New(editor.edits, memory, 0), map[digest]bool{}, nil
		hit, err := r.firstHit(ctx)
		if hit == nil {
			return nil, err
		}
		if hit.broken {
			r.bundles = false
			s.bundleCredit--
		}
		if better, err := r.confirm(ctx, hit); better != nil || err != nil {
			return better, err
		}
	}
}

// improveWithin is improve, but gives up after so many tries.
func (s *shrinker) improveWithin(ctx context.Context, tries int, base *program, editor editor) (*program, error) {
	overall := s.maxTries
	if s.affords(tries) {
		s.maxTries = s.tries + tries
	}
	better, err := s.improve(ctx, base, editor, plan.Memory{})
	s.maxTries = overall
	if errors.Is(err, errOutOfTries) {
		return nil, nil
	}
	return better, err
}

// firstHit runs builds until one shows the symptom or is a broken bundle.
func (r *round) firstHit(ctx context.Context) (*build, error) {
	var running []*build
	speculation, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for _, t := range running {
			<-t.done
		}
	}()
	for {
		for len(running) < max(r.options.Jobs, 1) && (len(running) == 0 || r.affords(len(running)+1)) {
			t := r.plan(ctx)
			if t == nil {
				break
			}
			if len(t.tested) > 0 && !r.affords(1) {
				return nil, errOutOfTries
			}
			running = append(running, t)
			go r.run(speculation, t, r.bundles)
		}
		if len(running) == 0 {
			return nil, ctx.Err()
		}
		t := running[0]
		running = running[1:]
		<-t.done
		if t.err != nil {
			return nil, t.err
		}
		if r.record(t) {
			return t, nil
		}
	}
}

// plan returns the next build, or nil if there is none.
func (r *round) plan(ctx context.Context) *build {
	t := &build{done: make(chan struct{})}
	for ctx.Err() == nil {
		next := r.propose()
		if next == nil {
			break
		}
		if next.program == nil {
			t.proposals = append(t.proposals, next)
			continue
		}
		fits := r.bundles && canBundle(next.program)
		if len(t.tested) > 0 && (!fits || t.tokens+next.program.size.tokens > bundleTokens(r.base)) {
			r.held = next
			break
		}
		t.proposals, t.tested = append(t.proposals, next), append(t.tested, next)
		t.tokens += next.program.size.tokens
		if !fits {
			break
		}
	}
	if len(t.proposals) == 0 || ctx.Err() != nil {
		return nil
	}
	return t
}

func (r *round) propose() *proposal {
	if held := r.held; held != nil {
		r.held = nil
		return held
	}
	batch := r.planner.Next()
	if batch == nil {
		return nil
	}
	return r.realise(batch)
}

// realise makes a batch's edits. The proposal has a program only if that is valid, smaller and new.
func (r *round) realise(batch []int) *proposal {
	if p := r.editor.apply(batch); p != nil && p.size.compare(r.base.size) < 0 {
		if sum := digestOf(p); !r.failed[sum] && !r.planned[sum] {
			r.planned[sum] = true
			return &proposal{batch: batch, program: p}
		}
	}
	return &proposal{batch: batch, outcome: lost}
}

func (r *round) run(ctx context.Context, t *build, bundles bool) {
	defer close(t.done)
	switch {
	case len(t.tested) == 1:
		t.tested[0].outcome, t.err = r.tryAlone(ctx, t.tested[0].program)
	case len(t.tested) > 1 && bundles:
		t.broken, t.err = r.tryBundle(ctx, r.base, t.tested)
	}
}

// tryAlone tests p, and gives it the symptom that it shows.
func (s *shrinker) tryAlone(ctx context.Context, p *program) (outcome, error) {
	symptom, err := s.goal.try(ctx, p)
	if symptom == nil {
		return lost, err
	}
	p.symptom = *symptom
	return kept, nil
}

// record learns from a finished build, and reports whether the plans after it are void.
func (r *round) record(t *build) (hit bool) {
	if len(t.tested) > 0 {
		r.count()
	}
	for _, p := range t.proposals {
		// What follows a hit was planned on a false assumption, but a test's own result still stands.
		if p.outcome == lost && (!hit || p.program != nil) {
			r.fail(p)
		}
		hit = hit || p.outcome != lost
	}
	return hit
}

func (r *round) fail(p *proposal) {
	r.memory.Fail(r.editor.edits, p.batch)
	if p.program != nil {
		r.failed[digestOf(p.program)] = true
	}
}

// confirm returns the smallest program of a build that keeps the symptom by itself. For a bundle it
// first tries all successful edits together.
func (r *round) confirm(ctx context.Context, t *build) (*program, error) {
	winners := slices.DeleteFunc(slices.Clone(t.tested), func(p *proposal) bool { return p.outcome < likely })
	if len(winners) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(winners, func(a, b *proposal) int { return a.program.size.compare(b.program.size) })
	if winners[0].outcome == kept {
		return winners[0].program, nil
	}
	var batches [][]int
	for _, winner := range winners {
		r.memory.Succeed(r.editor.edits, winner.batch)
		batches = append(batches, winner.batch)
	}
	choices := winners[:1]
	clear(r.planned) // how far planning had run ahead depends on the number of jobs
	if union := r.realise(r.planner.Combine(batches)); union.program != nil &&
		union.program.size.compare(winners[0].program.size) < 0 {
		choices = []*proposal{union, winners[0]}
	}
	for _, choice := range choices {
		if better, err := r.verify(ctx, choice.program); better != nil || err != nil {
			r.bundleCredit = bundleCredits
			return better, err
		}
		r.fail(choice)
	}
	// The symptom showed in the bundle, but not in the program alone.
	r.falsePositives++
	if r.falsePositives%falsePositivesPerCredit == 0 {
		r.bundleCredit--
		r.bundles = r.bundleCredit > 0
	}
	return nil, nil
}

// verify spends one try on p, and returns it if it has the symptom.
func (s *shrinker) verify(ctx context.Context, p *program) (*program, error) {
	if !s.affords(1) {
		return nil, errOutOfTries
	}
	outcome, err := s.tryAlone(ctx, p)
	if err != nil {
		return nil, err
	}
	s.count()
	if outcome != kept {
		s.failed[digestOf(p)] = true
		return nil, nil
	}
	return p, nil
}

func (s *shrinker) affords(tries int) bool {
	return s.maxTries == 0 || s.tries+tries <= s.maxTries
}

func (s *shrinker) count() {
	s.tries++
	s.reportProgress()
}

func (s *shrinker) reportProgress() {
	tokens := s.best().size.tokens
	if len(s.history) == 1 {
		tokens = max(tokens, s.spelledOut)
	}
	if s.options.OnProgress != nil {
		s.options.OnProgress(Progress{Tokens: tokens, Tries: s.tries})
	}
}
