package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/diffcc/diffcc/oracle/proc"
)

// build is an attempt under way. Its methods return a *Failure as their error when a tool fails.
type build struct {
	Attempt
	ctx       context.Context
	toolchain *Toolchain
	sandbox   *proc.Sandbox
	outcome   Outcome
}

func (t *Toolchain) inSandbox(ctx context.Context, attempt Attempt, work func(*build) error) error {
	sandbox, err := t.sandboxes.Get()
	if err != nil {
		return err
	}
	defer t.sandboxes.Put(sandbox)
	return work(&build{Attempt: attempt, ctx: ctx, toolchain: t, sandbox: sandbox})
}

// compilation is one call of a compiler.
type compilation struct {
	compiler *Compiler
	options  []string
	program  Program
	wanted   product // the compiler may give another, if it cannot be asked
	stem     string  // of the output's name
}

// file is something that a compiler wrote.
type file struct {
	path    string
	product product
	pie     bool // known to be position-independent
}

func (b *build) buildAndRun() error {
	if b.Compiler.product == runsSource {
		return b.runSource()
	}
	path, err := b.executable()
	if err != nil || b.Goal != Run {
		return err
	}
	if b.Repeat != nil {
		return b.Repeat(func(input string, limit time.Duration) (proc.Result, error) {
			if _, err := b.writeFile(InputFile, []byte(input)); err != nil {
				return proc.Result{}, err
			}
			b.RunTime = limit
			return b.run(path)
		})
	}
	b.outcome.Run, err = b.run(path)
	return err
}

// executable builds the program, and returns its path.
func (b *build) executable() (string, error) {
	switch {
	case b.Setup.Part != 0:
		return b.twoCompilers()
	case b.Setup.Recipe == Modules:
		second := b.own(b.Program.Part(2), object, "part2")
		second.options = slices.Concat(second.options, b.Setup.SecondOptions)
		return b.compileAndLink(b.own(b.Program.Part(1), object, "part1"), second)
	case b.Setup.Recipe == Profiled:
		return b.profiled()
	case len(b.Setup.ByReference) > 0 || len(b.Program.Others) > 0 && !b.Compiler.driver.takesManyFiles():
		return b.fileByFile()
	}
	return b.oneCall(b.own(b.Program, executable, "out"))
}

// own describes a call of the attempt's compiler.
func (b *build) own(program Program, wanted product, stem string) compilation {
	return compilation{b.Compiler, b.Setup.Options, program, wanted, stem}
}

func (b *build) compile(c compilation) (file, error) {
	if c.compiler.isWitness && b.Model != nil {
		flags, err := b.toolchain.matchingFlags(b.ctx, c.compiler, b.Model.Profile)
		if err != nil {
			return file{}, err
		}
		c.options = slices.Concat(flags, c.options)
	}
	return c.compiler.driver.compile(b, c)
}

func (b *build) oneCall(c compilation) (string, error) {
	made, err := b.compile(c)
	if err != nil || made.product == executable || b.Goal == Compile {
		return made.path, err
	}
	return b.link(made)
}

func (b *build) checkMixedBuild() error {
	reference := b.toolchain.Reference
	if reference == nil || !reference.MakesObjects() || !b.Compiler.MakesObjects() || !b.toolchain.HasGCC() {
		return inconclusive("a build by two compilers needs a reference, and compilers that write objects")
	}
	return nil
}

// twoCompilers has the compiler under test build one part, and the reference the other.
func (b *build) twoCompilers() (string, error) {
	if err := b.checkMixedBuild(); err != nil {
		return "", err
	}
	b.Unit = nil
	tested, err := b.compile(b.own(b.Program.Part(b.Setup.Part), object, "tested"))
	if err != nil || b.Goal == Compile {
		return "", err
	}
	other, err := b.compile(compilation{b.toolchain.Reference, nil, b.Program.Part(3 - b.Setup.Part), object, "other"})
	path := ""
	if err == nil {
		path, err = b.link(tested, other)
	}
	// An outside compiler's object may need that compiler's own run-time library.
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Kind = Inconclusive
	}
	return path, err
}

