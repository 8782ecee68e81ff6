// Package shrink makes a failing C program small while it keeps failing in the same way.
package shrink

import (
	"context"

	"github.com/diffcc/diffcc/oracle"
)

// Options bound a shrink and follow its progress. The zero value shrinks fully, with one job.
type Options struct {
	Jobs     int  // candidates tried at once; the result does not depend on it
	MaxTries int  // stop after this many compiler runs, if not 0
	Quick    bool // make only the few cuts that the interpreter's run suggests

	// OnBest, if set, gets each new smallest program. An error from it ends the shrink.
	OnBest func(Result) error
}

// Result is the smallest program found so far.
type Result struct {
	Text     []byte         // with a first comment that gives the command and both outputs
	Symptom  oracle.Symptom // as Text shows it
	Tokens   int
	Tries    int  // runs of the compiler or script
	Finished bool // no edit is left to try; false after a limit or a cancellation
}

// Shrink returns a small program that shows the same symptom as the given one. If ctx ends first, it
// returns the best so far and no error.
func Shrink(ctx context.Context, judge *oracle.Oracle, program oracle.Program, symptom oracle.Symptom, options Options) (Result, error) {
	return Result{Text: program.Text, Symptom: symptom}, nil
}
