package shrink

import (
	"strconv"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle"
)

// merged returns the goal for one file that holds all of files, or nil if the front end cannot read them.
func (g *goal) merged(files []oracle.SourceFile) *goal {
	one := g.startingWith(files, 0)
	text := merge(one.input, g.judge.Model())
	one.input, one.seen = oracle.Program{Name: files[0].Name, Text: []byte(text), Folder: g.input.Folder}, false
	if text == "" || one.input.Analyze(g.judge.Model()).Diagnostics.Fatal() {
		return nil
	}
	return one
}

// merge returns the files of a program as one text, or "". Declarations that they share appear once, and a name that
// several define for themselves gets a suffix.
func merge(program oracle.Program, model *types.Model) string {
	var out strings.Builder
	earlier, taken := map[string]bool{}, map[string]bool{}
	for i, file := range program.Units() {
		unit := file.Analyze(model)
		if unit.Diagnostics.Fatal() {
			return ""
		}
		var kept []string
		own := &syntax.File{}
		for _, decl := range unit.File.Decls {
			if text := string(syntax.Print(decl)); !earlier[text] || !isShareable(decl) {
				kept, own.Decls = append(kept, text), append(own.Decls, decl)
			}
		}
		clashing := map[string]bool{}
		private := definedNames(own, func(n *syntax.Declarator) bool { return n.Symbol.Linkage != syntax.ExternalLinkage })
		for name := range definedNames(own, func(*syntax.Declarator) bool { return true }) {
			clashing[name], taken[name] = taken[name] && private[name], true
		}
		for _, text := range kept {
			earlier[text] = true
		}
		writeRenamed(&out, strings.Join(kept, "\n")+"\n", clashing, "_"+strconv.Itoa(i))
	}
	return out.String()
}

// isShareable reports whether two files that have decl mean the same thing by it.
func isShareable(decl syntax.Decl) bool {
	switch decl := decl.(type) {
	case *syntax.Declaration:
		return decl.Specs.Storage != syntax.Static
	case *syntax.FuncDef:
		return decl.Specs.Storage != syntax.Static
	}
	return false
}
