package shrink

import (
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// blemishes names what would make the reader of a bug report doubt the program: every diagnostic, every
// choice that C leaves open, and a few things that are valid only just. A candidate may lose some, never gain one.
type blemishes map[string]bool

// implicitReturn is valid since C99, but some compilers get it wrong, and a shrink must not slip to that bug.
const implicitReturn = "main does not end with return"

const noPrototype = "no prototype"

func (b blemishes) within(allowed blemishes) bool {
	for blemish := range b {
		if !allowed[blemish] {
			return false
		}
	}
	return true
}

// blemishesOf returns those that show without a run. Some count only if the program is meant to run.
func blemishesOf(unit *sema.Unit, runs bool) blemishes {
	found := blemishes{}
	for _, diagnostic := range unit.Diagnostics {
		found[diagnostic.Message] = true
	}
	for _, symbol := range unit.File.Symbols {
		if symbol.Kind == syntax.FunctionSymbol && !symbol.Type.Signature.Prototype {
			found[noPrototype] = true
		}
	}
	if runs {
		syntax.Inspect(unit.File, func(n syntax.Node) bool {
			if blemish := blemishAt(n, unit.Model); blemish != "" {
				found[blemish] = true
			}
			return true
		})
	}
	return found
}

func blemishAt(n syntax.Node, model *types.Model) string {
	switch n := n.(type) {
	case *syntax.Binary:
		return divisionBlemish(n.Op, n.Y)
	case *syntax.Assign:
		return divisionBlemish(n.Op, n.Y)
	case *syntax.IntLit:
		if n.As != nil && n.As.IsInteger() && model.IsSigned(n.As) && model.Wrap(n.As, n.Value.Lo) != n.Value.Lo {
			return "a constant does not fit"
		}
	case *syntax.Cast:
		if from := n.X.Info().Type; n.Type != nil && from != nil && from.Decay().Kind == types.Pointer &&
			n.Type.IsInteger() && n.Type.Kind != types.Bool && model.Sizeof(n.Type) < model.PointerSize {
			return "a pointer is cut short"
		}
	case *syntax.Func:
		if n.OldStyle {
			return noPrototype
		}
	case *syntax.FuncDef:
		return returnBlemish(n)
	}
	return ""
}

// IEEE 754 defines a float's division by zero, but a reader would stop at it.
func divisionBlemish(op syntax.Op, divisor syntax.Expr) string {
	if zero, ok := divisor.(*syntax.IntLit); ok && op == syntax.Div && zero.Value.Lo == 0 {
		return "division by 0"
	}
	return ""
}

func returnBlemish(function *syntax.FuncDef) string {
	if function.Declarator.Type.Elem.Kind == types.Void {
		return ""
	}
	returns := false
	note := func(n syntax.Node) bool {
		_, isReturn := n.(*syntax.Return)
		returns = returns || isReturn
		return !returns
	}
	if function.Declarator.Name != "main" {
		if syntax.Inspect(function.Body, note); !returns {
			return "a function returns no value"
		}
		return ""
	}
	if items := function.Body.Items; len(items) > 0 {
		syntax.Inspect(items[len(items)-1], note)
	}
	if !returns {
		return implicitReturn
	}
	return ""
}
