package amd64

import "github.com/diffcc/diffcc/compiler/mach"

// Peephole implements mach.Target.
func (t *target) Peephole(f *mach.Func) {}
