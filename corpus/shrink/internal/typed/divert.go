package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// diversionRuntime reads which calls to divert, as Diversion.Input writes it.
const diversionRuntime = `#include <stdio.h>
#include <stdlib.h>
int diffcc_diverts(long function) {
  static long from, to, most, calls;
  static int started;
  if (!started) {
    FILE *input = fopen(%q, "r");
    if (!input || fscanf(input, "%%ld %%ld %%ld", &from, &to, &most) != 3)
      abort();
    fclose(input);
    started = 1;
  }
  if (function < from || function >= to)
    return 0;
  return most == 0 || ++calls <= most;
}
`

// Diversion is a program twice over, with one set of variables. The reference builds the copy that runs, and the faulty
// compiler the other. Each run can divert some calls to that other copy, whose functions are as they were written. So
// two builds are enough to search for the function, and the call, in which the fault shows.
type Diversion struct {
	Tested, Running, Runtime string
	// Functions can be diverted. Each comes after those that need less code than it does.
	Functions []Function
}

// Function is a function that can be diverted, with all that it calls.
type Function struct {
	Name  string
	Calls int64 // in the run, if that was observed

	nodes   int // with those of all that it calls
	def     *syntax.FuncDef
	callees []*syntax.FuncDef // that can be diverted too, however indirectly it calls them
}

// Divertible says which functions a diversion takes the address of.
type Divertible uint8

// The choices.
const (
	// EveryFunction finds the least code, but changes what the compiler inlines and specialises, which can hide a fault.
	EveryFunction Divertible = iota
	// ExposedFunctions are external or have their address taken anyway.
	ExposedFunctions
)

// Diversion returns the program's diversion, which reads its input from a file.
func (p *Program) Diversion(among Divertible, inputFile string) *Diversion {
	v := &Diversion{Runtime: fmt.Sprintf(diversionRuntime, inputFile), Functions: p.divertible(among)}
	tested, running := newDraft(p), newDraft(p)
	var shared, renames strings.Builder
	for _, symbol := range p.unit.File.Symbols {
		switch {
		case symbol.Linkage == syntax.ExternalLinkage && symbol.Defined && !isVariable(symbol):
			fmt.Fprintf(&renames, "#define %s diffcc_tested_%[1]s\n", symbol.Name)
		case symbol.Linkage == syntax.InternalLinkage && isVariable(symbol):
			// It becomes external, and the library or another file may have its name.
			fmt.Fprintf(&shared, "#define %s diffcc_shared_%[1]s\n", symbol.Name)
		}
	}
	for _, decl := range p.file.Decls {
		if declaration, ok := decl.(*syntax.Declaration); ok {
			shareVariables(declaration, tested, running)
		}
	}
	for i, function := range v.Functions {
		pointer := "diffcc_function" + strconv.Itoa(i)
		tested.clone.Decls = append(tested.clone.Decls, pointerTo(function.def, pointer, tested.refer(function.def.Declarator.Symbol)))
		declaration := pointerTo(function.def, pointer, nil)
		declaration.Specs.Storage = syntax.Extern
		running.insertBefore(function.def, declaration)
		running.begin(function.def, &syntax.If{Cond: callOf("diffcc_diverts", number(uint64(i))), Then: tailCall(function.def, pointer)})
	}
	v.Tested = shared.String() + renames.String() + tested.finish(KeepAll).Source
	v.Running = shared.String() + "int diffcc_diverts(long);\n" + running.finish(KeepAll).Source
	return v
}

// Input returns the input that diverts the functions from one index up to another. Unless calls is 0, only so many
// of their calls are diverted, from the first on.
func (*Diversion) Input(from, to int, calls int64) string { return fmt.Sprintln(from, to, calls) }

// isVariable reports whether a symbol is an object that lasts, and whose value can change.
func isVariable(symbol *syntax.Symbol) bool {
	if symbol == nil || symbol.Kind != syntax.ObjectSymbol || symbol.Duration == syntax.AutomaticDuration {
		return false
	}
	t := symbol.Type
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t.Qual&types.Const == 0
}

