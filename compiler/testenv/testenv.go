// Package testenv lets tests depend on outside tools. With only Go installed such a test is skipped by
// the tool's name; under CI it fails, so that no test is skipped unnoticed.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
)

// T is the part of testing.TB and testscript.T that Need uses.
type T interface {
	Skip(...any)
	Fatal(...any)
}

// Need ends the test unless every tool is there. A tool is a program on PATH, or the absolute path of a file.
func Need(t T, tools ...string) {
	for _, tool := range tools {
		if installed(tool) {
			continue
		}
		if os.Getenv("CI") != "" {
			t.Fatal(tool + " is missing, and CI is set: run ci/install-tools")
		}
		t.Skip("needs " + tool)
	}
}

func installed(tool string) bool {
	if filepath.IsAbs(tool) {
		_, err := os.Stat(tool)
		return err == nil
	}
	_, err := exec.LookPath(tool)
	return err == nil
}
