package main

import "github.com/spf13/cobra"

// commands lists every command, each built by the file of its name.
func commands() []*cobra.Command {
	return []*cobra.Command{
		// Testing compilers.
		fuzzCommand(), checkCommand(), replayCommand(), exportCommand(), doctorCommand(),
		mergeCommand(), reportCommand(), fleetCommand(), workerServiceCommand(),

		// Shrinking.
		shrinkCommand(),

		// Generating.
		genCommand(),

		// Interpreting.
		runCommand(),

		// Compiling.
		ccCommand(),
	}
}
