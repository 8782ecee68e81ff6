package main

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

//go:embed programs
var programs embed.FS

// duktapeSource is where Debian's duktape-dev puts the whole engine, in one file.
const duktapeSource = "/usr/share/duktape/duktape.c"

func codeCommand() *cobra.Command {
	var rounds int
	var only, flags []string
	command := benchmark("code", "Speed of the code that -O2 makes, as a share of gcc -O2's", func(w *workshop) error {
		return measureCode(w, rounds, only, flags)
	})
	command.Flags().IntVar(&rounds, "rounds", 5, "run each build `N` times, and take the fastest")
	command.Flags().StringSliceVar(&only, "only", nil, "measure only these `PROGRAMS`")
	command.Flags().StringArrayVar(&flags, "flag", nil, "also give diffcc cc this `FLAG`")
	return command
}

func measureCode(w *workshop, rounds int, only, flags []string) error {
	if err := os.CopyFS(w.dir, programs); err != nil {
		return err
	}
	sources, err := fs.Glob(programs, "programs/*.c")
	if err != nil {
		return err
	}
	compilers := [][]string{{"gcc", "-O2"}, append([]string{w.diffcc, "cc", "-O2"}, flags...)}
	fmt.Printf("%-12s %8s %8s %6s\n", "program", "gcc", "diffcc", "speed")
	var logSum, count float64
	for _, source := range sources {
		name := strings.TrimSuffix(path.Base(source), ".c")
		if len(only) > 0 && !slices.Contains(only, name) {
			continue
		}
		inputs := []string{source, "-lm"}
		if name == "duktape" {
			inputs = slices.Insert(inputs, 1, duktapeSource)
		}
		var builds []string
		for i, compiler := range compilers {
			builds = append(builds, w.path(fmt.Sprintf("%s-%d", name, i)))
			if _, err := w.run(slices.Concat(compiler, inputs, []string{"-o", builds[i]})...); err != nil {
				return err
			}
		}
		times, err := race(w, builds, rounds)
		if err != nil {
			return err
		}
		speed := times[0].Seconds() / times[1].Seconds()
		logSum, count = logSum+math.Log(speed), count+1
		fmt.Printf("%-12s %7.3fs %7.3fs %6.2f\n", name, times[0].Seconds(), times[1].Seconds(), speed)
	}
	fmt.Printf("%-30s %6.2f\n", "geometric mean", math.Exp(logSum/count))
	return nil
}

// race runs the builds in turn, and returns the best time of each. All must print the same.
func race(w *workshop, builds []string, rounds int) ([]time.Duration, error) {
	best := slices.Repeat([]time.Duration{math.MaxInt64}, len(builds))
	var expected []byte
	for range rounds {
		for i, build := range builds {
			result, err := w.run(build)
			if err != nil {
				return nil, err
			}
			if expected == nil {
				expected = result.stdout
			}
			if !bytes.Equal(result.stdout, expected) {
				return nil, fmt.Errorf("%s prints %q, not %q", path.Base(build), result.stdout, expected)
			}
			best[i] = min(best[i], result.cpu)
		}
	}
	return best, nil
}
