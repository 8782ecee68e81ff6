package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// prepareHeap puts off a command's first collection. Most of what a short command allocates lives to its end, so
// collecting early would only take time. A campaign's worker has a policy of its own.
func prepareHeap(command *cobra.Command, args []string) {
	uncollectedBytes := int64(64 << 20)
	if command.Name() == "cc" {
		uncollectedBytes = 1 << 30
	} else if command.Name() == "worker" && args[0] == jobService {
		return
	}
	percent := debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, uncollectedBytes))
	// The first collection runs this. The object is too large to share its memory with others.
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
