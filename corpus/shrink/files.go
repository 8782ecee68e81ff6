package shrink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/corpus/shrink/internal/typed"
	"github.com/diffcc/diffcc/oracle"
)

// runFiles shrinks a program of several files. If the symptom survives merging them, the merged file is shrunk.
// Otherwise each file is shrunk in turn while the others stay, and merging is tried again after each round.
func runFiles(ctx context.Context, g *goal, options Options) (Result, error) {
	files := append([]oracle.SourceFile{{Name: g.input.Name, Text: g.input.Text}}, g.input.Others...)
	best := Result{Text: g.input.Text, Files: files, Symptom: g.symptom, Tokens: tokensIn(files)}
	if options.OnBest != nil {
		if err := options.OnBest(best); err != nil {
			return best, err
		}
	}
	if err := g.reportFaultyFiles(ctx, files, options); err != nil {
		return best, err
	}
	for before := best.Tokens + 1; best.Tokens < before && ctx.Err() == nil; {
		before = best.Tokens
		if merged := g.merged(files); merged != nil {
			result, err := run(ctx, merged, options)
			if _, lost := errors.AsType[*NoSymptomError](err); !lost {
				result.Tries += best.Tries
				return result, err
			}
		}
		// The first file goes last, so that it is the one that ends with the first comment.
		for i := len(files) - 1; i >= 0 && ctx.Err() == nil; i-- {
			result, err := runFile(ctx, g, files, i, options)
			if _, lost := errors.AsType[*NoSymptomError](err); lost && i > 0 {
				continue // it depends on the order of the files
			}
			result.Tries += best.Tries
			if err != nil {
				return result, err
			}
			best, files = result, slices.Clone(files)
			files[i].Text = result.Text[result.headerBytes:]
		}
	}
	best.Finished = best.Finished && ctx.Err() == nil
	return best, nil
}

func tokensIn(files []oracle.SourceFile) (tokens int) {
	for _, file := range files {
		tokens += Tokens(file.Text)
	}
	return tokens
}

// runFile shrinks one of several files.
func runFile(ctx context.Context, g *goal, files []oracle.SourceFile, i int, options Options) (Result, error) {
	one := g.startingWith(files, i)
	one.seen, one.shrinksCommand = false, g.shrinksCommand && i == 0
	whole := func(result Result) Result {
		result.Files = slices.Clone(files)
		result.Files[i].Text = result.Text
		result.Tokens = tokensIn(result.Files)
		return result
	}
	if onBest := options.OnBest; onBest != nil {
		options.OnBest = func(result Result) error { return onBest(whole(result)) }
	}
	result, err := runOne(ctx, one, options)
	return whole(result), err
}

// reportFaultyFiles finds the files that the faulty compiler must build for wrong code to show.
func (g *goal) reportFaultyFiles(ctx context.Context, files []oracle.SourceFile, options Options) error {
	if !g.symptom.Ran() || !g.canMixBuilds() {
		return nil
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	faulty, err := minimise(names, func(fewer []string) (bool, error) {
		if len(fewer) == 0 {
			return false, nil
		}
		symptom := g.symptom
		symptom.ByReference = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(fewer, name) })
		shown, err := g.judge.Try(ctx, symptom, g.input, symptom.Expected)
		return shown != nil, err
	})
	if err != nil {
		return err
	}
	options.notice(fmt.Sprintf("it shows if %s builds %s, and the reference any other file", g.symptom.Setup, strings.Join(faulty, " and ")))
	if len(faulty) > 1 {
		return nil
	}
	return g.startingWith(files, slices.Index(names, faulty[0])).reportFaultyFunction(ctx, options)
}

// reportFaultyFunction names the function of the first file that the faulty compiler must build, if one is enough.
func (g *goal) reportFaultyFunction(ctx context.Context, options Options) error {
	c := &checker{input: g.input, model: g.judge.Model()}
	first := &program{unit: c.analyze(string(g.input.Text), false)}
	if first.unit.Diagnostics.Fatal() || c.withTree(first) == nil {
		return nil
	}
	indexed := typed.NewProgram(first.tree, first.unit)
	for _, among := range []typed.Divertible{typed.EveryFunction, typed.ExposedFunctions} {
		call, err := g.findFaultyCall(ctx, indexed, among)
		if call != nil {
			options.notice(call.String())
		}
		if call != nil || err != nil {
			return err
		}
	}
	return nil
}

// startingWith returns the goal whose input is one of files, with the rest as its others.
func (g *goal) startingWith(files []oracle.SourceFile, i int) *goal {
	one := *g
	one.input.Name, one.input.Text, one.input.Others = files[i].Name, files[i].Text, slices.Delete(slices.Clone(files), i, i+1)
	return &one
}
