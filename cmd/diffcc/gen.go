package main

import (
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

func genCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "gen",
		Short: "Print one generated C program",
		Long: `Print one generated program: strictly valid C11, free of undefined behaviour, that
prints a line for each of its units and exits with 0. The same version, seed and
options always give the same program.`,
		Example: `  diffcc gen --seed 7 > program.c
  diffcc gen --features none --size 40
  diffcc gen --features -float,-vla --target arm
  diffcc gen --features help`,
		Args: expect(cobra.NoArgs),
	}
	flags := command.Flags()
	seed := flags.Uint64("seed", 0, "generate program `N` (default: a random one, named on standard error)")
	size := flags.Int("size", gen.DefaultSize, "write about `N` statements")
	features := flags.String("features", "all", "a `LIST`: a,b for only these, -a,-b for all but these, none, or help")
	split := flags.Bool("split", false, "write a test of the calling convention, in two parts chosen by -D"+gen.PartMacro+"=1 or 2")
	expected := flags.Bool("expected", false, "print what the program must print, and not its text")
	target := addTargetFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if *features == "help" {
			_, err = io.WriteString(command.OutOrStdout(), gen.FeatureHelp())
			return err
		}
		if *size < 1 {
			return fmt.Errorf("--size must be at least 1, not %d", *size)
		}
		options := gen.Options{Size: *size, Split: *split}
		if options.Features, err = gen.ParseFeatures(*features); err != nil {
			return err
		}
		if options.Model, err = toolchain.ModelNamed(*target); err != nil {
			return err
		}
		if !flags.Changed("seed") {
			*seed = uint64(rand.Uint32())
			command.PrintErrln("seed", *seed)
		}
		program, err := gen.Generate(gen.FromSeed(*seed), options)
		if err != nil {
			return err
		}
		text := program.Text
		if *expected {
			text = program.Output
		}
		_, err = io.WriteString(command.OutOrStdout(), text)
		return err
	}
	return command
}
