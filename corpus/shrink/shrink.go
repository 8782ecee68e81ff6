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
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
)

// Options bound a shrink and follow its progress. The zero value shrinks fully, with one job.
type Options struct {
	Jobs  int  // candidates tried at once; the result does not depend on it
	Quick bool // make only the few cuts that the interpreter's run suggests
	// Avoid lists features that no candidate may bring in.
	Avoid gen.Features

	// OnBest, if set, gets the input and then each new smallest program. An error from it ends the shrink.
	OnBest func(Result) error
	// OnProgress, if set, is called after each try, and once the input's headers have been read.
	OnProgress func(Progress)
	// OnNotice, if set, is told what is being kept, and when the input allows only some kinds of edit.
	OnNotice func(string)
}

// Progress says how far a shrink has come.
type Progress struct{ Tokens, Tries int }

// Result is the smallest program found so far.
type Result struct {
	Text     []byte         // with a first comment that gives the command and both outputs
	Symptom  oracle.Symptom // as Text shows it, with the flags that it needs
	Tokens   int
	Tries    int  // runs of the compiler or script
	Finished bool // no edit is left to try; false after a limit or a cancellation
	// Doubt says where and why the interpreter cannot judge a program that differs from the reference's build. The
	// compiler may then be right. Undefined says that the reason is undefined behaviour.
	Doubt     string
	Undefined bool
	// Files holds all files of a program that still has several. Text is one of them.
	Files []oracle.SourceFile

	headerBytes int
}

// Shrink returns a small program that shows the same symptom as the given one, by every rule against false alarms
// unless the shrink is Quick. Its error is a *NoSymptomError if the program is undefined or lacks the symptom, or if no
// result passes those rules.
//
// If ctx ends first, Shrink takes a moment more to confirm the best program so far. If it cannot, it returns that
// program with ctx's error.
func Shrink(
	ctx context.Context, judge *oracle.Oracle, program oracle.Program, symptom oracle.Symptom, options Options,
) (Result, error) {
	judge, err := judge.For(ctx, symptom.Setup)
	if err != nil {
		return Result{Text: program.Text, Symptom: symptom, Tokens: Tokens(program.Text)}, err
	}
	return run(ctx, &goal{judge: judge, input: program, symptom: symptom}, options)
}

// File is Shrink for a program whose symptom is yet to be found. Its error is a *NoSymptomError if there is none.
// It also takes a program that the interpreter cannot judge, if a compiler's build of it differs from the reference's,
// and it shrinks the flags of the compiler's own command too.
func File(ctx context.Context, judge *oracle.Oracle, program oracle.Program, options Options) (Result, error) {
	g, err := findGoal(ctx, judge, program)
	if err != nil {
		return Result{}, err
	}
	if g.judge, err = judge.For(ctx, g.symptom.Setup); err != nil {
		return Result{}, err
	}
	options.notice("keeping " + g.symptom.Title())
	return run(ctx, g, options)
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
	return run(ctx, &goal{judge: judge, input: program, script: script, seen: true}, options)
}

// shrinker is the state of one shrink.
type shrinker struct {
	goal    *goal
	checker *checker
	options Options

	// current is the program being edited. It can be larger than the best, since printing spells out headers.
	current *program
	// history holds the input and each program that was the smallest in its time, without their trees.
	history    []*program
	spelledOut int // the tokens of the input with its headers, once it has been printed
	tries      int
	maxTries   int // if not 0, the search at hand ends when tries reaches it
	failed     map[digest]bool
	panicked   bool // an internal error has been reported

	// instruments says that programs of our own making can be run for their output: traces and bundles.
	instruments    bool
	traced         int    // the tokens of the last program that was traced
	faultyFunction string // that was last named in a notice
	bundleCredit   int
	falsePositives int
}

// instrumentFeatures are what traces and bundles are written with.
const instrumentFeatures = gen.Strings | gen.Printf | gen.Integers | gen.Globals |
	gen.Arrays | gen.Structs | gen.FunctionPointers | gen.Loops | gen.Updates

// confirmationTime is how long the final confirmation may go on after the context has ended.
const confirmationTime = 1500 * time.Millisecond

func run(ctx context.Context, goal *goal, options Options) (Result, error) {
	if len(goal.input.Others) > 0 {
		return runFiles(ctx, goal, options)
	}
	return runOne(ctx, goal, options)
}

// runOne shrinks the first file of the goal's input.
func runOne(ctx context.Context, goal *goal, options Options) (Result, error) {
	s := &shrinker{goal: goal, options: options, failed: map[digest]bool{}}
	var unjudged string
	s.checker, s.current, unjudged = newChecker(ctx, goal, options.Avoid)
	s.current.symptom, goal.comparing = goal.symptom, goal.comparing && unjudged != ""
	goal.anyWrongCode = goal.comparing
	if err := cmp.Or(s.remember(s.current), ctx.Err()); err != nil {
		return s.result(), err
	}
	if unjudged != "" {
		if !goal.allowsAnyText() {
			return s.result(), &NoSymptomError{unjudged}
		}
		options.notice(unjudged + "\n" + s.checker.level.fallback())
	}
	s.instruments = goal.symptom.Ran() && !s.checker.split && len(goal.input.Others) == 0 &&
		options.Avoid&gen.Base.With(instrumentFeatures) == 0
	if s.bundlesWork() {
		s.bundleCredit = bundleCredits
	}

	err := s.shrinkAll(ctx)
	finished := err == nil && ctx.Err() == nil && !options.Quick
	if ctx.Err() != nil {
		err = nil
	}
	if err == nil && !options.Quick {
		err = s.confirmInTime(ctx)
	}
	result := s.result()
	result.Finished = finished
	return result, err
}

