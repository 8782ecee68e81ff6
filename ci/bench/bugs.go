package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// bugOptions are the flags of the bugs benchmark.
type bugOptions struct {
	releases, generators  []string
	flags, out, fuzzFlags string
	budget                time.Duration
	seed                  int
}

func bugsCommand() *cobra.Command {
	var options bugOptions
	command := benchmark("bugs", "Distinct real bugs in released compilers, beside Csmith", func(w *workshop) error {
		if slices.Contains(options.generators, "diffcc") {
			if err := w.huntWithDiffcc(options); err != nil {
				return err
			}
		}
		if slices.Contains(options.generators, "csmith") {
			return w.huntWithCsmith(options)
		}
		return nil
	})
	command.Long = `Each release gets one job for the same time. Afterwards, and free of charge, each finding is tried on the
other releases of its family. Findings are one bug if they have the same kind and the same failing releases, and
for a compiler's own failure the same signature. Read them before you count on them.
The releases must be on PATH: see ci/install-releases.`
	flags := command.Flags()
	flags.StringSliceVar(&options.releases, "releases", strings.Fields(`gcc-10.3.0 gcc-11.1.0 gcc-12.1.0 gcc-13.1.0 gcc-14.1.0
		gcc-15.1.0 clang-11.1.0 clang-13.0.1 clang-17.0.6 clang-21.1.8`), "the compilers")
	flags.StringSliceVar(&options.generators, "generators", []string{"diffcc", "csmith"}, "which to measure")
	flags.StringVar(&options.flags, "flags", "-O3 -march=haswell", "the compilers' `FLAGS`")
	flags.StringVar(&options.out, "out", "", "keep the campaigns' folders in `DIR`")
	flags.DurationVar(&options.budget, "time", 90*time.Second, "the time for each release")
	flags.IntVar(&options.seed, "seed", 1, "the first seed")
	flags.StringVar(&options.fuzzFlags, "fuzz-flags", "--explore", "more `FLAGS` for diffcc fuzz, such as --leave-out")
	return command
}

// campaignResult is what the benchmark reads of fuzz --json.
type campaignResult struct {
	Programs int
	Findings []struct {
		ID, Kind, Signature, Pass, Policy string
		FailsOn                           []string `json:"fails_on"`
	}
}

// fuzz runs a campaign, for which a finding is a success.
func (w *workshop) fuzz(arguments ...string) (result campaignResult, cpu time.Duration, err error) {
	ran, err := w.run(append([]string{w.diffcc, "fuzz", "--json", "--jobs", "1"}, arguments...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return result, 0, err
	}
	return result, ran.cpu, json.Unmarshal(ran.stdout, &result)
}

func family(release string) string {
	name, _, _ := strings.Cut(release, "-")
	return name
}

func (w *workshop) huntWithDiffcc(options bugOptions) error {
	folders, err := filepath.Abs(cmp.Or(options.out, w.path("campaigns")))
	if err != nil {
		return err
	}
	bugs, byPolicy := map[string][]string{}, map[string]int{}
	var spent time.Duration
	for i, release := range options.releases {
		campaign := []string{"--cc", release + " " + options.flags, "--out", filepath.Join(folders, release)}
		seed := strconv.Itoa(options.seed + i*1_000_000)
		hunted, cpu, err := w.fuzz(slices.Concat(campaign, []string{"--time", options.budget.String(), "--seed", seed},
			strings.Fields(options.fuzzFlags))...)
		if err != nil {
			return err
		}
		for _, other := range options.releases {
			if other != release && family(other) == family(release) {
				campaign = append(campaign, "--other", other)
			}
		}
		compared, _, err := w.fuzz(append(campaign, "--programs", "0")...)
		if err != nil {
			return err
		}
		spent += cpu
		fmt.Printf("diffcc  %-13s %5.1f CPU s %5d programs %3d findings\n", release, cpu.Seconds(), hunted.Programs, len(compared.Findings))
		for _, f := range compared.Findings {
			bug := fmt.Sprintf("%s\t%s\t%s\t", f.Kind, family(release), strings.Join(f.FailsOn, " "))
			if f.Kind != "wrong-code" {
				bug += f.Signature
			}
			if bugs[bug] == nil {
				byPolicy[f.Policy]++
			}
			bugs[bug] = append(bugs[bug], strings.TrimSpace(f.ID+" "+f.Pass))
		}
	}
	rows, wrong := "kind\tcompiler\tfails on\tsignature\tfindings\n", 0
	for _, bug := range slices.Sorted(maps.Keys(bugs)) {
		rows += fmt.Sprintf("%.150s\t%s\n", bug, strings.Join(bugs[bug], ", "))
		if strings.HasPrefix(bug, "wrong-code") {
			wrong++
		}
	}
	if err := printTable(rows); err != nil {
		return err
	}
	fmt.Printf("diffcc: %d bugs, %d of them wrong code, in %.1f CPU minutes; by policy: %v\n", len(bugs), wrong, spent.Minutes(), byPolicy)
	return nil
}

// huntWithCsmith is the usual script: build each program with and without optimisation, and compare the checksums.
func (w *workshop) huntWithCsmith(options bugOptions) error {
	failures := 0
	var total time.Duration
	for i, release := range options.releases {
		var spent time.Duration
		programs := 0
		for ; spent < options.budget; programs++ {
			seed := strconv.Itoa(options.seed + i*1_000_000 + programs)
			failure, cpu, err := w.tryCsmith(seed, release, strings.Fields(options.flags))
			if err != nil {
				return err
			}
			spent += cpu
			if failure != "" {
				failures++
				fmt.Printf("csmith  %s, seed %s: %s\n", release, seed, failure)
			}
		}
		total += spent
		fmt.Printf("csmith  %-13s %5.1f CPU s %5d programs\n", release, spent.Seconds(), programs)
	}
	fmt.Printf("csmith: %d failing programs in %.1f CPU minutes\n", failures, total.Minutes())
	return nil
}

func (w *workshop) tryCsmith(seed, release string, flags []string) (failure string, cpu time.Duration, err error) {
	generated, err := w.run("csmith", "--seed", seed)
	if err = cmp.Or(err, os.WriteFile(w.path("random.c"), generated.stdout, 0o644)); err != nil {
		return "", 0, err
	}
	cpu = generated.cpu
	var outputs [][]byte
	for _, options := range [][]string{{"-O0"}, flags} {
		built, failed := w.run(slices.Concat([]string{release, "-w", "-I" + csmithHeaders, "random.c", "-o", "random"}, options)...)
		cpu += built.cpu
		if failed != nil {
			return "the compiler fails", cpu, w.ctx.Err()
		}
		limited := *w
		var cancel context.CancelFunc
		limited.ctx, cancel = context.WithTimeout(w.ctx, faultyLimit)
		ran, failed := limited.run(w.path("random"))
		cancel()
		cpu += ran.cpu
		if failed != nil && outputs == nil { // many of its programs do not end
			return "", cpu, w.ctx.Err()
		}
		outputs = append(outputs, ran.stdout)
	}
	if !bytes.Equal(outputs[0], outputs[1]) {
		failure = "the outputs differ"
	}
	return failure, cpu, nil
}
