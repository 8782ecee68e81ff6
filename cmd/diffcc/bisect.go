package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/cmd/diffcc/internal/bisect"
	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/report"
)

func bisectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bisect DIR [ID...]",
		Short: "Find the commit that brought each finding",
		Long: "Build commits of a compiler in a copy of its git repository, and store and print the first bad\n" +
			"commit of each finding. Paths in --build and --cc lead from the copy's root.\n" +
			"After Ctrl-C, the same command resumes.\n" +
			"Exit status: 0 done, 2 wrong usage or an end of the range does not build, 3 no finding could be bisected.",
		Example: "  diffcc bisect diffcc-out --repo ../mycc --good v1.0 --build 'make -j8' --cc './mycc -O2'",
		Args:    expect(cobra.MinimumNArgs(1)),
	}
	tools, set := addToolchainFlags(command), command.Flags()
	set.Lookup("cc").Usage = "the compiler `CMD` that the build makes"
	options := bisect.Options{Progress: func(line string) { fmt.Fprintln(os.Stderr, corpus.OneLine(line)) }}
	set.StringVar(&options.Repository, "repo", "", "the compiler's git repository `REPO`, which is not changed")
	set.StringVar(&options.Good, "good", "", "a commit `REV` at which the findings pass")
	set.StringVar(&options.Bad, "bad", "HEAD", "a later commit `REV` at which they fail")
	set.StringVar(&options.Build, "build", "", "the shell command `CMD` that builds the compiler")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if options.Repository == "" || options.Good == "" || options.Build == "" || len(tools.given.Compilers) != 1 {
			return errors.New("bisect needs --repo, --good, --build and one --cc (see 'diffcc bisect --help')")
		}
		if options.Toolchain, err = tools.config(); err != nil {
			return err
		}
		options.Journal = filepath.Join(args[0], "bisect.json")
		ctx, stop := interruptible(command)
		defer stop()
		return changeFolder(args[0], func(folder *corpus.Folder) error {
			return bisectFindings(ctx, folder, args[1:], options)
		})
	}
	return command
}

// bisectFindings bisects the findings that have some IDs, or with none, all that fail and are not ignored.
func bisectFindings(ctx context.Context, folder *corpus.Folder, ids []string, options bisect.Options) error {
	named, err := findAll(folder.Campaign, ids)
	if err != nil {
		return err
	}
	var findings []*corpus.Finding
	var programs []*corpus.Reproducer
	for _, found := range folder.Findings {
		if slices.Contains(named, found) || len(ids) == 0 && found.Failing() && !found.IsIgnored() {
			findings, programs = append(findings, found), append(programs, found.Reproducers()...)
		}
	}
	if len(findings) == 0 {
		return printResult("no findings to bisect\n")
	}
	bisection, err := bisect.Start(ctx, options, programs)
	if err != nil {
		return err
	}
	defer bisection.Close()
	status := statusUnjudgable
	for _, found := range findings {
		bisected, err := bisectFinding(ctx, bisection, folder, found)
		if err != nil {
			return err
		}
		if bisected {
			status = 0
		}
	}
	return exitWith(status, nil)
}

// bisectFinding stores and prints the first bad commit of each reproducer, and reports whether any has one.
func bisectFinding(ctx context.Context, bisection *bisect.Bisection, folder *corpus.Folder, found *corpus.Finding) (bool, error) {
	results, bisected := make(map[string]string), false // by the reproducer's ID
	for _, r := range found.Reproducers() {
		first, whyNot, err := bisection.Find(ctx, r)
		if err != nil {
			return false, err
		}
		results[r.ID] = "not bisected: " + corpus.OneLine(whyNot)
		if first != nil {
			r.FirstBad, results[r.ID], bisected = first, "first bad commit "+report.FirstBad(first), true
		}
	}
	parts, err := folder.SplitByCommit(found)
	text := ""
	for _, part := range parts {
		if part != found {
			fmt.Fprintf(os.Stderr, "%s has another first bad commit than %s, and is now a finding of its own\n",
				part.ID, found.ID)
		}
		text += part.ID + ": " + results[part.ID] + "\n"
		for _, r := range part.More {
			if results[r.ID] != results[part.ID] {
				text += "  " + part.Path(r) + ": " + results[r.ID] + "\n"
			}
		}
	}
	return bisected, errors.Join(err, printResult(text))
}