// shrinkAll shrinks the text, and then the flags, which a smaller text is quicker to try.
func (s *shrinker) shrinkAll(ctx context.Context) error {
	if s.options.Quick {
		return s.shrink(ctx)
	}
	if err := s.dropUnusualFlags(ctx); err != nil {
		return err
	}
	if err := s.shrink(ctx); err != nil {
		return err
	}
	if err := s.shrinkFlags(ctx); err != nil {
		return err
	}
	return s.checkHeader(ctx)
}

// checkInput returns a *NoSymptomError if nothing has shown the symptom yet, and the input does not either.
func (s *shrinker) checkInput(ctx context.Context) error {
	if s.goal.seen || len(s.history) > 1 {
		return nil
	}
	shown, err := s.verify(ctx, s.current)
	if shown == nil && err == nil {
		return &NoSymptomError{"the program does not show " + s.goal.symptom.Title()}
	}
	return err
}

func (s *shrinker) best() *program { return s.history[len(s.history)-1] }

// adopt makes p, which may be nil, the current program. It passes on the error of the search for p.
func (s *shrinker) adopt(p *program, err error) error {
	if p == nil || err != nil {
		return err
	}
	s.current = p
	if g := s.goal; g.anyWrongCode && (p.defined || p.carved) {
		g.symptom, g.anyWrongCode = p.symptom, !p.defined || p.symptom.Signature != oracle.WrongOutput
	}
	if s.goal.comparing && p.defined {
		s.endComparison(p)
	}
	// A printed program reads better than another of its length.
	if best := s.best(); p.size.compare(best.size) < 0 || p.printed && !best.printed && p.size.tokens == best.size.tokens {
		return s.remember(p)
	}
	return nil
}

func (s *shrinker) remember(p *program) error {
	s.history = append(s.history, &program{
		text: p.text, size: p.size, printed: p.printed, warnings: p.warnings, expected: p.expected, symptom: p.symptom,
		defined: p.defined, doubt: p.doubt, undefined: p.undefined,
	})
	if s.options.OnBest == nil {
		return nil
	}
	return s.options.OnBest(s.result())
}

// confirmInTime is confirmBest, which may outlast ctx by confirmationTime.
func (s *shrinker) confirmInTime(ctx context.Context) error {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(confirmationTime, cancel) })
	defer stop()
	err := s.confirmBest(extended)
	if err != nil && extended.Err() != nil {
		return ctx.Err()
	}
	return err
}

// confirmBest goes back, in ever longer steps, to a program that passes every rule against false alarms.
func (s *shrinker) confirmBest(ctx context.Context) error {
	for step := 1; ; step *= 2 {
		// With its first comment, so that a message has the line numbers of the result.
		best, headed := s.best(), *s.best()
		if !best.symptom.Ran() {
			headed.text = string(s.result().Text)
		}
		symptom, err := s.goal.confirm(ctx, &headed)
		if symptom != nil {
			best.symptom, best.defined, best.doubt = *symptom, headed.defined, headed.doubt
			return nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(s.history) == 1 {
			return &NoSymptomError{"it does not repeat, or the reference does not bear it out; `diffcc check` says more"}
		}
		s.history = s.history[:max(len(s.history)-step, 1)]
	}
}

func (s *shrinker) result() Result {
	best := s.best()
	header := ""
	if best.headerChecked || s.headerIsHarmless() {
		header = s.header(best)
	}
	result := Result{
		Text: []byte(header + best.text), Symptom: best.symptom, Tokens: best.size.tokens, Tries: s.tries,
		headerBytes: len(header),
	}
	if best.isCompared() {
		result.Doubt, result.Undefined = s.doubt(best, strings.Count(header, "\n")), best.undefined != ""
	}
	return result
}

// A comment cannot matter to a compiler, but it can to a script, or to a text that uses its own line numbers.
func (s *shrinker) headerIsHarmless() bool { return s.best().printed && s.goal.script == "" }

// checkHeader finds out whether the best program can take a first comment, where that is in doubt.
func (s *shrinker) checkHeader(ctx context.Context) (err error) {
	best := s.best()
	if s.headerIsHarmless() || best.defined != (s.checker.level == defined) && s.goal.script == "" {
		return nil
	}
	headed := s.checker.text(ctx, s.header(best)+best.text, best)
	if headed != nil && (!best.defined || headed.expected.Output == best.expected.Output) {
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
