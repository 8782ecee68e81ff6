package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/diffcc/diffcc/corpus/shrink"
)

// reduction is what one reducer made of one file.
type reduction struct {
	cpu      time.Duration
	runs     int // of the compiler or the script
	tokens   int
	finished bool
}

func (r reduction) columns() string {
	if r.runs == 0 {
		return "-\t-\t-"
	}
	mark := ""
	if !r.finished {
		mark = " (stopped)"
	}
	return fmt.Sprintf("%.2f%s\t%d\t%d", r.cpu.Seconds(), mark, r.runs, r.tokens)
}

func (w *workshop) tokensIn(name string) (int, error) {
	text, err := os.ReadFile(w.path(name))
	return shrink.Tokens(text), err
}

// reduce runs a reducer that calls the script named counted, whose lines are given, and leaves its result in a file.
func (w *workshop) reduce(script, result string, words ...string) (reduction, error) {
	log := w.path("runs")
	if err := os.WriteFile(log, nil, 0o644); err != nil {
		return reduction{}, err
	}
	if err := os.WriteFile(w.path("counted"), fmt.Appendf(nil, "#!/bin/bash\necho >> %q\n%s\n", log, script), 0o755); err != nil {
		return reduction{}, err
	}
	outcome, runErr := w.run(words...)
	lines, err := os.ReadFile(log)
	if err != nil {
		return reduction{}, err
	}
	tokens, err := w.tokensIn(result)
	if runErr != nil {
		err = runErr
	}
	return reduction{outcome.cpu, bytes.Count(lines, []byte("\n")), tokens, runErr == nil}, err
}

// byDiffcc shrinks input, on which compiler fails, to result.
func (w *workshop) byDiffcc(compiler, input, result string) (reduction, error) {
	return w.reduce("exec "+compiler+` "$@"`, result, w.diffcc, "shrink", "--jobs", "1", "--time", "10m", "--cc", "./counted", input, "-o", result)
}

// byCVise reduces a copy of input, named result, with an interestingness script.
func (w *workshop) byCVise(script, input, result string, limit time.Duration) (reduction, error) {
	if _, err := w.run("cp", input, result); err != nil {
		return reduction{}, err
	}
	started, limit := time.Now(), limit.Truncate(time.Second)
	// Interrupted, C-Vise waits for its children, whose time then counts.
	reduced, err := w.reduce(script, result, "timeout", "-s", "INT", strconv.Itoa(int(limit.Seconds())), "cvise", "-n", "1", "--tidy", "./counted", result)
	if time.Since(started) >= limit {
		reduced.finished, err = false, nil
	}
	return reduced, err
}

// checkResult fails unless a shrunk program is strict C11, runs clean under the sanitizers, and behaves
// otherwise when the faulty compiler builds it.
func (w *workshop) checkResult(name, faultyCompiler string) error {
	_, err := w.run("bash", "-c", fmt.Sprintf(`
		gcc -std=c11 -pedantic-errors -fsanitize=undefined,address -fno-sanitize-recover=all %[1]s -o checked -lm || exit
		good=$(ASAN_OPTIONS=detect_leaks=0 ./checked 2> complaints; echo "status $?")
		if [ -s complaints ]; then cat complaints >&2; exit 1; fi
		%[2]s %[1]s -o bad -lm || exit
		[ "$good" != "$(ulimit -t 1; ./bad; echo "status $?")" ]`, name, faultyCompiler))
	return err
}
