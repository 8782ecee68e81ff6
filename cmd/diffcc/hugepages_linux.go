package main

import (
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the heap's next megabytes come in huge pages if the arguments name enough C to repay that.
// Faulting in small pages is a quarter of a large compilation. Go has no setting for it, but the advice stays
// with memory that was allocated and collected.
func useHugePages(args []string) {
	const leastSource, heapPerSourceByte, leastHeap, mostHeap = 100 << 10, 32, 32 << 20, 256 << 20
	var size int64
	for _, path := range args {
		if info, err := os.Stat(path); err == nil && (filepath.Ext(path) == ".c" || filepath.Ext(path) == ".i") {
			size += info.Size()
		}
	}
	if size >= leastSource {
		_ = unix.Madvise(make([]byte, min(max(heapPerSourceByte*size, leastHeap), mostHeap)), unix.MADV_HUGEPAGE) // only advice
		runtime.GC()
	}
}
