package typed

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/corpus/shrink/internal/plan"
)

// plainFormat returns the format that prints one value of an arithmetic kind, exactly, on a line.
func plainFormat(kind types.Kind) string {
	conversion := "d"
	if other, ok := map[types.Kind]string{
		types.UInt: "u", types.Long: "ld", types.ULong: "lu", types.LongLong: "lld", types.ULongLong: "llu",
		types.Float: "a", types.Double: "a", types.LongDouble: "La",
	}[kind]; ok {
		conversion = other
	}
	return `"%` + conversion + `\n"`
}

func isPlainFormat(spelling string) bool {
	for kind := types.Int; kind <= types.LongDouble; kind++ {
		if plainFormat(kind) == spelling {
			return true
		}
	}
	return false
}

// printf returns a call of the library's printf.
func (d *draft) printf(format string, arguments ...syntax.Expr) syntax.Stmt {
	d.needsPrintf = true
	arguments = slices.Insert(arguments, 0, syntax.Expr(&syntax.StringLit{Pieces: []string{format}}))
	return &syntax.ExprStmt{X: &syntax.Call{Func: name("printf"), Args: arguments}}
}

// printValue returns a statement that prints x. Refit corrects its format if t is not quite x's.
func (d *draft) printValue(t *types.Type, x syntax.Expr) syntax.Stmt {
	switch {
	case exceedsPrintf(d.model, t):
		return d.printWide(t, x)
	case t.IsBitPrecise():
		return d.printf(plainFormat(d.word().Kind), cast(d.word(), x))
	case t.Kind == types.Float16:
		return d.printf(plainFormat(types.Double), cast(types.Basic(types.Double), x))
	}
	return d.printf(plainFormat(t.Kind), x)
}

func exceedsPrintf(model *types.Model, t *types.Type) bool {
	return t.IsInteger() && model.Width(t) > model.Width(widestPrinted(model))
}

// PrintfType returns the type of the library's printf.
func PrintfType() *types.Type {
	format := types.PointerTo(types.Basic(types.Char).Qualified(types.Const))
	return types.FunctionOf(types.Basic(types.Int), &types.Signature{Params: []*types.Type{format}, Variadic: true, Prototype: true})
}

// declarePrintf puts one plain declaration of printf at the top.
func (d *draft) declarePrintf() {
	d.clone.Decls = slices.DeleteFunc(d.clone.Decls, func(decl syntax.Decl) bool {
		s, ok := decl.(*syntax.Declaration)
		return ok && len(s.Declarators) == 1 && s.Declarators[0].Name == "printf"
	})
	d.clone.Decls = slices.Insert(d.clone.Decls, 0, syntax.Decl(syntax.NewDeclaration("printf", PrintfType(), nil)))
}

// Refit corrects the plain formats whose argument an edit has given another type. It takes the checked
// tree of text, which it may spoil, and reports whether it had to.
func Refit(text Text, file *syntax.File, model *types.Model) (refitted Text, changed bool) {
	syntax.Inspect(file, func(n syntax.Node) bool {
		if callee := calleeOf(n); callee == nil || callee.Name != "printf" {
			return true
		}
		arguments := n.(*syntax.Call).Args
		if len(arguments) != 2 || !isArithmetic(arguments[1]) || exceedsPrintf(model, arguments[1].Info().As) {
			return true
		}
		format, ok := arguments[0].(*syntax.StringLit)
		want := plainFormat(arguments[1].Info().As.Kind)
		if ok && format.Pieces[0] != want && isPlainFormat(format.Pieces[0]) {
			format.Pieces, changed = []string{want}, true
		}
		return true
	})
	if !changed {
		return text, false
	}
	return text.print(text.ownPart(file)), true
}

// listPrint offers to print just one argument of an output statement, or what an assignment stores
// instead of all other output.
func (e *Editor) listPrint(s *syntax.ExprStmt) {
	if len(e.prints) == 0 || !e.options.RunTime {
		return
	}
	switch x := s.X.(type) {
	case *syntax.Call:
		if callee := calleeOf(x); callee != nil && callee.Name == "printf" && len(x.Args) == 2 {
			if format, ok := x.Args[0].(*syntax.StringLit); ok && isPlainFormat(format.Pieces[0]) {
				return
			}
		}
		for _, argument := range x.Args {
			if !isArithmetic(argument) || argument.Info().IsConstant() {
				continue
			}
			c := change{
				kind:   "print argument",
				at:     argument,
				claims: e.all(s, argument),
				gain:   e.weight(s) - e.weight(argument) - 4,
				odds:   0.9,
			}
			if !isPrint(s) {
				c.claims, c.odds = append(c.claims, e.printClaims()...), 0.4
			}
			c.action = func(d *draft) {
				if !isPrint(s) {
					d.dropPrints()
				}
				d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return d.printValue(e.plainType(argument), d.expr(argument)) })
			}
			e.offer(c)
		}
	case *syntax.Assign:
		if !isArithmetic(x) || x.Y.Info().IsConstant() {
			return
		}
		for variant, value := range []syntax.Expr{x.Y, x} {
			e.offer(change{
				kind: "print here", variant: uint64(variant), at: s, claims: append(e.all(s), e.printClaims()...),
				gain: e.size() / 4, chance: min(0.2, 10/e.size()),
				action: func(d *draft) {
					d.dropPrints()
					d.replaceStatement(s, func(syntax.Stmt) syntax.Stmt { return d.printValue(x.Type, d.expr(value)) })
				},
			})
		}
	}
}

func (e *Editor) printClaims() []plan.Span {
	// The first stands for all, which keeps the cost of an edit from growing with their number.
	return only(e.Program, e.prints[0])
}

func (d *draft) dropPrints() {
	for _, s := range d.prints {
		d.remove(s)
	}
}
