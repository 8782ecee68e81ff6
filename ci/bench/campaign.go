package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

func campaignCommand() *cobra.Command {
	var budget time.Duration
	command := benchmark("campaign", "C source checked per CPU second, beside a script of Csmith and gcc", func(w *workshop) error {
		ours, err := campaignRate(w, budget)
		if err != nil {
			return err
		}
		theirs, err := scriptRate(w, budget)
		if err != nil {
			return err
		}
		fmt.Printf("%-32s %8.0f KB/s\n%-32s %8.0f KB/s\n%-32s %8.1f\n",
			"diffcc fuzz --ref none", ours/1e3, "csmith, gcc -O0 and gcc -O2", theirs/1e3, "ratio", ours/theirs)
		return nil
	})
	command.Flags().DurationVar(&budget, "time", 30*time.Second, "run each for this `TIME`")
	return command
}

// campaignRate returns the bytes of C that a campaign on the built-in compiler checks in a CPU second.
func campaignRate(w *workshop, budget time.Duration) (float64, error) {
	result, err := w.run(w.diffcc, "fuzz", "--ref", "none", "--jobs", "1", "--seed", "1", "--time", budget.String(), "--json")
	if err != nil {
		return 0, err
	}
	var summary struct {
		SourceBytes float64 `json:"source_bytes"`
	}
	err = json.Unmarshal(result.stdout, &summary)
	return summary.SourceBytes / result.cpu.Seconds(), err
}

// csmithScript checks the program of the seed $1. It exits with 3 if the program does not end in a second.
const csmithScript = `set -e
csmith -s "$1" -o p.c
gcc -w -I/usr/include/csmith -O0 p.c -o plain
timeout 1 ./plain > expected || exit 3
gcc -w -I/usr/include/csmith -O2 p.c -o optimised
./optimised | cmp expected -`

// scriptRate is campaignRate for the usual script. A program that does not end costs time and counts for nothing.
func scriptRate(w *workshop, budget time.Duration) (float64, error) {
	var checked int64
	var spent time.Duration
	for seed := 1; spent < budget; seed++ {
		result, err := w.run("sh", "-c", csmithScript, "check", strconv.Itoa(seed))
		spent += result.cpu
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 {
			continue
		} else if err != nil {
			return 0, err
		}
		info, err := os.Stat(w.path("p.c"))
		if err != nil {
			return 0, err
		}
		checked += info.Size()
	}
	return float64(checked) / spent.Seconds(), nil
}
