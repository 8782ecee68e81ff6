// Package diffcc finds bugs in C compilers and hands each back as a few lines of valid C.
//
// A Toolchain names the compilers under test, as commands or Go functions. Check judges one program on it, Shrink
// makes a failing one small, and a Campaign does both to generated programs and keeps the findings in a folder.
// Fuzz puts a toolchain under go test -fuzz, and RunFindings runs exported findings as tests.
//
// An error always means wrong usage or a broken machine. A compiler's bug is a Symptom or a Finding.
package diffcc

import (
	"context"
	"errors"
	"runtime"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/shrink"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

type (
	// Toolchain says which compilers to test, and how. The zero value is the built-in compiler on this machine.
	Toolchain = toolchain.Config
	// Compiler is a compiler with a name and settings of its own, for Toolchain.Named.
	Compiler = toolchain.Spec
	// Program is one C file.
	Program = oracle.Program
	// Verdict is the judgement of one program.
	Verdict = oracle.Verdict
	// Symptom is one compiler's failure on one program.
	Symptom = oracle.Symptom
	// Finding is one bug that a campaign has found.
	Finding = corpus.Finding
)

// Check judges one program on every compiler of a toolchain. To judge many, keep an oracle.Oracle.
func Check(ctx context.Context, tools Toolchain, program Program) (Verdict, error) {
	judge, err := oracle.New(tools)
	if err != nil {
		return Verdict{}, err
	}
	verdict, err := judge.Judge(ctx, program)
	return verdict, errors.Join(err, judge.Close())
}

// Shrink returns a small, valid program that shows a symptom from Check's verdict on program. If ctx ends first,
// it returns the smallest so far.
func Shrink(ctx context.Context, tools Toolchain, program Program, symptom Symptom) ([]byte, error) {
	judge, err := oracle.New(tools)
	if err != nil {
		return nil, err
	}
	small, err := shrinkConfirmed(ctx, judge, program, symptom, shrink.Options{Jobs: runtime.GOMAXPROCS(0)})
	return small.Text, errors.Join(err, judge.Close())
}

// shrinkConfirmed returns the smallest program of a shrink that passes every rule against false alarms, which the
// shrinker's own tries do not apply.
func shrinkConfirmed(ctx context.Context, judge *oracle.Oracle, program Program, symptom Symptom, options shrink.Options) (shrink.Result, error) {
	steps := []shrink.Result{{Text: program.Text, Symptom: symptom, Tokens: shrink.Tokens(program.Text)}}
	onBest := options.OnBest
	options.OnBest = func(best shrink.Result) error {
		if steps = append(steps, best); onBest != nil {
			return onBest(best)
		}
		return nil
	}
	final, err := shrink.Shrink(ctx, judge, program, symptom, options)
	if err != nil {
		return steps[0], err
	}
	steps = append(steps, final)
	ctx = context.WithoutCancel(ctx)
	for back := 1; back < len(steps); back *= 2 {
		step := steps[len(steps)-back]
		program.Text = step.Text
		confirmed, err := confirm(ctx, judge, program, step.Symptom)
		if err != nil {
			return steps[0], err
		}
		if confirmed != nil {
			step.Symptom = *confirmed
			return step, nil
		}
	}
	return steps[0], nil
}

// confirm returns how program shows a symptom of this kind and setup by the full rules, or nil.
func confirm(ctx context.Context, judge *oracle.Oracle, program Program, symptom Symptom) (*Symptom, error) {
	verdict, err := judge.JudgeWith(ctx, judge.Examine(ctx, program, 0), []oracle.Setup{symptom.Setup})
	for _, shown := range verdict.Symptoms {
		if shown.Kind == symptom.Kind {
			return &shown, nil
		}
	}
	return nil, err
}
