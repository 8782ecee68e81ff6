package backend

import (
	"fmt"

	"github.com/diffcc/diffcc/compiler/mach"
)

// Pass is one step in compiling a function.
type Pass struct {
	Name string
	// Optional passes only improve the code, and can be disabled.
	Optional bool
	Run      func(*Unit) error
}

// Passes returns a fresh table of the passes, in order. Everything between
// "remember" and "regalloc" is proved right by the latter, if Options.Check is set.
func Passes(optimise bool) []Pass {
	var passes []Pass
	add := func(wanted bool, name string, optional bool, run func(*Unit)) {
		if wanted {
			passes = append(passes, Pass{name, optional, func(u *Unit) error { run(u); return nil }})
		}
	}
	const always, optional, required = true, true, false
	add(always, "select", required, (*Unit).selectInstructions)
	add(optimise, "hoist-constants", optional, func(u *Unit) { mach.HoistConstants(&u.Func) })
	add(always, "remember", required, (*Unit).remember)
	add(optimise, "coalesce", optional, (*Unit).coalesce)
	add(always, "eliminate-phis", required, func(u *Unit) { mach.EliminatePhis(&u.Func) })
	add(optimise, "spill", required, (*Unit).spill)
	add(optimise, "colour", required, (*Unit).colour)
	add(always, "assign", required, (*Unit).assign)
	passes = append(passes, Pass{Name: "regalloc", Run: (*Unit).check})
	add(optimise, "peephole", optional, func(u *Unit) { u.Target.Peephole(&u.Func) })
	passes = append(passes, Pass{Name: "frame", Run: (*Unit).finishFrame})
	add(always, "skip-empty-blocks", optional, func(u *Unit) { u.layout.SkipEmptyBlocks(&u.Func) })
	add(optimise, "layout", optional, func(u *Unit) { u.layout.OrderByFrequency(&u.Func) })
	add(!optimise, "layout", optional, func(u *Unit) { u.layout.RotateLoops(&u.Func) })
	add(always, "encode", required, (*Unit).encode)
	return passes
}

func (u *Unit) selectInstructions() {
	f, machine := &u.Func, u.Target.Machine()
	f.Reset(u.Source.Symbol.Name, machine)
	u.selector.Optimise, u.selector.Addressing = u.options.Optimise, u.options.Addressing
	u.selector.Run(f, u.Source, u.Target)
	u.Coloured = false

	f.Usable = mach.SetOf(machine.Allocatable[mach.Integer]...) | mach.SetOf(machine.Allocatable[mach.Float]...)
	if u.options.ReducedRegisters {
		f.Usable &= machine.Reduced
	}
	if f.Frame.HasPointer = f.Frame.Dynamic || !u.options.Optimise; f.Frame.HasPointer {
		f.Usable &^= machine.FramePointer.Set()
	}
}

func (u *Unit) remember() {
	if u.options.Check {
		u.checker.Remember(&u.Func)
	}
}

// coalesce also decides on the allocator: without it, the quick one runs.
func (u *Unit) coalesce() {
	u.Coloured = !u.Func.Frame.ReturnsTwice && u.Allocator.Coalesce(&u.Func)
}

func (u *Unit) spill() {
	if u.Coloured {
		u.Allocator.Spill(&u.Func)
	}
}

func (u *Unit) colour() {
	if u.Coloured {
		u.Allocator.Colour()
	}
}

func (u *Unit) assign() {
	if u.Coloured {
		u.Allocator.Assign()
	} else {
		u.Allocator.Quick(&u.Func)
	}
}

func (u *Unit) check() error {
	if !u.options.Check {
		return nil
	}
	return u.checker.Check(&u.Func)
}

// mostFrameBytes leaves every offset in a frame within 32 bits.
const mostFrameBytes = 1<<31 - 1<<26

func (u *Unit) finishFrame() error {
	if !u.Func.LayOutFrame(mostFrameBytes) {
		return fmt.Errorf("its local variables are %w: the limit is %d bytes", ErrTooLarge, mostFrameBytes)
	}
	u.Target.Finish(&u.Func)
	return nil
}

func (u *Unit) encode() {
	mach.ResolveBranches(&u.Func, u.Target)
	u.Assembler.Assemble(&u.Func, u.Target)
}
