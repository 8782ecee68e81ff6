package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// ownTime runs diffcc, and returns the CPU time of its own processes and that of everything. The kernel adds
// the workers' time to that of their compilers when they end, so it is read from /proc while they run.
func (w *workshop) ownTime(words []string) (own, total time.Duration, err error) {
	var result outcome
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		result, err = w.run(words...)
	}()
	threads := map[string]time.Duration{}
	for running := true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(50 * time.Millisecond):
			w.readThreads(threads)
		}
	}
	for _, spent := range threads {
		own += spent
	}
	if err == nil && own == 0 {
		err = fmt.Errorf("/proc shows no time for %s", w.diffcc)
	}
	return own, result.cpu, err
}

// readThreads notes the time so far of each thread of each diffcc process.
func (w *workshop) readThreads(threads map[string]time.Duration) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if program, _ := os.Readlink(link); program != w.diffcc {
			continue
		}
		files, _ := filepath.Glob(strings.TrimSuffix(link, "exe") + "task/*/schedstat")
		for _, file := range files {
			text, _ := os.ReadFile(file) // a thread that has ended keeps its last reading
			first, _, _ := bytes.Cut(text, []byte(" "))
			if nanoseconds, err := strconv.ParseInt(string(first), 10, 64); err == nil {
				threads[file] = time.Duration(nanoseconds)
			}
		}
	}
}
