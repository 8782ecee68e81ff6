package testscripts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is one Markdown file of the manual.
type page struct {
	path   string // from this folder
	source []byte
	tree   ast.Node
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	return page{path, source, parser.Parse(text.NewReader(source))}
}

func readManual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"../*.md", "../docs/*.md"} {
		paths, _ := filepath.Glob(pattern) // the pattern is valid
		if len(paths) == 0 {
			t.Fatalf("no page is %s", pattern)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

// find returns every N in a tree.
func find[N ast.Node](tree ast.Node) (found []N) {
	if n, ok := tree.(N); ok {
		found = append(found, n)
	}
	for child := tree.FirstChild(); child != nil; child = child.NextSibling() {
		found = append(found, find[N](child)...)
	}
	return found
}

// text returns the words of a node, without their markup.
func (p page) text(n ast.Node) string {
	var words strings.Builder
	for _, part := range find[*ast.Text](n) {
		words.Write(part.Value(p.source))
	}
	return words.String()
}

// quoted returns what stands in backquotes in a node.
func (p page) quoted(n ast.Node) (spans []string) {
	for _, span := range find[*ast.CodeSpan](n) {
		spans = append(spans, p.text(span))
	}
	return spans
}

type codeBlock struct{ language, text string }

func (p page) codeBlocks() (blocks []codeBlock) {
	for _, n := range find[ast.Node](p.tree) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			blocks = append(blocks, codeBlock{string(n.Language(p.source)), string(n.Lines().Value(p.source))})
		case *ast.CodeBlock:
			blocks = append(blocks, codeBlock{"", string(n.Lines().Value(p.source))})
		}
	}
	return blocks
}
