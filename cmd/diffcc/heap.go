package main

import (
	"runtime"
	"runtime/debug"
)

// uncollectedBytes is the size at which the heap of a compilation is first collected.
const uncollectedBytes = 1 << 30

// prepareHeap suits the runtime to a command that compiles a file and ends. Most
// of what that allocates lives to its end, so collecting early would only take time.
func prepareHeap() {
	percent := debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, uncollectedBytes))
	// The first collection runs this. The object is too large to share its memory with others.
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
