package lower

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// This file lets the interpreter check restrict parameters (C11 6.7.3.1). A root
// is a pointer parameter that keeps to the object it came with, or a static
// object that the function names. No root is based on another, so the accesses
// whose root can be read off their expression are enough to prove a violation.

// maxRoots is the number of bits in a set of roots.
const maxRoots = 64

// findRoots announces the roots of a function that has a restrict parameter.
func (f *function) findRoots(def *syntax.FuncDef) {
	restricted := func(s *syntax.Symbol) bool { return s != nil && s.Type.Qual&types.Restrict != 0 && s.Param }
	if !f.Checked || !slices.ContainsFunc(def.Params, restricted) {
		return
	}
	roots := slices.DeleteFunc(slices.Clone(def.Params), func(s *syntax.Symbol) bool {
		return s == nil || s.Type.Kind != types.Pointer || s.AddressTaken
	})
	syntax.Inspect(def.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			if name, ok := syntax.Selected(n.X).(*syntax.Ident); ok && n.Op == syntax.NoOp {
				roots = slices.DeleteFunc(roots, func(s *syntax.Symbol) bool { return s == name.Symbol && s.Param })
			}
		case *syntax.Ident:
			s := n.Symbol
			if s != nil && s.Kind == syntax.ObjectSymbol && s.Duration != syntax.AutomaticDuration && s.AddressTaken && s.Defined &&
				len(roots) < maxRoots && !slices.Contains(roots, s) {
				roots = append(roots, s)
			}
		}
		return true
	})
	f.roots = roots[:min(len(roots), maxRoots)]
	for i, root := range f.roots {
		pointer := f.variable(root).address
		if root.Param {
			pointer = f.load(place{address: pointer, t: root.Type})
		}
		f.emitAux(ir.Root, ir.Void, &ir.Route{Root: i, Restrict: restricted(root)}, pointer)
	}
}

// rootOf returns the variable that the object an lvalue designates is reached from, or nil.
func rootOf(lvalue syntax.Expr) *syntax.Symbol {
	switch e := syntax.Selected(lvalue).(type) {
	case *syntax.Ident:
		if !e.Symbol.Param {
			return e.Symbol
		}
	case *syntax.Member:
		if e.Arrow {
			return pointerRoot(e.X)
		}
		return rootOf(e.X)
	case *syntax.Index:
		base, _ := subscript(e)
		return pointerRoot(base)
	case *syntax.Unary:
		return pointerRoot(e.X)
	}
	return nil
}

func pointerRoot(pointer syntax.Expr) *syntax.Symbol {
	if kind := pointer.Info().Type.Kind; kind == types.Array {
		return rootOf(pointer)
	} else if kind != types.Pointer {
		return nil
	}
	switch e := syntax.Selected(pointer).(type) {
	case *syntax.Ident:
		if e.Symbol.Param {
			return e.Symbol
		}
	case *syntax.Cast:
		return pointerRoot(e.X)
	case *syntax.Unary:
		if e.Op == syntax.AddressOf {
			return rootOf(e.X)
		} else if e.Op.IsIncDec() {
			return pointerRoot(e.X)
		}
	case *syntax.Binary:
		if e.Op != syntax.Comma && e.X.Info().As.Kind == types.Pointer {
			return pointerRoot(e.X)
		}
		return pointerRoot(e.Y)
	}
	return nil
}

// route tells the interpreter from which root an access is made.
func (f *function) route(p place, write bool) {
	if p.root == nil || p.field != nil {
		return
	}
	if root := slices.Index(f.roots, p.root); root >= 0 {
		f.emitAux(ir.Through, ir.Void, &ir.Route{Root: root, Write: write}, p.address)
	}
}
