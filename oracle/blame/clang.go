package blame

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

const instructionSelection = "Instruction Selection"

var (
	bisectStep       = regexp.MustCompile(`running pass \((\d+)\) (.+?) on `)
	verifiedPass     = regexp.MustCompile(`(?m)^# After (.+)$`)
	optimising       = regexp.MustCompile(`(?m)^\d+\.\s+(Optimizer|Per-\w+ optimization)`)
	definedGlobal    = regexp.MustCompile(`= (dso_local )?(local_unnamed_addr )?global `)
	keepsFromFolding = regexp.MustCompile(` (noinline|optnone)\b`)
	targetFeatures   = regexp.MustCompile(`"(target-cpu|target-features|tune-cpu)"="[^"]*"`)

	clangSwitches = []string{
		"-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-fno-inline", "-fno-builtin", "-fno-jump-tables",
		"-fno-optimize-sibling-calls", "-mllvm -disable-lsr=true", "-mllvm -disable-cgp=true",
	}
)

func (b *bisection) clang() {
	optimises := b.lowestLevel()
	if b.symptom.Kind == oracle.Crash && b.clangCrash() || b.symptom.Kind == oracle.RejectsValid {
		return
	}
	if optimises {
		b.clangLimit()
	}
	if !b.symptom.Ran() {
		return
	}
	if b.Stage != BackEnd && b.irIsRight() {
		b.Pass, b.Stage = instructionSelection, BackEnd
	}
	if !optimises {
		return
	}
	b.HiddenBy = b.hiders(slices.Concat(clangSwitches, meaningFlags))
	if b.Pass != "" && !strings.Contains(b.Pass, " ") {
		if off := []string{"-mllvm", "-opt-disable=" + b.Pass}; b.works(b.with(off...)) { // from LLVM 22 on
			b.Workaround = off
		}
	}
}

// clangCrash reports whether the dump of a crash names its pass. After an error of the back end, clang writes that
// dump only if it compiles in the driver's process, as it does with -c.
func (b *bisection) clangCrash() bool {
	message := b.symptom.Message
	if b.Pass == "" {
		unlinked := b.with("-c")
		unlinked.Goal, unlinked.Setup = toolchain.Compile, unlinked.Setup.Plain()
		if shown := b.symptomOf(unlinked); shown != nil && shown.Signature == b.symptom.Signature {
			b.Pass, message = shown.Pass, shown.Message
		}
	}
	if b.Pass == "" {
		return false
	}
	b.Stage = MiddleEnd
	if after := verifiedPass.FindStringSubmatch(message); after != nil {
		b.Pass = after[1]
	}
	// A linker's dump does not say what it was doing. There only the code generator's passes have titles.
	if !optimising.MatchString(message) && unicode.IsUpper(rune(b.Pass[0])) {
		b.Stage = BackEnd
	}
	return true
}

func upTo(limit int) []string { return []string{"-mllvm", "-opt-bisect-limit=" + strconv.Itoa(limit)} }

// clangLimit finds the first step of LLVM's pipeline after which the symptom shows.
func (b *bisection) clangLimit() {
	showsUpTo := func(limit int) bool { return b.showsWith(upTo(limit)...) }
	if showsUpTo(0) {
		return
	}
	const most = 1 << 22
	bound := 256
	for ; !showsUpTo(bound); bound *= 4 {
		if bound > most {
			return
		}
	}
	b.Limit = 1 + sort.Search(bound-1, func(i int) bool { return showsUpTo(i + 1) })
	// One step earlier the compiler survives even a crash, and names the step that it leaves out.
	showsUpTo(b.Limit - 1)
	step := regexp.MustCompile(fmt.Sprintf(`running pass \(%d\) (.+?) on `, b.Limit))
	if parts := step.FindSubmatch(b.last.Said); parts != nil {
		b.Pass, b.Stage = string(parts[1]), MiddleEnd
	}
	// The steps that remain when only IR is asked for are the middle end's.
	onlyIR := b.with(append(upTo(b.Limit-1), "-emit-llvm", "-c")...)
	onlyIR.Goal, onlyIR.Setup = toolchain.Compile, onlyIR.Setup.Plain()
	b.symptomOf(onlyIR)
	if steps := bisectStep.FindAllSubmatch(b.last.Said, -1); len(steps) > 0 && !step.Match(b.last.Said) {
		b.Stage = BackEnd
	}
}

// irIsRight reports whether the IR at the limit gives the expected behaviour through another instruction selector,
// for a plainer processor, or when it is folded. The pass at the limit has then only made the code on which the back end fails.
func (b *bisection) irIsRight() bool {
	setup := b.attempt.Setup
	if setup.Part != 0 || setup.Recipe != toolchain.OneCall || len(b.attempt.Program.Others) > 0 || b.err != nil {
		return false
	}
	ir, err := b.judge.Assembly(b.ctx, setup.With(append(upTo(b.Limit), "-emit-llvm")...), b.attempt.Program)
	b.err = err
	if ir == nil {
		return false
	}
	from := func(text []byte, flags ...string) toolchain.Attempt {
		attempt := b.with(slices.Concat(upTo(0), flags, []string{"-x", "ir"})...)
		attempt.Program = oracle.Program{Name: "optimised.c", Text: text}
		return attempt
	}
	if !b.shows(from(ir)) {
		return false
	}
	plainer := from(targetFeatures.ReplaceAll(ir, []byte(`"unused"`)))
	plainer.Setup.Options = slices.DeleteFunc(plainer.Setup.Options, choosesProcessor)
	plainer.Setup.Dropped = slices.DeleteFunc(plainer.Compiler.Words(), func(word string) bool { return !choosesProcessor(word) })
	// With its globals private, the optimiser computes a small program's result and leaves the back end nothing to do.
	folded := b.with("-O2", "-x", "ir")
	internal := definedGlobal.ReplaceAll(ir, []byte("= internal global "))
	folded.Program = oracle.Program{Name: "optimised.c", Text: keepsFromFolding.ReplaceAll(internal, nil)}
	return b.works(plainer) || b.works(from(ir, "-O0")) || b.works(folded) || b.works(from(ir, "-mllvm", "-fast-isel=false")) ||
		b.works(from(ir, "-mllvm", "-global-isel=true", "-mllvm", "-global-isel-abort=0"))
}

func choosesProcessor(flag string) bool {
	return strings.HasPrefix(flag, "-march=") || strings.HasPrefix(flag, "-mcpu=") || strings.HasPrefix(flag, "-mavx")
}
