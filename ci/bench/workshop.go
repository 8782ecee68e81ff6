package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
)

const (
	module        = "github.com/diffcc/diffcc/"
	csmithHeaders = "/usr/include/csmith"
)

// workshop is the temporary folder in which a benchmark runs its commands.
type workshop struct {
	ctx    context.Context
	dir    string
	diffcc string // the binary under test
	self   string // this program, for its faulty-cc
}

// benchmark returns a command that runs measure in a fresh workshop.
func benchmark(name, about string, measure func(*workshop) error) *cobra.Command {
	command := &cobra.Command{Use: name, Short: about, Args: cobra.NoArgs}
	diffcc := command.Flags().String("diffcc", "", "measure this `BINARY` (default: build ./cmd/diffcc)")
	keep := command.Flags().Bool("keep", false, "leave the temporary folder, and say where it is")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		w := &workshop{ctx: command.Context()}
		if w.self, err = os.Executable(); err != nil {
			return err
		}
		if w.dir, err = os.MkdirTemp("", "diffcc-bench-"); err != nil {
			return err
		}
		if *keep {
			fmt.Fprintln(os.Stderr, "working in", w.dir)
		} else {
			defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
		}
		if err := w.findDiffcc(*diffcc); err != nil {
			return err
		}
		return measure(w)
	}
	return command
}

func (w *workshop) findDiffcc(given string) (err error) {
	if given != "" {
		w.diffcc, err = filepath.Abs(given)
		return err
	}
	w.diffcc = w.path("diffcc")
	return w.goBuild("build", "-o", w.diffcc, module+"cmd/diffcc")
}

// goBuild runs the go command in the caller's folder, which is in the module.
func (w *workshop) goBuild(arguments ...string) error {
	if said, err := exec.CommandContext(w.ctx, "go", arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(arguments, " "), err, said)
	}
	return nil
}

func (w *workshop) path(name string) string { return filepath.Join(w.dir, name) }

// outcome is what a command printed and what it cost.
type outcome struct {
	stdout, stderr []byte
	cpu            time.Duration
	peak           int64 // resident kibibytes of its largest process, on Linux
}

// run runs a command in the workshop. The outcome is filled in even if it fails.
func (w *workshop) run(words ...string) (outcome, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(w.ctx, words[0], words[1:]...)
	command.Dir, command.Stdout, command.Stderr = w.dir, &stdout, &stderr
	err := command.Run()
	result := outcome{stdout: stdout.Bytes(), stderr: stderr.Bytes()}
	if state := command.ProcessState; state != nil {
		result.cpu = state.UserTime() + state.SystemTime()
		result.peak = int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%.2000s", strings.Join(words, " "), err, stderr.Bytes())
	}
	return result, err
}

// save runs a command and writes its standard output to a file of the workshop.
func (w *workshop) save(name string, words ...string) error {
	result, err := w.run(words...)
	if err != nil {
		return err
	}
	return os.WriteFile(w.path(name), result.stdout, 0o644)
}

// faultyCompiler returns the command, as --cc takes it, of compiler with the named faults planted.
func (w *workshop) faultyCompiler(faults, compiler string) string {
	return fmt.Sprintf("%q faulty-cc %s %s", w.self, faults, compiler)
}

// printTable prints lines of tab-separated cells in columns.
func printTable(rows string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := table.Write([]byte(rows)); err != nil {
		return err
	}
	return table.Flush()
}
