package mach

import (
	"fmt"

	"github.com/diffcc/diffcc/compiler/scratch"
)

// A Verifier checks one function after another. Its zero value is ready.
type Verifier struct {
	definedIn []int32 // by register: 1 + the block
	usedIn    []int32 // by register: 1 + the last block
}

// VerifySSA checks a function before register allocation: each virtual register
// has one definition, which no use in its block precedes, and neither flags nor
// physical registers are expected from another block. That definitions reach
// uses in other blocks is for the allocation checker to find.
func (v *Verifier) VerifySSA(f *Func) error {
	v.definedIn, v.usedIn = scratch.Cleared(v.definedIn, len(f.Regs)), scratch.Cleared(v.usedIn, len(f.Regs))
	definedIn, usedIn := v.definedIn, v.usedIn
	var allocatable RegSet
	for _, regs := range f.Machine.Allocatable {
		allocatable |= SetOf(regs...)
	}
	for _, b := range f.Blocks {
		if err := f.verifyBlock(b, allocatable, definedIn, usedIn); err != nil {
			return fmt.Errorf("block %d: %w", b.Index, err)
		}
	}
	for r := FirstVirtual; int(r) < len(f.Regs); r++ {
		if usedIn[r] != 0 && definedIn[r] == 0 {
			return fmt.Errorf("block %d: %s is never defined", usedIn[r]-1, f.Machine.RegName(r))
		}
	}
	return nil
}

func (f *Func) verifyBlock(b *Block, allocatable RegSet, definedIn, usedIn []int32) error {
	m := f.Machine
	define := func(r Reg) error {
		if r.IsVirtual() && (definedIn[r] != 0 || usedIn[r] == b.Index+1) {
			return fmt.Errorf("%s is defined twice, or after a use", m.RegName(r))
		}
		definedIn[r] = b.Index + 1
		return nil
	}
	for _, phi := range b.Phis {
		if err := define(phi.Dst); err != nil {
			return err
		}
	}
	unset, flagsSet := allocatable, false
	if b.Index == 0 {
		unset = 0 // the arguments
	}
	for i := range b.Insts {
		in := &b.Insts[i]
		switch {
		case m.Reads(in)&unset != 0:
			return fmt.Errorf("instruction %d reads %s, which nothing set", i, m.RegName((m.Reads(in) & unset).First()))
		case m.Is(in, ReadsFlags) && !flagsSet:
			return fmt.Errorf("instruction %d reads flags that nothing set", i)
		case m.Is(in, Branch) && i != len(b.Insts)-1:
			return fmt.Errorf("instruction %d branches before the end", i)
		}
		for _, r := range &in.Src {
			usedIn[r] = b.Index + 1
		}
		if err := define(in.Dst); err != nil {
			return err
		}
		unset, flagsSet = unset&^m.Writes(in), flagsSet || m.Is(in, WritesFlags)
	}
	phis, edge := b.OutgoingPhis()
	for _, phi := range phis {
		usedIn[phi.Args[edge]] = b.Index + 1
	}
	return nil
}
