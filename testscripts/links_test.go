package testscripts

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"

	"github.com/diffcc/diffcc/compiler/view"
)

// anchors returns the names that GitHub gives to the headings.
func (p page) anchors() (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range find[*ast.Heading](p.tree) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(p.text(heading)), ""), " ", "-"))
	}
	return names
}

func TestDocsLinks(t *testing.T) {
	pages, inReadme := readManual(t), map[string]bool{"../README.md": true}
	for _, p := range pages {
		for _, link := range find[*ast.Link](p.tree) {
			address, err := url.Parse(string(link.Destination))
			if err != nil {
				t.Fatalf("%s: %v", p.path, err)
			} else if address.IsAbs() {
				continue
			}
			target := p.path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(p.path), address.Path)
			}
			if _, err := os.Stat(target); err != nil || address.Fragment != "" && !slices.Contains(readPage(t, target).anchors(), address.Fragment) {
				t.Errorf("%s: the link to %s leads nowhere", p.path, address)
			}
			inReadme[target] = inReadme[target] || p.path == "../README.md"
		}
	}
	for _, p := range pages {
		if !inReadme[p.path] {
			t.Errorf("the README has no link to %s", p.path)
		}
	}
}

func TestDocsPaths(t *testing.T) {
	inRepository := regexp.MustCompile(`^(\.ci|\.github|ci|cmd|compiler|corpus|docs|gen|oracle|testscripts)/[a-z0-9_./-]+$`)
	for _, p := range readManual(t) {
		for _, path := range p.quoted(p.tree) {
			if _, err := os.Stat("../" + path); err != nil && inRepository.MatchString(path) {
				t.Errorf("%s: there is no %s", p.path, path)
			}
		}
	}
}

// table returns the backquoted words of each cell of the table whose first column has this title.
func (p page) table(t *testing.T, title string) (rows [][][]string) {
	for _, table := range find[*tables.Table](p.tree) {
		if p.text(table.FirstChild().FirstChild()) != title {
			continue
		}
		for _, row := range find[*tables.TableRow](table) {
			var cells [][]string
			for _, cell := range find[*tables.TableCell](row) {
				cells = append(cells, p.quoted(cell))
			}
			rows = append(rows, cells)
		}
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no table of %q", p.path, title)
	}
	return rows
}

func TestDocsTechniques(t *testing.T) {
	for _, row := range readPage(t, "../docs/architecture.md").table(t, "Technique") {
		code, views, tests := row[1], row[2], row[3]
		if len(code) == 0 || len(tests) == 0 {
			t.Errorf("the row of %v lacks code or a test", row)
		}
		for _, path := range slices.Concat(code, tests) {
			if _, err := os.Stat("../compiler/" + path); err != nil {
				t.Error(err)
			}
		}
		for _, name := range views {
			if !slices.Contains(view.Names(), name) {
				t.Errorf("there is no view %s", name)
			}
		}
	}
}

func TestDocsLayout(t *testing.T) {
	var folders []string
	for _, row := range readPage(t, "../docs/architecture.md").table(t, "Folder") {
		folders = append(folders, row[0][0])
	}
	const module = "github.com/diffcc/diffcc"
	rank := func(path string) int {
		return slices.IndexFunc(folders, func(folder string) bool {
			return folder == "." && path == module || strings.HasPrefix(path+"/", module+"/"+folder+"/")
		})
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if rank(paths[0]) < 0 {
			t.Errorf("the layout has no place for %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if rank(imported) >= 0 && rank(imported) < rank(paths[0]) {
				t.Errorf("%s imports %s, which is above it in the layout", paths[0], imported)
			}
		}
	}
}
