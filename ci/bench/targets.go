package main

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

func targetsCommand() *cobra.Command {
	var budget time.Duration
	command := benchmark("targets", "Inputs per CPU second of each go test -fuzz target", func(w *workshop) error {
		// Only a binary that is built for fuzzing has the coverage counters that guide it.
		if err := w.goBuild("test", "-c", "-fuzz=.", "-o", w.path("targets"), module); err != nil {
			return err
		}
		rows := "target\tinputs/CPU s\n"
		for _, target := range []string{"FuzzOptimiser", "FuzzNative", "FuzzFrontEnd"} {
			result, err := w.run(w.path("targets"), "-test.run=^$", "-test.fuzz="+target, "-test.fuzztime="+budget.String(),
				"-test.parallel=1", "-test.fuzzcachedir="+w.path("cache"))
			if err != nil {
				return err
			}
			counts := regexp.MustCompile(`execs: (\d+)`).FindAllSubmatch(result.stderr, -1)
			if counts == nil {
				return fmt.Errorf("%s counted no input:\n%s", target, result.stderr)
			}
			inputs, err := strconv.ParseFloat(string(counts[len(counts)-1][1]), 64)
			if err != nil {
				return err
			}
			rows += fmt.Sprintf("%s\t%.0f\n", target, inputs/result.cpu.Seconds())
		}
		return printTable(rows)
	})
	command.Flags().DurationVar(&budget, "time", 30*time.Second, "fuzz each for this `TIME`")
	return command
}
