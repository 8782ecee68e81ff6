package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
)

// foreignCode uses extensions that diffcc's front end refuses, so that it must edit by tokens.
const foreignCode = `
typedef int lanes __attribute__((vector_size(16)));
int foreign(int n, lanes v) {
  int nested(int k) { return k + n; }
  void *target = n ? &&odd : &&even;
  __asm__ volatile("" : "+r"(n));
  goto *target;
odd:
  return nested(v[1]);
even:
  return (int)((__int128)n * n >> 64);
}
`

func shrinkCrashCommand() *cobra.Command {
	var file, instruction string
	var peerLimit time.Duration
	command := benchmark("shrink-crash", "Shrink a large preprocessed file that crashes a compiler, beside C-Vise", func(w *workshop) error {
		preprocessed, err := w.run("gcc", "-E", file)
		if err != nil {
			return err
		}
		compiler := fmt.Sprintf("%q crashing-cc %s gcc -w", w.self, instruction)
		rows := "input\tbytes\tdiffcc: CPU s\truns\ttokens\tC-Vise: CPU s\truns\ttokens\n"
		for _, input := range []struct{ name, extra string }{{"plain.i", ""}, {"extended.i", foreignCode}} {
			text := string(preprocessed.stdout) + input.extra
			if err := os.WriteFile(w.path(input.name), []byte(text), 0o644); err != nil {
				return err
			}
			ours, err := w.byDiffcc(compiler, input.name, "small-"+input.name)
			if err != nil {
				return err
			}
			var theirs reduction
			if peerLimit > 0 {
				script := compiler + " p.i -o p.s 2>&1 | grep -q 'internal compiler error'"
				if theirs, err = w.byCVise(script, input.name, "p.i", peerLimit); err != nil {
					return err
				}
			}
			rows += fmt.Sprintf("%s\t%d\t%s\t%s\n", input.name, len(text), ours.columns(), theirs.columns())
		}
		return printTable(rows)
	})
	command.Flags().StringVar(&file, "file", "/usr/share/duktape/duktape.c", "the C `FILE` to preprocess")
	command.Flags().StringVar(&instruction, "instruction", "rolq", "the x86-64 `INSTRUCTION` at which the compiler crashes")
	command.Flags().DurationVar(&peerLimit, "peer-time", time.Hour, "stop C-Vise after this long on one input; 0 leaves it out")
	return command
}
