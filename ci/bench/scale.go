package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
)

func scaleCommand() *cobra.Command {
	var (
		repeats, rounds int
		only, flags     []string
	)
	command := benchmark("scale", "How the time and memory of cc grow with ten times the input", func(w *workshop) error {
		rows := "shape\tsmall\tlarge\tits memory\ttime grows\tmemory grows\n"
		for _, s := range shapes {
			if len(only) > 0 && !slices.Contains(only, s.name) {
				continue
			}
			var best [2]outcome
			for i, size := range []int{repeats, 10 * repeats} {
				name := fmt.Sprintf("%s-%d.c", s.name, size)
				err := os.WriteFile(w.path(name), s.text(size), 0o644)
				if err == nil {
					best[i], err = w.fastest(rounds, slices.Concat([]string{w.diffcc, "cc", "-O2", "-c", name, "-o", "shape.o"}, flags))
				}
				if err != nil {
					return err
				}
			}
			small, large := best[0].cpu.Seconds(), best[1].cpu.Seconds()
			rows += fmt.Sprintf("%s\t%.3f s\t%.3f s\t%d MiB\t%.1f\t%.1f\n",
				s.name, small, large, best[1].peak>>10, large/small, float64(best[1].peak)/float64(best[0].peak))
		}
		return printTable(rows)
	})
	command.Flags().IntVar(&repeats, "size", 2000, "repeat each part `N` times in the small file")
	command.Flags().IntVar(&rounds, "rounds", 2, "compile `N` times, and take the fastest")
	command.Flags().StringSliceVar(&only, "only", nil, "measure only these `SHAPES`")
	command.Flags().StringArrayVar(&flags, "flag", nil, "give diffcc cc this `FLAG` after -O2, like -O0 or --target=arm64")
	return command
}
