package gen

import (
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// PartMacro chooses a part of a two-part program: define it as 1 or as 2. Where
// it is not defined, the file is the whole program.
const PartMacro = toolchain.PartMacro

// PrintSplit prints a tree as a two-part program. Part 2 has the functions with
// external linkage other than main; part 1 has main, the static functions and
// all objects. Both see the types and the prototypes. Since that rule follows
// from the tree alone, a tree may be edited freely and printed again.
func PrintSplit(file *syntax.File) []byte {
	pieces := make([]piece, len(file.Decls))
	for i, decl := range file.Decls {
		pieces[i].decl = decl
	}
	return []byte(page{}.layOut(pieces, true).text)
}

func splitInTwo(pieces []piece) []piece {
	var shared, first, second []piece
	declared := map[string]bool{}
	for _, p := range pieces {
		switch decl := p.decl.(type) {
		case *syntax.FuncDef:
			if decl.Specs.Storage == syntax.Static || decl.Declarator.Name == "main" {
				first = append(first, p)
				continue
			}
			second = append(second, p)
			if !declared[decl.Declarator.Name] {
				shared = append(shared, piece{decl: prototypeOf(decl)})
			}
		case *syntax.Declaration:
			if !isShared(decl) {
				first = append(first, p)
				continue
			}
			for _, d := range decl.Declarators {
				declared[d.Name] = true
			}
			shared = append(shared, p)
		default:
			shared = append(shared, p)
		}
	}
	directive := func(text string) []piece { return []piece{{decl: &syntax.Directive{Text: text}}} }
	return slices.Concat(shared,
		directive("if "+PartMacro+" != 1"), second, directive("endif"),
		directive("if "+PartMacro+" != 2"), first, directive("endif"))
}

// isShared reports whether a declaration defines no object and nothing static.
func isShared(decl *syntax.Declaration) bool {
	if decl.Specs.Storage == syntax.Static {
		return false
	}
	return decl.Specs.Storage == syntax.Typedef || !slices.ContainsFunc(decl.Declarators, func(d *syntax.Declarator) bool {
		return d.Init != nil || decl.Specs.Storage != syntax.Extern && !declaresFunction(d)
	})
}

func declaresFunction(d *syntax.Declarator) bool {
	if len(d.Derivs) == 0 {
		return false
	}
	_, function := d.Derivs[0].(*syntax.Func)
	return function
}

func prototypeOf(definition *syntax.FuncDef) *syntax.Declaration {
	declarator := syntax.Clone(definition.Declarator)
	if function := declarator.Derivs[0].(*syntax.Func); function.OldStyle {
		function.Params = nil
	}
	return &syntax.Declaration{Specs: definition.Specs, Declarators: []*syntax.Declarator{declarator}}
}
