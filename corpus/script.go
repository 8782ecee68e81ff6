package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Script returns a testscript that fails while the bug is there. It is made from the program and from checked
// data alone: the compiler comes from $DIFFCC_CC, and the reference and runner from $DIFFCC_REF and $DIFFCC_RUNNER.
func (f *Finding) Script() []byte {
	var script strings.Builder
	fmt.Fprintf(&script, "# %s: %s\n", f.ID, OneLine(f.Title()))
	script.WriteString("# Set DIFFCC_CC to the compiler's command, with absolute paths. Unset, it is the built-in compiler.\n")

	program := f.Repro
	if !strings.HasSuffix(string(program), "\n") {
		program = append(slices.Clip(program), '\n')
	}
	if txtar.NeedsQuote(program) {
		script.WriteString("unquote repro.c\n")
		program = []byte(">" + strings.ReplaceAll(string(program[:len(program)-1]), "\n", "\n>") + "\n")
	}
	check := "exec diffcc check --ref=$DIFFCC_REF --runner=$DIFFCC_RUNNER"
	if target, err := toolchain.TargetNamed(f.Target); err == nil {
		check += " --target=" + target.Name
	}
	fmt.Fprintf(&script, "%s --cc=$DIFFCC_CC repro.c\n", check)
	if command := (oracle.Setup{Compiler: f.Compiler, Options: f.Options}).String(); toolchain.IsBuiltinCommand(command) {
		fmt.Fprintf(&script, "%s --cc='%s' repro.c\n", check, strings.ReplaceAll(OneLine(command), "'", "''"))
	}
	script.WriteString("\n")
	return txtar.Format(&txtar.Archive{Comment: []byte(script.String()), Files: []txtar.File{{Name: reproFile, Data: program}}})
}

// OneLine replaces line breaks and other control characters, so that text stays a comment or a cell.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Export writes each finding as ID.txtar in dir, and returns the paths.
func (c *Campaign) Export(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	var paths []string
	for _, finding := range c.Findings {
		path := filepath.Join(dir, finding.ID+".txtar")
		if err := renameio.WriteFile(path, finding.Script(), 0o666); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
