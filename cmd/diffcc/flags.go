package main

import (
	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/oracle/toolchain"
)

// preprocessorFlags holds -I and -D.
type preprocessorFlags struct {
	includeDirs []string
	defines     []string
}

func addPreprocessorFlags(command *cobra.Command) *preprocessorFlags {
	flags := new(preprocessorFlags)
	command.Flags().StringArrayVarP(&flags.includeDirs, "include-dir", "I", nil, "search `DIR` for headers")
	command.Flags().StringArrayVarP(&flags.defines, "define", "D", nil, "define the macro `NAME` or NAME=VALUE")
	return flags
}

// addTargetFlag adds --target to a command that takes no whole toolchain.
func addTargetFlag(command *cobra.Command) *string {
	return command.Flags().String("target", toolchain.HostTarget(), "the machine `T`: amd64, arm64, riscv64 or arm")
}

// toolchainFlags holds the flags that say which compilers to test and how to run their programs.
type toolchainFlags struct {
	given toolchain.Config
}

func addToolchainFlags(command *cobra.Command) *toolchainFlags {
	flags := new(toolchainFlags)
	set := command.Flags()
	set.StringArrayVar(&flags.given.Compilers, "cc", nil, "test the compiler `CMD`; may be repeated (default: builtin -O0 and builtin -O2)")
	set.StringVar(&flags.given.Reference, "ref", "", "the reference compiler `CMD`, or none (default: the target's gcc -O0, if installed)")
	set.StringVar(&flags.given.Target, "target", "", "the machine `T`: amd64, arm64, riscv64 or arm (default: this one)")
	set.StringVar(&flags.given.Runner, "runner", "", "run programs by native, qemu or a `CMD` (default: native if possible, else qemu)")
	return flags
}

// config returns the toolchain that the flags describe.
func (flags *toolchainFlags) config() (toolchain.Config, error) {
	return flags.given, nil
}
