package ir

import (
	"errors"
	"fmt"
	"sync"

	"github.com/diffcc/diffcc/compiler/scratch"
)

// A Fault is a broken invariant of the IR.
type Fault struct {
	Func    string
	Block   *Block
	Value   *Value // nil if the block as a whole is at fault
	Message string
}

func (f *Fault) Error() string {
	if f.Value != nil {
		return fmt.Sprintf("%s: b%d: v%d (%s): %s", f.Func, f.Block.ID, f.Value.ID, f.Value.Op, f.Message)
	}
	return fmt.Sprintf("%s: b%d: %s", f.Func, f.Block.ID, f.Message)
}

// Verify checks the invariants of every function, and that whatever the module
// refers to is one of its symbols.
func (m *Module) Verify() error {
	symbols := make([]*Symbol, m.NumSymbols())
	for _, s := range m.Symbols {
		symbols[s.ID] = s
	}
	foreign := func(s *Symbol) bool { return s == nil || int(s.ID) >= len(symbols) || symbols[s.ID] != s }
	for _, s := range m.Symbols {
		if s.Data != nil {
			for _, reloc := range s.Data.Relocs {
				if foreign(reloc.Target) {
					return fmt.Errorf("%s: refers at offset %d to a symbol outside the module", s.Name, reloc.Offset)
				}
			}
		}
		if s.Func == nil {
			continue
		}
		if err := s.Func.verify(m.Checked, foreign); err != nil {
			return err
		}
	}
	return nil
}

// Verify checks the edges, the ids, each value's operands and that definitions
// dominate their uses, in a function of a plain module. It returns the first fault.
func (f *Func) Verify() error { return f.verify(false, nil) }

type verifier struct {
	f        *Func
	checked  bool
	foreign  func(*Symbol) bool
	blocks   []blockMarks // by BlockID
	values   []valueMarks // by ValueID
	slots    []*Slot      // by SlotID
	analyses Analyses
}

type blockMarks struct {
	block   *Block
	lastOut *Block // the last block seen to have an edge to this one
	lastIn  *Block // the last block seen to name this one as a predecessor
	edgesIn int
	edgeSum uint64 // of a hash of each block with an edge to this one
}

type valueMarks struct {
	value *Value
	index int // in its block
}

// verifiers recycles the tables, since a campaign verifies after every pass.
var verifiers = sync.Pool{New: func() any { return new(verifier) }}

func (f *Func) verify(checked bool, foreign func(*Symbol) bool) error {
	if len(f.Blocks) == 0 {
		return errors.New(f.Symbol.Name + ": no blocks")
	}
	c := verifiers.Get().(*verifier)
	defer verifiers.Put(c)
	c.f, c.checked, c.foreign = f, checked, foreign
	c.blocks, c.values, c.slots = scratch.Cleared(c.blocks, f.NumBlocks()), scratch.Cleared(c.values, f.NumValues()), scratch.Cleared(c.slots, f.NumSlots())
	for _, slot := range f.Slots {
		c.slots[slot.ID] = slot
	}
	for _, check := range [...]func(*Block) *Fault{c.layout, c.successors, c.predecessors} {
		for _, b := range f.Blocks {
			if fault := check(b); fault != nil {
				return fault
			}
		}
	}
	dom := c.analyses.Dominators(f)
	for _, b := range f.Blocks {
		if !dom.Reachable(b) {
			return c.fault(b, nil, "cannot be reached")
		}
	}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			problem := c.uses(dom, v, i)
			if problem == "" {
				problem = c.operands(v)
			}
			if problem != "" {
				return c.fault(b, v, problem)
			}
		}
	}
	return nil
}

func (c *verifier) fault(b *Block, v *Value, message string) *Fault {
	return &Fault{Func: c.f.Symbol.Name, Block: b, Value: v, Message: message}
}

