package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// sourceWalk gathers the traits of some code, and of every definition that it leads to.
type sourceWalk struct {
	model       *types.Model
	definitions map[*syntax.Symbol]syntax.Node
	traits      map[string]bool
	reached     map[*syntax.Symbol]bool
}

// fileScopeDefinitions finds the function definitions and the declarations of objects.
func fileScopeDefinitions(file *syntax.File) map[*syntax.Symbol]syntax.Node {
	definitions := make(map[*syntax.Symbol]syntax.Node)
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *syntax.FuncDef:
			definitions[decl.Declarator.Symbol] = decl
		case *syntax.Declaration:
			for _, declarator := range decl.Declarators {
				if declarator.Init != nil || definitions[declarator.Symbol] == nil {
					definitions[declarator.Symbol] = decl
				}
			}
		}
	}
	return definitions
}

// add notes a construct both by itself and with each of its details.
func (w *sourceWalk) add(construct string, details ...string) {
	w.traits[construct] = true
	for _, detail := range details {
		w.traits[construct+" "+detail] = true
	}
}

func (w *sourceWalk) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case syntax.Expr:
		w.expression(node)
	case *syntax.Declarator:
		w.declarator(node)
	case *syntax.Designator:
		w.add("designator", map[bool]string{true: "index", false: "member"}[node.Name == ""])
	case *syntax.InitItem:
		if len(node.Designators) > 1 {
			w.add("designator nested")
		}
	case *syntax.Func:
		if node.OldStyle {
			w.add("old-style")
		}
	case *syntax.Switch:
		w.add("switch", w.class(node.Tag.Info().As))
	case *syntax.While, *syntax.DoWhile, *syntax.For:
		w.add("loop", nodeName(node))
	case *syntax.If, *syntax.Goto, *syntax.Break, *syntax.Continue, *syntax.Alignas, *syntax.TypedefName, *syntax.EnumType:
		w.add(nodeName(node))
	}
	return true
}

func nodeName(node syntax.Node) string {
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", node), "*syntax."))
}

func (w *sourceWalk) declarator(declarator *syntax.Declarator) {
	symbol := declarator.Symbol
	if symbol == nil || symbol.Kind != syntax.ObjectSymbol {
		return
	}
	if len(declarator.VLAs) > 0 {
		w.add("vla")
	}
	if declarator.Init != nil && (symbol.Duration != syntax.AutomaticDuration || !symbol.Type.IsScalar()) {
		duration := [...]string{"automatic", "static", "thread-local"}[symbol.Duration]
		w.add("initialise "+duration, w.class(symbol.Type))
	}
	if symbol.Init != nil && slices.ContainsFunc(symbol.Init.Entries, func(entry syntax.InitEntry) bool { return entry.BitField != nil }) {
		w.add("initialise bit-field")
	}
}

func (w *sourceWalk) expression(expr syntax.Expr) {
	info := expr.Info()
	if info.Type == nil {
		return
	}
	if info.BitWidth > 0 {
		w.add("bit-field", w.class(info.Type), nodeName(expr))
	}
	if info.As != nil && info.Type.IsArithmetic() && info.As.IsArithmetic() && !isLiteral(expr) {
		if from, to := w.class(info.Type), w.class(info.As); from != to {
			w.add("from "+from, "to "+to)
			w.add("to " + to)
		}
	}
	if t := info.Type; t.IsRecord() || t.IsFloating() || t.Kind == types.Vector || t.Kind == types.Complex || t.Kind == types.Bool {
		w.add("value " + w.class(info.Type))
	}
	switch expr := expr.(type) {
	case *syntax.Ident:
		w.follow(expr.Symbol)
	case *syntax.Unary:
		if expr.Op.IsIncDec() {
			w.add("step", w.class(expr.X.Info().Type))
		} else if !info.IsConstant() {
			w.add("unary "+expr.Op.String(), w.class(expr.X.Info().As))
		} else if op := expr.Op.String(); op != "-" || !isLiteral(expr.X) { // that is only a negative number
			w.add("folded", "unary "+op)
		}
	case *syntax.Binary:
		w.operator(expr.Op.String(), expr.X.Info().As, expr.X, expr.Y)
	case *syntax.Assign:
		w.add("assign", w.class(info.Type))
		if expr.Op != syntax.NoOp {
			w.add("update", w.class(info.Type))
			w.operator(expr.Op.String(), expr.Computed, expr.X, expr.Y)
		}
	case *syntax.Call:
		w.call(expr)
	case *syntax.Conditional, *syntax.VaArg, *syntax.CompoundLit, *syntax.Index, *syntax.Member, *syntax.Generic, *syntax.Sizeof:
		w.add(nodeName(expr), w.class(info.Type))
	case *syntax.StringLit:
		w.add("string", w.class(info.Type.Innermost()))
	}
}

func isLiteral(expr syntax.Expr) bool {
	_, integer := expr.(*syntax.IntLit)
	return integer
}

func (w *sourceWalk) operator(op string, computed *types.Type, left, right syntax.Expr) {
	class := w.class(computed)
	w.add(op, class)
	switch {
	case left.Info().IsConstant() && right.Info().IsConstant():
		w.add("folded", class, op)
	case right.Info().IsConstant():
		w.add(op + " " + class + " by constant")
	}
}

func (w *sourceWalk) call(call *syntax.Call) {
	callee, direct := call.Func.(*syntax.Ident)
	if direct && callee.Symbol != nil && callee.Symbol.Kind == syntax.FunctionSymbol && !callee.Symbol.Defined {
		w.add("library " + callee.Symbol.Name)
		return
	}
	w.add("call", "returning "+w.class(call.Type))
	if len(call.Args) > 6 {
		w.add("call with many arguments")
	}
	if pointer := call.Func.Info().As; pointer != nil && pointer.Elem != nil && pointer.Elem.Signature != nil && pointer.Elem.Signature.Variadic {
		w.add("call variadic")
	}
	for _, argument := range call.Args {
		w.add("call", "passing "+w.class(argument.Info().As))
	}
}

func (w *sourceWalk) follow(symbol *syntax.Symbol) {
	if definition := w.definitions[symbol]; symbol != nil && definition != nil && !w.reached[symbol] {
		w.reached[symbol] = true
		syntax.Inspect(definition, w.visit)
	}
}

// class names what of a type matters to a code generator.
func (w *sourceWalk) class(t *types.Type) string {
	switch {
	case t == nil || t.Kind == types.Void:
		return "void"
	case t.Kind == types.Bool:
		return "bool"
	case t.IsInteger() && w.model.IsSigned(t):
		return fmt.Sprint("i", widthClass(w.model.Width(t)))
	case t.IsInteger():
		return fmt.Sprint("u", widthClass(w.model.Width(t)))
	case t.IsFloating():
		return fmt.Sprint("f", 8*w.model.Sizeof(t))
	case t.IsRecord():
		return "record"
	case t.Kind == types.Vector:
		return "vector"
	case t.Kind == types.Complex:
		return "complex"
	case t.Kind == types.Array:
		return "array"
	}
	return "pointer"
}

// widthClass gives one width to all that a compiler treats alike: those within a word, within two, and beyond.
func widthClass(width int) int {
	switch {
	case width > 128:
		return 129
	case width >= 8 && width&(width-1) == 0:
		return width
	case width > 64:
		return 127
	}
	return 63
}