// fileByFile compiles each file of a program by itself.
func (b *build) fileByFile() (string, error) {
	if !b.Compiler.MakesObjects() {
		return "", inconclusive(b.Compiler.Name + " builds only programs of one file")
	}
	var compilations []compilation
	for i, unit := range b.Program.Units() {
		c := b.own(unit, object, "unit"+strconv.Itoa(i))
		if slices.Contains(b.Setup.ByReference, unit.Name) {
			if err := b.checkMixedBuild(); err != nil {
				return "", err
			}
			c.compiler, c.options = b.toolchain.Reference, nil
		}
		compilations = append(compilations, c)
	}
	return b.compileAndLink(compilations...)
}

// compileAndLink makes objects and links them. A compiler with gcc's command line links its own, as LTO needs.
func (b *build) compileAndLink(compilations ...compilation) (string, error) {
	b.Unit = nil
	goal := b.Goal
	b.Goal = min(goal, Link) // with LTO, even a compiler's crash needs the link
	defer func() { b.Goal = goal }()
	var objects []file
	for _, c := range compilations {
		made, err := b.compile(c)
		if err != nil {
			return "", err
		}
		objects = append(objects, made)
	}
	if b.Compiler.product != likeGCC {
		return b.link(objects...)
	}
	return b.linkWith(b.Compiler.Name, withFlags(b.words(b.Compiler), b.Setup.Options), objects)
}

// link has the target's gcc assemble and link.
func (b *build) link(files ...file) (string, error) {
	t := b.toolchain
	if !t.HasGCC() {
		return "", inconclusive(t.missingGCC().Error())
	}
	command := slices.Concat([]string{t.gcc}, t.Target.gccFlags())
	if runtime.GOOS == "linux" && t.Target.RunsLinux() && slices.ContainsFunc(files, func(f file) bool { return !f.pie }) {
		command = append(command, "-no-pie")
	}
	path, err := b.linkWith(t.Target.GCC(), command, files)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Kind == Crashed {
		failure.Kind = Rejected // the assembler or linker is not under test
	}
	return path, err
}

func (b *build) linkWith(name string, command []string, files []file) (string, error) {
	path := b.sandbox.Path("linked")
	args := slices.Concat(command, []string{"-o", path})
	for _, input := range files {
		args = append(args, input.path)
	}
	libraries, err := b.libraries(b.Program)
	if err != nil {
		return "", err
	}
	_, err = b.tool(name, append(args, libraries...))
	return path, err
}

// libraries returns the words that end a link: what the runner needs in each program, and libm.
func (b *build) libraries(program Program) ([]string, error) {
	var words []string
	if support := b.Compiler.runner.support(); support != nil {
		path, err := b.writeFile("diffcc-support.c", support)
		if err != nil {
			return nil, err
		}
		words = append(words, path)
	}
	if program.needsMath() {
		words = append(words, "-lm")
	}
	return words, nil
}

// tool runs a compiler, assembler or linker.
func (b *build) tool(name string, args []string) (proc.Result, error) {
	result, err := b.sandbox.Run(b.ctx, args, b.compileLimits())
	if err != nil {
		return result, b.outage(fmt.Errorf("cannot run %s: %w", name, err))
	}
	if result.Succeeded() {
		b.outcome.Said = append(b.outcome.Said, result.Stderr...)
		return result, nil
	}
	return result, b.toolFailure(name, result)
}

func (b *build) toolFailure(name string, result proc.Result) error {
	result.Stderr = bytes.ReplaceAll(result.Stderr, []byte(b.sandbox.Path("")+"/"), nil)
	failure, err := failureOf(name, result)
	if err != nil {
		return b.outage(err)
	}
	return b.failed(failure)
}

func (b *build) compileLimits() proc.Limits {
	limits := b.Compiler.CompileLimits(b.Program.size(), b.ShortCompileTimeout)
	if b.probing {
		limits.CPU, limits.Idle = max(limits.CPU, defaultCompileTime), max(limits.Idle, defaultCompileTime)
	}
	return limits
}

func (b *build) writeFile(name string, data []byte) (string, error) {
	path, err := b.sandbox.WriteFile(name, data)
	return path, b.outage(err)
}

// outage returns an error of the machine as an *Outage, unless the attempt was cancelled.
func (b *build) outage(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(b.ctx.Err(), error(&Outage{err}))
}

// failed returns failure, unless a full disk explains it.
func (b *build) failed(failure *Failure) error {
	return cmp.Or(b.outage(b.sandbox.CheckSpace()), error(failure))
}
