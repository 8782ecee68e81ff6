package campaign

import (
	"context"
	"os"
	"strings"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/shrink"
	"github.com/diffcc/diffcc/corpus/triage"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/blame"
)

// describe fills in what a reader needs to know of the toolchain on which a reproducer fails.
func describe(ctx context.Context, judge *oracle.Oracle, r *corpus.Reproducer) (err error) {
	tools := judge.Toolchain
	tested := tools.Named(r.Compiler)
	r.Target, r.Family, r.Profile = judge.Target(), judge.Measurement().Family, new(judge.Model().Profile)
	if tested != nil && tested.Command != r.Compiler {
		r.Command = tested.Command
	}
	r.Flags, r.WorkDir = judge.CheckFlags(r.Symptom, r.Program()), ""
	if strings.Contains(r.Flags, "/") || tools.Config.File != "" ||
		len(r.IncludeDirs) > 0 || strings.Contains(r.Flags, ".sh") {
		if r.WorkDir, err = os.Getwd(); err != nil {
			return err
		}
	}
	if r.Version, err = tools.Version(ctx, tested); err != nil || !r.Ran() {
		return err
	}
	r.Emulator, err = tools.Emulator(ctx, tested)
	return err
}

// Synopsis says in one line what goes wrong in a small program for which no pass is blamed, and is "" for any other.
func Synopsis(ctx context.Context, judge *oracle.Oracle, symptom oracle.Symptom, program oracle.Program, found blame.Blame) string {
	const mostTokens = 400 // a larger program has too many constructs for any to stand out
	if !symptom.Ran() || found.Pass != "" || len(program.Others) > 0 || shrink.Tokens(program.Text) > mostTokens {
		return ""
	}
	unit := program.Analyze(judge.Model())
	if unit.Err() != nil {
		return ""
	}
	return triage.Synopsis(ctx, unit, symptom)
}

// analyse blames a shrunk program and reads its traits. The first symptom is that of its original.
func analyse(ctx context.Context, judge *oracle.Oracle, r *corpus.Reproducer, first oracle.Symptom) error {
	found, err := blame.Find(ctx, judge, r.Symptom, r.Program())
	if err != nil {
		return err
	}
	// The shrunk program may print a bare value, and "output line 1" says nothing.
	named := first.FirstWrong()
	switch r.Synopsis = Synopsis(ctx, judge, r.Symptom, r.Program(), found); {
	case r.Synopsis != "":
		found.Value = ""
	case strings.Contains(found.Value, " ") && named != "" && !strings.Contains(named, " "):
		found.Value = named + " (in original.c)"
	}
	if r.Ran() || r.Kind == oracle.RejectsValid {
		program, err := readTraits(ctx, judge, r.Symptom, r.Program())
		if err != nil {
			return err
		}
		if program != nil {
			r.Traits = program.Traits()
		}
	}
	r.Details, r.Blame = &found, found.String()
	return nil
}
