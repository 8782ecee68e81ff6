package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// guardedScript is the usual interestingness script for wrong code: warnings and sanitizers guard against
// undefined behaviour, as far as they can.
const guardedScript = `
gcc -O2 p.c -o good -Werror={implicit,uninitialized,maybe-uninitialized,return-type,int-conversion} \
  -Werror={incompatible-pointer-types,format,sequence-point,builtin-declaration-mismatch} || exit 1
%s p.c -o bad || exit 1
good=$(timeout 0.5 ./good) && bad=$(timeout 0.5 ./bad) && [ "$good" != "$bad" ] || exit 1
gcc -w -fsanitize=undefined,address -fno-sanitize-recover=all p.c -o checked || exit 1
checked=$(timeout 2 ./checked) && [ "$checked" = "$good" ]`

func shrinkCsmithCommand() *cobra.Command {
	var cases []string
	var peerLimit time.Duration
	command := benchmark("shrink-csmith", "Shrink miscompiled Csmith programs, beside C-Vise", func(w *workshop) error {
		rows := "seed\tfault\ttokens\tdiffcc: CPU s\truns\ttokens\tC-Vise: CPU s\truns\ttokens\n"
		for _, pair := range cases {
			seed, fault, _ := strings.Cut(pair, ":")
			row, err := w.shrinkCsmith(seed, fault, peerLimit)
			if err != nil {
				return err
			}
			rows += fmt.Sprintf("%s\t%s\t%s\n", seed, fault, row)
		}
		return printTable(rows)
	})
	command.Flags().StringSliceVar(&cases, "cases", []string{"8:sarl-const", "19:negl-as-notl", "3:movswq-as-movzwq"}, "pairs of Csmith `SEED:FAULT` that fail")
	command.Flags().DurationVar(&peerLimit, "peer-time", time.Hour, "stop C-Vise after this long on one input; 0 leaves it out")
	return command
}

func (w *workshop) shrinkCsmith(seed, fault string, peerLimit time.Duration) (row string, err error) {
	input, result := "csmith-"+seed+".c", "small-"+seed+".c"
	if err := w.save(input, "sh", "-c", `csmith -s "$0" | gcc -E -P -I`+csmithHeaders+` -x c -`, seed); err != nil {
		return "", err
	}
	before, err := w.tokensIn(input)
	if err != nil {
		return "", err
	}
	compiler := w.faultyCompiler(fault, "gcc -O2")
	ours, err := w.byDiffcc(compiler, input, result)
	if err != nil {
		return "", err
	}
	if err := w.checkResult(result, compiler); err != nil {
		return "", err
	}
	var theirs reduction
	if peerLimit > 0 {
		theirs, err = w.byCVise(fmt.Sprintf(guardedScript, compiler), input, "p.c", peerLimit)
	}
	return fmt.Sprintf("%d\t%s\t%s", before, ours.columns(), theirs.columns()), err
}
