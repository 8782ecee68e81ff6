package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/ci/internal/fault"
)

func faultyCompilerCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "faulty-cc FAULT[,FAULT...] CC [FLAG...] FILE.c -o EXE [-lm]",
		Short:              "Be gcc or clang with planted wrong-code bugs",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			output := slices.Index(args, "-o")
			if output >= 2 && slices.ContainsFunc(args[min(output+2, len(args)):], func(word string) bool { return strings.HasSuffix(word, ".o") }) {
				link := exec.Command(args[1], args[2:]...)
				link.Stderr = os.Stderr
				return link.Run()
			}
			if output < 3 {
				return errors.New("faulty-cc needs faults, a compiler, a file and -o")
			}
			compiler := args[1]
			compile := exec.Command(compiler, slices.Concat(args[2:output], []string{"-S", "-o", "-"})...)
			compile.Stderr = os.Stderr
			assembly, err := compile.Output()
			if err != nil {
				return err
			}
			for name := range strings.SplitSeq(args[0], ",") {
				planted, err := fault.Named(name)
				if err != nil {
					return err
				}
				assembly = planted.Plant(assembly)
			}
			if slices.Contains(args, "-S") && output+1 < len(args) {
				return os.WriteFile(args[output+1], assembly, 0o666)
			}
			link := exec.Command(compiler, slices.Concat([]string{"-x", "assembler", "-"}, args[output:])...)
			if slices.Contains(args, "-c") {
				link.Args = append(link.Args, "-c")
			}
			link.Stdin, link.Stderr = bytes.NewReader(assembly), os.Stderr
			return link.Run()
		},
	}
}