// layout checks the ids, and the order of a block's values.
func (c *verifier) layout(b *Block) *Fault {
	if int(b.ID) >= len(c.blocks) || c.blocks[b.ID].block != nil {
		return c.fault(b, nil, "its id is out of range or used twice")
	}
	c.blocks[b.ID].block = b
	if len(b.Values) == 0 {
		return c.fault(b, nil, "has no terminator")
	}
	for i, v := range b.Values {
		switch {
		case int(v.ID) >= len(c.values) || c.values[v.ID].value != nil:
			return c.fault(b, v, "its id is out of range or used twice")
		case v.Block != b:
			return c.fault(b, v, "names another block as its own")
		case v.Op == Invalid || v.Op >= NumOps:
			return c.fault(b, nil, fmt.Sprintf("v%d has no operation", v.ID))
		case v.Op.Terminates() != (i == len(b.Values)-1):
			return c.fault(b, v, "a block's last value, and no other, must be a terminator")
		case (v.Op == Phi || v.Op == Param) && i > 0 && b.Values[i-1].Op != v.Op:
			return c.fault(b, v, "is not at the head of its block")
		case v.Op == Param && b != c.f.Blocks[0], v.Op == Phi && b == c.f.Blocks[0]:
			return c.fault(b, v, "the entry block has the parameters, and no phis")
		}
		c.values[v.ID] = valueMarks{v, i}
	}
	return nil
}

func (c *verifier) holds(b *Block) bool {
	return b != nil && int(b.ID) < len(c.blocks) && c.blocks[b.ID].block == b
}

// edgeHash lets two lists of blocks be compared by their sums, in any order.
func edgeHash(b *Block) uint64 {
	h := uint64(b.ID+1) * 0x9e3779b97f4a7c15
	return (h ^ h>>29) * h
}

func (c *verifier) successors(b *Block) *Fault {
	want := 0
	switch last := b.Terminator(); last.Op {
	case Jump:
		want = 1
	case Branch:
		want = 2
	case Switch:
		want = max(len(b.Succs), 1)
	}
	if len(b.Succs) != want {
		return c.fault(b, b.Terminator(), fmt.Sprintf("has %d successors, not %d", len(b.Succs), want))
	}
	for _, succ := range b.Succs {
		if !c.holds(succ) || succ == c.f.Blocks[0] {
			return c.fault(b, nil, "a successor is the entry, or not in the function")
		}
		marks := &c.blocks[succ.ID]
		if marks.lastOut == b {
			return c.fault(b, nil, fmt.Sprintf("has two edges to b%d", succ.ID))
		}
		marks.lastOut = b
		marks.edgesIn++
		marks.edgeSum += edgeHash(b)
	}
	return nil
}

func (c *verifier) predecessors(b *Block) *Fault {
	var sum uint64
	for _, pred := range b.Preds {
		if !c.holds(pred) || c.blocks[pred.ID].lastIn == b {
			return c.fault(b, nil, "a predecessor is listed twice, or not in the function")
		}
		c.blocks[pred.ID].lastIn = b
		sum += edgeHash(pred)
	}
	if marks := &c.blocks[b.ID]; marks.edgesIn != len(b.Preds) || marks.edgeSum != sum {
		return c.fault(b, nil, "its predecessors are not the blocks that lead to it")
	}
	return nil
}

// uses checks that the arguments of v, which is at index in its block, are there when it needs them.
func (c *verifier) uses(dom *DomTree, v *Value, index int) string {
	want := v.Op.Arity()
	if v.Op == Phi {
		want = len(v.Block.Preds)
	}
	if want != Variadic && len(v.Args) != want {
		return fmt.Sprintf("has %d arguments, not %d", len(v.Args), want)
	}
	for i, arg := range v.Args {
		if arg == nil || int(arg.ID) >= len(c.values) || c.values[arg.ID].value != arg {
			return fmt.Sprintf("argument %d is not in the function", i)
		}
		var available bool
		switch {
		case arg.Type == Void:
			return fmt.Sprintf("uses v%d, which has no result", arg.ID)
		case v.Op == Phi:
			available = dom.Dominates(arg.Block, v.Block.Preds[i])
		case arg.Block == v.Block:
			available = c.values[arg.ID].index < index
		default:
			available = dom.Dominates(arg.Block, v.Block)
		}
		if !available {
			return fmt.Sprintf("uses v%d, whose definition does not dominate it", arg.ID)
		}
	}
	return ""
}
