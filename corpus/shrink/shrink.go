// Package shrink makes a failing C program small while it keeps failing in the same way.
//
// Whatever is proposed, a candidate is checked in-process before a compiler sees it: if the input is
// valid and defined, so is every candidate, and the interpreter supplies its expected output. A result
// therefore cannot drift into undefined behaviour. Every result has itself shown the symptom.
//
// Package typed proposes edits of the syntax tree, package lexical edits of the tokens, and package plan
// chooses which to try together. Compiler runs are the cost, so three things save them: the cuts that
// the interpreter's run shows to be harmless are made at once, one traced run finds the first wrong
// value, and small candidates are tried dozens to a program.
package shrink

import (
	"context"
	"errors"

	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
)

// Options bound a shrink and follow its progress. The zero value shrinks fully, with one job.
type Options struct {
	Jobs     int  // candidates tried at once; the result does not depend on it
	MaxTries int  // stop after this many compiler runs, if not 0
	Quick    bool // make only the few cuts that the interpreter's run suggests
	// Avoid lists features that no candidate may bring in.
	Avoid gen.Features

	// OnBest, if set, gets the input and then each new smallest program. An error from it ends the shrink.
	OnBest func(Result) error
	// OnProgress, if set, is called after each try.
	OnProgress func(Progress)
	// OnNotice, if set, is told what is being kept, and when the input allows only some kinds of edit.
	OnNotice func(string)
}

// Progress says how far a shrink has come.
type Progress struct{ Tokens, Tries int }

// Result is the smallest program found so far.
type Result struct {
	Text     []byte         // with a first comment that gives the command and both outputs
	Symptom  oracle.Symptom // as Text shows it
	Tokens   int
	Tries    int  // runs of the compiler or script
	Finished bool // no edit is left to try; false after a limit or a cancellation
}

// Shrink returns a small program that shows the same symptom as the given one, by every rule against false
// alarms unless the shrink is Quick. If ctx ends first, it returns the best so far and no error.
func Shrink(ctx context.Context, judge *oracle.Oracle, program oracle.Program, symptom oracle.Symptom, options Options) (Result, error) {
	result, _, err := run(ctx, &goal{judge: judge, input: program, symptom: symptom}, options)
	return result, err
}

// File is Shrink for a program whose symptom is yet to be found. Its error is a *NoSymptomError if there is none.
func File(ctx context.Context, judge *oracle.Oracle, program oracle.Program, options Options) (Result, error) {
	symptom, err := findSymptom(ctx, judge, program)
	if err != nil {
		return Result{}, err
	}
	options.notice("keeping " + symptom.Title())
	result, confirmed, err := run(ctx, &goal{judge: judge, input: program, symptom: symptom}, options)
	if err == nil && !confirmed {
		err = &NoSymptomError{"it does not repeat, or the reference does not bear it out; `diffcc check` says more"}
	}
	return result, err
}

// ByScript returns a small program that an interestingness script accepts, as C-Reduce and C-Vise define
// those. Its error is a *NoSymptomError if the script does not accept the given program.
func ByScript(ctx context.Context, judge *oracle.Oracle, program oracle.Program, script string, options Options) (Result, error) {
	interesting, err := judge.Interesting(ctx, script, program)
	if err != nil {
		return Result{}, err
	}
	if !interesting {
		return Result{}, &NoSymptomError{"the script does not exit with 0 for it"}
	}
	result, _, err := run(ctx, &goal{judge: judge, input: program, script: script}, options)
	return result, err
}

// shrinker is the state of one shrink.
type shrinker struct {
	goal    *goal
	checker *checker
	options Options

	// current is the program being edited. It can be larger than the best, since printing spells out headers.
	current *program
	// history holds the input and each program that was the smallest in its time, without their trees.
	history []*program
	tries   int
	failed  map[digest]bool
	tripped bool // an internal error has been reported

	// instruments says that programs of our own making can be run for their output: traces and bundles.
	instruments  bool
	traced       int // the tokens of the last program that was traced
	bundleCredit int
	letDowns     int
}

