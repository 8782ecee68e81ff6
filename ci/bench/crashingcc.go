package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"
)

func crashingCompilerCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "crashing-cc INSTRUCTION CC [FLAG...] FILE -o OUTPUT",
		Short:              "Be gcc -S or clang -S, but crash rather than emit an instruction",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			output := slices.Index(args, "-o")
			if output < 3 || output+1 == len(args) {
				return errors.New("crashing-cc needs an instruction, a compiler, a file and -o")
			}
			compile := exec.Command(args[1], slices.Concat(args[2:output], []string{"-S", "-o", "-"})...)
			compile.Stderr = os.Stderr
			assembly, err := compile.Output()
			if err != nil {
				return err
			}
			if bytes.Contains(assembly, []byte("\t"+args[0]+"\t")) {
				return errors.New("internal compiler error: in emit_" + args[0])
			}
			return os.WriteFile(args[output+1], assembly, 0o644)
		},
	}
}
