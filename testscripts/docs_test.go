package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// TestDocsCommands makes a script of the code blocks of each page, and one of the examples in the help. Each runs in
// docs/workspace.txtar, which has the files that they name.
func TestDocsCommands(t *testing.T) {
	t.Parallel()
	bin, dir := build(t), t.TempDir()
	scripts := map[string][]codeBlock{"help": helpExamples(t, filepath.Join(bin, "diffcc"))}
	for _, p := range readManual(t) {
		scripts[strings.TrimSuffix(filepath.Base(p.path), ".md")] = p.codeBlocks()
	}
	for name, blocks := range scripts {
		workspace, err := txtar.ParseFile(filepath.Join(docsDir, "workspace.txtar"))
		if err != nil {
			t.Fatal(err)
		}
		workspace.Comment = slices.Clip(workspace.Comment) // the files follow it in memory
		script, setUp := pageScript{workspace}, len(workspace.Comment)
		for _, block := range blocks {
			script.addBlock(block)
		}
		if len(script.Comment) == setUp {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), txtar.Format(workspace), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, params(t, bin, docsDir, dir))
}

// helpExamples returns the examples of a command and of all below it.
func helpExamples(t *testing.T, command ...string) []codeBlock {
	help, err := exec.Command(command[0], append(command[1:], "--help")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, rest, found := strings.Cut(string(help), "\nExamples:\n")
	if !found {
		t.Errorf("the help of %q has no examples", command[1:])
	}
	examples, rest, _ := strings.Cut(rest, "\n\n")
	blocks := []codeBlock{{"sh", examples}}
	listed, _, _ := strings.Cut(rest, "Flags:")
	for _, child := range regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(listed, -1) {
		if child[1] != "help" {
			blocks = append(blocks, helpExamples(t, append(command, child[1])...)...)
		}
	}
	return blocks
}

// pageScript is a script under construction.
type pageScript struct{ *txtar.Archive }

func (s pageScript) add(format string, arguments ...any) {
	s.Comment = fmt.Appendf(s.Comment, format+"\n", arguments...)
}

// addFile adds a file, and returns its name.
func (s pageScript) addFile(extension, text string) string {
	name := "block" + strconv.Itoa(len(s.Files)) + extension
	s.Files = append(s.Files, txtar.File{Name: name, Data: []byte(text)})
	return name
}

func (s pageScript) addCommand(command string) {
	s.add("exec bash -o pipefail -ec '. ./stand-ins.sh; %s'", strings.ReplaceAll(command, "'", "''"))
}

var (
	commandLine = regexp.MustCompile(`(?m)^[ -]*(?:run: )?((?:diffcc|go|make|source) .*|\.?ci/.*)$`)
	finding     = regexp.MustCompile(`(?s)/\* command: .*?expected: (?:prints ("[^\n]*")\n|it compiles).*\}\n`)
)

func (s pageScript) addBlock(block codeBlock) {
	if parts := finding.FindStringSubmatch(block.text); parts != nil {
		output, _ := strconv.Unquote(parts[1]) // if there is none, the program prints nothing
		s.add("exec diffcc run %s\ncmp stdout %s", s.addFile(".c", parts[0]), s.addFile(".out", output))
		return
	}
	switch block.language {
	case "console":
		for _, exchange := range strings.Split("\n"+block.text, "\n$ ")[1:] {
			command, output, _ := strings.Cut(exchange, "\n")
			s.addCommand(command + " 2>&1 || :")
			s.add("cmp stdout %s", s.addFile(".out", output))
		}
	case "toml":
		s.addCommand("diffcc replay --config " + s.addFile(".toml", block.text) + " diffcc-out")
	case "go":
		s.addCommand("compile_go " + s.addFile(".go.txt", block.text))
	case "yaml":
		s.add("[exec:actionlint] exec actionlint %s", s.addFile(".yml", block.text))
		fallthrough
	case "sh", "":
		for _, line := range commandLine.FindAllStringSubmatch(block.text, -1) {
			s.addCommand(line[1])
		}
	}
}