// instrumentFeatures are what traces and bundles are written with.
const instrumentFeatures = gen.Strings | gen.Globals | gen.Structs | gen.FunctionPointers | gen.Loops | gen.Updates

func run(ctx context.Context, goal *goal, options Options) (result Result, confirmed bool, err error) {
	s := &shrinker{goal: goal, options: options, failed: map[digest]bool{}}
	var shortfall string
	s.checker, s.current, shortfall = newChecker(ctx, goal, options.Avoid)
	s.current.symptom = goal.symptom
	if err := s.remember(s.current); err != nil || ctx.Err() != nil {
		return s.result(), true, err
	}
	if shortfall != "" {
		if !goal.allowsAnyText() {
			return s.result(), false, nil
		}
		options.notice(shortfall + "\n" + s.checker.level.fallback())
	}
	s.instruments = goal.symptom.Ran() && !s.checker.split && options.Avoid&gen.Base.With(instrumentFeatures) == 0
	if s.instruments {
		s.bundleCredit = bundleCredits
	}

	err = s.shrink(ctx)
	finished := err == nil && ctx.Err() == nil && !options.Quick
	if finished {
		err = s.checkHeader(ctx)
	}
	if errors.Is(err, errOutOfTries) || ctx.Err() != nil {
		err = nil
	}
	if err == nil && !options.Quick {
		confirmed, err = s.confirmBest(context.WithoutCancel(ctx))
	}
	result = s.result()
	result.Finished = finished
	return result, confirmed, err
}

func (s *shrinker) best() *program { return s.history[len(s.history)-1] }

// adopt makes p, which may be nil, the current program. It passes on the error of the search for p.
func (s *shrinker) adopt(p *program, err error) error {
	if p == nil || err != nil {
		return err
	}
	s.current = p
	// A printed program reads better than another of its length.
	if best := s.best(); p.size.compare(best.size) < 0 || p.printed && !best.printed && p.size.tokens == best.size.tokens {
		return s.remember(p)
	}
	return nil
}

func (s *shrinker) remember(p *program) error {
	s.history = append(s.history, &program{
		text: p.text, size: p.size, printed: p.printed, blemishes: p.blemishes, expected: p.expected, symptom: p.symptom,
	})
	if s.options.OnBest == nil {
		return nil
	}
	return s.options.OnBest(s.result())
}

// confirmBest goes back, in ever longer steps, to a program that passes every rule against false alarms.
func (s *shrinker) confirmBest(ctx context.Context) (bool, error) {
	for step := 1; ; step *= 2 {
		symptom, err := s.goal.confirm(ctx, s.best(), s.checker.level)
		if symptom != nil {
			s.best().symptom = *symptom
		}
		if symptom != nil || err != nil || len(s.history) == 1 {
			return symptom != nil, err
		}
		s.history = s.history[:max(len(s.history)-step, 1)]
	}
}

func (s *shrinker) result() Result {
	best := s.best()
	text := best.text
	if best.headerChecked || s.headerIsHarmless() {
		text = s.header(best) + text
	}
	return Result{Text: []byte(text), Symptom: best.symptom, Tokens: best.size.tokens, Tries: s.tries}
}

// A comment cannot matter to a compiler, but it can to a script, or to a text that uses its own line numbers.
func (s *shrinker) headerIsHarmless() bool { return s.best().printed && s.goal.script == "" }

// checkHeader finds out whether the best program can take a first comment, where that is in doubt.
func (s *shrinker) checkHeader(ctx context.Context) (err error) {
	best := s.best()
	if s.headerIsHarmless() {
		return nil
	}
	headed := s.checker.text(ctx, s.header(best)+best.text, best)
	if headed != nil && (s.checker.level != defined || headed.expected.Output == best.expected.Output) {
		headed, err = s.verify(ctx, headed)
		best.headerChecked = headed != nil
	}
	return err
}

func (o Options) notice(text string) {
	if o.OnNotice != nil {
		o.OnNotice(text)
	}
}
