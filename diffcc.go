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
	small, err := shrink.Shrink(ctx, judge, program, symptom, shrink.Options{Jobs: runtime.GOMAXPROCS(0)})
	return small.Text, errors.Join(err, judge.Close())
}
