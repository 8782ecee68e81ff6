package ir_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/diffcc/diffcc/compiler/ir"
)

// randomGraph has unreachable blocks and irreducible cycles, and no values.
func randomGraph(seed uint64) *ir.Func {
	random := rand.New(rand.NewPCG(seed, 1))
	f := &ir.Func{}
	for range 2 + random.IntN(14) {
		f.NewBlock()
	}
	for _, b := range f.Blocks {
		for range 1 + random.IntN(3) {
			if succ := f.Blocks[1+random.IntN(len(f.Blocks)-1)]; !slices.Contains(b.Succs, succ) {
				b.AddSucc(succ)
			}
		}
	}
	return f
}

// reached returns the blocks at the end of a path from one of starts through allowed blocks.
func reached(starts []*ir.Block, allowed func(*ir.Block) bool) map[*ir.Block]bool {
	seen := map[*ir.Block]bool{}
	for work := slices.Clone(starts); len(work) > 0; work = work[1:] {
		if b := work[0]; !seen[b] && allowed(b) {
			seen[b] = true
			work = append(work, b.Succs...)
		}
	}
	return seen
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	for seed := range uint64(1500) {
		f := randomGraph(seed)
		dom := f.Dominators()
		frontiers := dom.Frontiers()
		for _, a := range dom.Order {
			avoiding := reached(f.Blocks[:1], func(b *ir.Block) bool { return b != a })
			for _, b := range dom.Order {
				if got := dom.Dominates(a, b); got == avoiding[b] {
					t.Fatalf("seed %d: Dominates(b%d, b%d) = %v", seed, a.ID, b.ID, got)
				}
				want := (a == b || avoiding[b]) &&
					slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return dom.Reachable(p) && !avoiding[p] })
				if slices.Contains(frontiers[a.ID], b) != want {
					t.Fatalf("seed %d: b%d in the frontier of b%d: want %v", seed, b.ID, a.ID, want)
				}
			}
		}
	}
}

func TestLoopsHoldEveryCycle(t *testing.T) {
	for seed := range uint64(1500) {
		dom := randomGraph(seed).Dominators()
		nest := dom.Loops()
		for i, b := range nest.Order {
			loop := nest.Of(b)
			if idom := dom.Idom(b); idom != nil && !slices.Contains(nest.Order[:i], idom) {
				t.Fatalf("seed %d: b%d precedes its dominator", seed, b.ID)
			}
			// Without the header of its innermost loop, a block is on no cycle there.
			inside := func(b *ir.Block) bool { return loop == nil || loop.Contains(b) && b != loop.Header }
			if reached(b.Succs, inside)[b] {
				t.Fatalf("seed %d: a cycle through b%d has no loop", seed, b.ID)
			}
		}
		for _, loop := range nest.Loops {
			for _, latch := range loop.Header.Preds {
				if dom.Reachable(latch) && dom.Dominates(loop.Header, latch) && !loop.Contains(latch) {
					t.Fatalf("seed %d: the loop of b%d lacks b%d", seed, loop.Header.ID, latch.ID)
				}
			}
			dominated := true
			for _, b := range loop.Blocks {
				dominated = dominated && dom.Dominates(loop.Header, b)
				if len(reached(b.Succs, loop.Contains)) != len(loop.Blocks) {
					t.Fatalf("seed %d: the loop of b%d is not strongly connected", seed, loop.Header.ID)
				}
			}
			if dominated == loop.Irreducible {
				t.Fatalf("seed %d: the loop of b%d has Irreducible = %v", seed, loop.Header.ID, loop.Irreducible)
			}
		}
	}
}
