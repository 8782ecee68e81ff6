package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// A duel is one job, done by diffcc and in the usual way. In each command, FILE stands for the input.
type duel struct {
	ours, peer string
	script     string // what the peer runs
}

const sanitized = "gcc -w -fsanitize=undefined,address FILE -o checked && ./checked"

var duels = [...]duel{
	{"run FILE", "gcc with sanitizers", sanitized},
	{"cc -w -O0 -c FILE", "tcc", "tcc -w -c FILE"},
	{"cc -w -O0 -c FILE", "gcc -O0", "gcc -w -O0 -c FILE"},
	{"cc -w -O1 -c FILE", "gcc -O1", "gcc -w -O1 -c FILE"},
	{"cc -w -O2 -c FILE", "gcc -O2", "gcc -w -O2 -c FILE"},
	{"check --ref none FILE", "sanitizers, then gcc -O2", sanitized + " && gcc -w -O2 FILE -o built && ./built"},
	{"check --cc gcc FILE", "sanitizers, then gcc", sanitized + " && gcc -w FILE -o built && ./built"},
}

func commandsCommand() *cobra.Command {
	var seed, rounds int
	command := benchmark("commands", "Time of gen, run, cc, check and the library on small and large files, beside the usual tools", func(w *workshop) error {
		return errors.Join(w.compareGenerators(seed), w.fightDuels(seed, rounds))
	})
	command.Flags().IntVar(&seed, "seed", 1, "chooses the inputs")
	command.Flags().IntVar(&rounds, "rounds", 3, "run each `N` times, and take the fastest")
	return command
}

func (w *workshop) compareGenerators(seed int) error {
	const budget = 2 * time.Second
	rows := "generator\tms a program\tKB/CPU s\n"
	for _, generator := range []string{"csmith", "diffcc gen --size 30", "diffcc gen", "diffcc gen --size 20000"} {
		words := append(strings.Fields(generator), "--seed")
		if words[0] == "diffcc" {
			words[0] = w.diffcc
		}
		var made throughput
		for ; made.cpu < budget; made.Programs++ {
			result, err := w.run(append(words, strconv.Itoa(seed+int(made.Programs)))...)
			if err != nil {
				return err
			}
			made.cpu, made.SourceBytes = made.cpu+result.cpu, made.SourceBytes+int64(len(result.stdout))
		}
		rows += fmt.Sprintf("%s\t%.1f\t%.0f\n", generator, milliseconds(made.cpu)/float64(made.Programs), made.rate()/1e3)
	}
	return printTable(rows)
}

func (w *workshop) fightDuels(seed, rounds int) error {
	inputs, err := w.writeInputs(seed)
	if err != nil {
		return err
	}
	rows := "command\tinput\tms\tpeer\tms\ttimes faster\n"
	for _, d := range duels {
		for _, input := range inputs {
			file := "-I" + csmithHeaders + " " + input
			ours, err := w.fastest(rounds, append([]string{w.diffcc}, strings.Fields(strings.ReplaceAll(d.ours, "FILE", file))...))
			if err != nil {
				return err
			}
			words := strings.Fields(strings.ReplaceAll(d.script, "FILE", file))
			if strings.Contains(d.script, "&&") {
				words = []string{"sh", "-c", strings.Join(words, " ")}
			}
			rows += fmt.Sprintf("%s\t%s\t%.1f\t%s\t", strings.TrimSuffix(d.ours, " FILE"), input, milliseconds(ours.cpu), d.peer)
			if theirs, err := w.fastest(rounds, words); err != nil { // tcc refuses some valid programs
				rows += "fails\t-\n"
			} else {
				rows += fmt.Sprintf("%.1f\t%.1f\n", milliseconds(theirs.cpu), theirs.cpu.Seconds()/ours.cpu.Seconds())
			}
		}
	}
	for _, input := range inputs {
		spent, err := w.checkInProcess(input, rounds)
		if err != nil {
			return err
		}
		rows += fmt.Sprintf("diffcc.Check, no reference\t%s\t%.1f\n", input, milliseconds(spent))
	}
	return printTable(rows)
}

// writeInputs returns the names of a tiny file, a Csmith program that ends, and two generated ones.
func (w *workshop) writeInputs(seed int) ([]string, error) {
	const hello = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", 6 * 7); }\n"
	// Half of Csmith's programs are next to empty.
	const csmith = `for seed in $(seq "$0" $(($0 + 100))); do
		csmith -s "$seed" > p.c || exit
		[ "$(wc -c < p.c)" -gt 80000 ] && gcc -w -I"$1" p.c -o p && timeout 0.1 ./p > /dev/null && exec cat p.c
	done; exit 1`
	number := strconv.Itoa(seed)
	return []string{"hello.c", "csmith.c", "gen.c", "gen-20000.c"}, errors.Join(
		os.WriteFile(w.path("hello.c"), []byte(hello), 0o644),
		w.save("csmith.c", "sh", "-c", csmith, number, csmithHeaders),
		w.save("gen.c", w.diffcc, "gen", "--seed", number),
		w.save("gen-20000.c", w.diffcc, "gen", "--seed", number, "--size", "20000"),
	)
}

// checkInProcess returns the mean time of the library's Check.
func (w *workshop) checkInProcess(input string, rounds int) (time.Duration, error) {
	text, err := os.ReadFile(w.path(input))
	before := cpuSoFar()
	for round := 0; round < rounds && err == nil; round++ {
		var verdict diffcc.Verdict
		verdict, err = diffcc.Check(w.ctx, diffcc.Toolchain{Reference: toolchain.NoReference}, diffcc.Program{Name: input, Text: text, IncludeDirs: []string{csmithHeaders}})
		if err == nil && (verdict.Unjudged != "" || len(verdict.Symptoms) > 0) {
			err = fmt.Errorf("%s does not pass: %+v", input, verdict)
		}
	}
	return (cpuSoFar() - before) / time.Duration(rounds), err
}

func milliseconds(d time.Duration) float64 { return 1e3 * d.Seconds() }