// shareVariables leaves the definitions of the variables in a file-scope declaration to the running copy.
func shareVariables(declaration *syntax.Declaration, tested, running *draft) {
	if !slices.ContainsFunc(declaration.Declarators, func(d *syntax.Declarator) bool { return isVariable(d.Symbol) }) {
		return
	}
	if declaration.Specs.Storage == syntax.Static {
		twin(running, declaration).Specs.Storage = syntax.NoStorage
	}
	twin(tested, declaration).Specs.Storage = syntax.Extern
	for _, declarator := range declaration.Declarators {
		edited := twin(tested, declarator)
		edited.Init = nil
		if t := declarator.Symbol.Type; t.Kind == types.Array && t.Len > 0 && len(edited.Derivs) > 0 {
			edited.Derivs[0] = &syntax.Array{Len: number(uint64(t.Len))}
		}
	}
}

// pointerTo declares a pointer to a function like def.
func pointerTo(def *syntax.FuncDef, name string, initial syntax.Expr) *syntax.Declaration {
	specs, declarator := syntax.Clone(&def.Specs), syntax.Clone(def.Declarator)
	return &syntax.Declaration{
		Specs: syntax.Specifiers{Type: specs.Type, Qual: specs.Qual},
		Declarators: []*syntax.Declarator{
			{Name: name, Derivs: slices.Insert(declarator.Derivs, 0, syntax.Derivation(&syntax.Pointer{})), Init: initial},
		},
	}
}

// begin has a function start with some statements.
func (d *draft) begin(def *syntax.FuncDef, statements ...syntax.Stmt) {
	edited := twin(d, def)
	edited.Body = &syntax.Block{Items: append(statements, edited.Body)}
}

// tailCall returns a statement that leaves def's work to another function.
func tailCall(def *syntax.FuncDef, other string) syntax.Stmt {
	var arguments []syntax.Expr
	for _, param := range def.Params {
		arguments = append(arguments, name(param.Name))
	}
	if def.Declarator.Type.Elem.Kind == types.Void {
		return sequence(&syntax.ExprStmt{X: callOf(other, arguments...)}, &syntax.Return{})
	}
	return &syntax.Return{X: callOf(other, arguments...)}
}

// divertible returns the functions that can be diverted, from the least code to the most. One that needs a static
// local variable cannot, since each copy would have its own.
func (p *Program) divertible(among Divertible) (functions []Function) {
	calls := map[*syntax.FuncDef]int64{}
	uses, hasState := map[*syntax.FuncDef][]*syntax.FuncDef{}, map[*syntax.FuncDef]bool{}
	for _, n := range p.nodes {
		if _, isStatement := n.Node.(syntax.Stmt); isStatement && calls[n.function] == 0 {
			calls[n.function] = n.visits.count
		}
		if use, ok := n.Node.(*syntax.Ident); ok && use.Symbol != nil {
			hasState[n.function] = hasState[n.function] || use.Symbol.Local && isVariable(use.Symbol)
			if def := use.Symbol.Def; def != nil && !slices.Contains(uses[n.function], def) {
				uses[n.function] = append(uses[n.function], def)
			}
		}
	}
	for _, decl := range p.file.Decls {
		def, ok := decl.(*syntax.FuncDef)
		if !ok || def == p.main || def.Declarator.Symbol.InlineOnly || among == ExposedFunctions && !p.isExposed(def.Declarator.Symbol) {
			continue
		}
		function, signature := Function{Name: def.Declarator.Name, Calls: calls[def], def: def}, def.Declarator.Type.Signature
		suits := !signature.Variadic && (signature.Prototype || len(def.Params) == 0)
		for needed, seen := []*syntax.FuncDef{def}, map[*syntax.FuncDef]bool{}; len(needed) > 0; needed = needed[1:] {
			if next := needed[0]; !seen[next] {
				seen[next], suits = true, suits && !hasState[next]
				function.nodes, function.callees = function.nodes+len(p.subtree(next)), append(function.callees, next)
				needed = append(needed, uses[next]...)
			}
		}
		if suits {
			functions = append(functions, function)
		}
	}
	diverted := map[*syntax.FuncDef]bool{}
	for _, function := range functions {
		diverted[function.def] = true
	}
	for i, function := range functions {
		functions[i].callees = slices.DeleteFunc(function.callees[1:], func(def *syntax.FuncDef) bool { return !diverted[def] })
	}
	slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(a.nodes, b.nodes) })
	return functions
}

func (p *Program) isExposed(function *syntax.Symbol) bool {
	return function.Linkage == syntax.ExternalLinkage || slices.ContainsFunc(p.facts(function).uses, func(use syntax.Expr) bool {
		call, inCall := p.parent(use).(*syntax.Call)
		return !inCall || call.Func != use
	})
}
