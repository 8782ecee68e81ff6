package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Each command has a section of the reference, headed by its name, that names exactly its flags.
func TestReferenceNamesEveryFlag(t *testing.T) {
	text, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	// A flag counts where it opens a row of a table, or follows another that does.
	flagsIn := func(title string) (names []string) {
		_, section, found := strings.Cut(string(text), "\n## "+title+"\n")
		if !found {
			t.Errorf("the reference has no section on %s", title)
		}
		section, _, _ = strings.Cut(section, "\n## ")
		for _, cell := range regexp.MustCompile("(?m)^\\| `-[^|]*").FindAllString(section, -1) {
			names = append(names, regexp.MustCompile(`--[a-z-]+`).FindAllString(cell, -1)...)
		}
		return names
	}
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		for _, child := range command.Commands() {
			visit(child)
		}
		if command.Hidden || !command.HasParent() || command.DisableFlagParsing {
			return
		}
		title := strings.TrimPrefix(command.CommandPath(), "diffcc ")
		documented := flagsIn(title)
		if command.Flag("cc") != nil {
			documented = append(documented, flagsIn("TOOLCHAIN")...)
		}
		for _, name := range documented {
			if command.Flag(name[2:]) == nil {
				t.Errorf("the reference gives %s the flag %s, which it lacks", title, name)
			}
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(documented, "--"+flag.Name) {
				t.Errorf("the reference does not name %s --%s", title, flag.Name)
			}
		})
	}
	visit(rootCommand())
}
