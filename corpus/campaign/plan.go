package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// input is all that, beside the campaign's material, decides what a job tests.
type input struct {
	Seed uint64
	// Choices, if set, takes the seed's place as the generator's choices.
	Choices *gen.Input
	// Derive, if set, is gen.Varied or gen.Spliced, and Donors is the text of the reproducers to vary.
	Derive gen.Policy
	Donors [][]byte

	Batches      []batch
	Coverage     bool // report which optimisations fired
	OnlyGenerate bool // return each program as a failure with no symptoms
}

// batch is the setups that build one program, and what that program may hold.
type batch struct {
	Setups     []oracle.Setup
	Language   language
	Policy     gen.Policy // empty to draw one
	MoreInputs bool
}

// Beside its own program, a seed has a test of the calling convention or a variant when it leaves these remainders.
const (
	extraEvery           = 16
	conventionsRemainder = 0
	variantRemainder     = 8
)

// planner turns a seed into an input. It is safe for concurrent use.
type planner struct {
	judge    *oracle.Oracle
	screener *screener
	observer *observer
	wanted   gen.Features
	spaces   []toolchain.FlagSpace // of each compiler under test
	// mixable has the setups whose objects can be linked with the reference's.
	mixable        []oracle.Setup
	severalObjects bool

	mutex     sync.Mutex
	languages map[languageKey]language
}

// newPlanner opens and checks the toolchain, and reads the corpus. Its oracle must be closed.
func (c Campaign) newPlanner(ctx context.Context, observer *observer) (*planner, error) {
	if c.Size < 0 || c.Size > gen.MaxSize {
		return nil, fmt.Errorf("the size must be from 1 to %d, not %d", gen.MaxSize, c.Size)
	}
	if err := c.checkTechniques(); err != nil {
		return nil, err
	}
	p := &planner{
		observer: observer, wanted: *cmp.Or(c.Features, new(gen.AllFeatures|gen.Extensions)),
		severalObjects: c.uses(SeveralObjects), languages: map[languageKey]language{},
	}
	config := c.Toolchain
	config.Without = slices.Concat(config.Without, (gen.AllFeatures &^ p.wanted).Names())
	var err error
	if p.judge, err = oracle.New(ctx, config); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	p.judge.Toolchain.Tamper = c.Tamper
	if err := p.prepare(ctx, c); err != nil {
		p.judge.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return p, nil
}

func (p *planner) prepare(ctx context.Context, c Campaign) error {
	tools := p.judge.Toolchain
	if err := CheckToolchain(ctx, p.judge); err != nil {
		return err
	}
	for _, tested := range tools.Compilers {
		for _, setup := range tested.GivenSetups() {
			if _, err := p.languageOf(ctx, setup); err != nil {
				return err
			}
		}
		space, err := tools.FlagSpace(ctx, tested, c.Explore && c.uses(DrawnFlags))
		if err != nil {
			return err
		}
		p.spaces = append(p.spaces, space)
	}
	if err := p.findMixable(ctx); err != nil {
		return err
	}
	content := material{Size: c.Size, NoClosedUnits: !c.uses(ClosedUnits)}
	if c.Corpus != "" {
		var err error
		if content.Parents, content.Donors, err = readCorpus(ctx, c, p.judge, p.observer); err != nil {
			return err
		}
	}
	p.screener = newScreener(p.judge, content)
	return nil
}

// plan returns the input of a seed. It depends on the seed and the toolchain alone.
func (p *planner) plan(ctx context.Context, seed uint64) (input, error) {
	in := input{Seed: seed}
	for i, space := range p.spaces {
		name := fnv.New64a()
		name.Write([]byte(p.judge.Toolchain.Compilers[i].Name))
		random := rand.New(rand.NewPCG(seed, name.Sum64()))
		drawn, policy := space.Draw(random), gen.Policy("")
		for drawn.Recipe == toolchain.Modules && !p.severalObjects {
			drawn = space.Draw(random)
		}
		if drawn.Recipe == toolchain.Modules {
			policy = gen.TwoParts
		}
		if err := p.addSetups(ctx, &in, policy, drawn); err != nil {
			return in, err
		}
		mixable := slices.DeleteFunc(slices.Clone(p.mixable), func(s oracle.Setup) bool { return s.Compiler != drawn.Compiler })
		if seed%extraEvery != conventionsRemainder || len(mixable) == 0 || !p.severalObjects || len(p.screener.Parents) > 0 {
			continue
		}
		whole := mixable[random.IntN(len(mixable))]
		if p.judge.Toolchain.Compilers[i].SharesFrontEnd() {
			whole = drawn
		}
		if err := p.addSetups(ctx, &in, gen.Conventions, append([]oracle.Setup{whole}, oracle.WithReference(whole)...)...); err != nil {
			return in, err
		}
	}
	return in, nil
}

// addSetups adds setups of one compiler to the batch whose program has the same meaning and language, or to a new one.
func (p *planner) addSetups(ctx context.Context, in *input, policy gen.Policy, setups ...oracle.Setup) error {
	spoken, err := p.languageOf(ctx, setups[0])
	if err != nil {
		return err
	}
	at := slices.IndexFunc(in.Batches, func(b batch) bool { return b.Language == spoken && b.Policy == policy })
	if at < 0 {
		at, in.Batches = len(in.Batches), append(in.Batches, batch{Language: spoken, Policy: policy})
	}
	b := &in.Batches[at]
	b.Setups = append(b.Setups, setups...)
	// Running is nearly free beside a call of gcc or clang.
	b.MoreInputs = b.MoreInputs || spoken.Family == toolchain.GCC || spoken.Family == toolchain.Clang
	return nil
}

// Build is one build that a campaign makes, and what the program must then do.
type Build struct {
	Seed     uint64
	Program  oracle.Program
	Setup    oracle.Setup
	Expected oracle.Behaviour
}

// Builds returns, in order, the builds of the compilers under test that Run would make for Programs programs from
// Seed on. It makes none of them, and writes no folder.
func (c Campaign) Builds(ctx context.Context) (builds []Build, err error) {
	if c.Seed == nil {
		return nil, errors.New("a campaign's builds depend on its seed, and it has none")
	}
	p, err := c.newPlanner(ctx, &observer{Observer: c.Observer})
	if err != nil {
		return nil, err
	}
	defer p.judge.Close()
	for k := range c.Programs {
		in, err := p.plan(ctx, *c.Seed+uint64(k))
		if err != nil {
			return nil, err
		}
		var waste screening
		err = p.screener.generate(ctx, in, &waste, func(made generated) error {
			for _, setup := range made.setups {
				builds = append(builds, Build{in.Seed, made.Program, setup, made.Expected})
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		if len(builds) == 0 {
			return nil, errors.New(waste.Obstacle)
		}
	}
	return builds, nil
}
