package toolchain

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/diffcc/diffcc/oracle/proc"
)

// FailureKind says how a build failed.
type FailureKind int

// The ways to fail.
const (
	Rejected FailureKind = iota // by the compiler, or its output by the assembler or linker
	Crashed                     // also: out of memory, or flooding its output
	TimedOut
	// Inconclusive is a failure that is nobody's bug, like a missing library.
	Inconclusive
)

// NotExecutable is the signature of a rejection by the loader, which only a run shows.
const NotExecutable = "not executable"

// Failure is a build that gave no program.
type Failure struct {
	Kind      FailureKind
	Signature string // the cause, without places, numbers and names that drift
	Message   string // what the tool said
	Blame     string // the pass at fault, if the message names it
	Function  string // the function that it was working on, if known
}

func (f *Failure) Error() string { return f.Message }

// panicFailure describes a panic that the caller has just recovered from.
func panicFailure(cause any) *Failure {
	_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
	return goFailure(fmt.Sprint("panic: ", cause), stack)
}

func goFailure(message, stack string) *Failure {
	return &Failure{
		Kind:      Crashed,
		Signature: join(stable(anyLine().FindString(message)), firstGroup(stack, goFrame)),
		Message:   abridge(message + "\n" + stack),
	}
}

var (
	brokenEnvironment = pattern(`No space left on device|Disk quota exceeded|Too many open files|` +
		`Resource temporarily unavailable|Read-only file system|Input/output error|Text file busy|` +
		`cannot execute ['‘b]|[Cc]annot fork|error while loading shared libraries|command not found|: \d+: \S+: not found\n|Cannot allocate memory`)
	crashLine = pattern(`(?m)^.*?((?i:internal compiler error|internal error|compiler error:|` +
		`assertion .*fail|assert(ion)? failed|segmentation fault|stack overflow|stack smashing)|UNREACHABLE|LLVM ERROR|` +
		`error in backend|^panic: |^fatal error: (runtime|all goroutines|concurrent)|panicked at|\w+Sanitizer: |signal terminated program|` +
		`terminated with signal|failed due to signal|Fatal error: exception|^Exception in thread|^Aborted|^Illegal instruction|` +
		`^Bus error|^Floating point exception|terminate called).*$`)
	clangCrash  = pattern(`PLEASE submit a bug report`)
	pythonCrash = pattern(`(?ms)^Traceback \(most recent call last\):.*^(\w[^\n]*)$`)
	gccPass     = pattern(`during (?:GIMPLE|RTL|IPA) pass: (\S+)`)
	clangPass   = pattern(`(?s).*Running pass ['"]([^'"]+)['"]`)
	gccFrame    = pattern(`(?m)^0x[0-9a-f]+ crash_signal.*\n(?:\t.*\n|0x[0-9a-f]+ \?\?\?\n)*0x[0-9a-f]+ ([\w:]+)`)
	goFrame     = pattern(`(?m)^(?:[\w.-]+/)+(\w+\.[\w.()*]+)\(.*\)$|^(main\.[\w.()*]+)\(.*\)$`)
	// Compilers quote the source under a diagnostic, and the source may say anything.
	quotedSource = pattern(`(?m)^ *\d* \|.*\n|^.*\n[ \t~]*\^[ ~]*$|^.*\b(warning|note): .*\n`)
	errorLine    = pattern(`(?im)^.*(undefined reference|multiple definition|relocation .*(against|truncated)|\berror\b).*$`)
	// A driver ends with a line that is the same whatever the cause.
	summaryLine = pattern(`(?m)^.*(terminated with status|returned \d+ exit status|command failed|errors? generated|Assembler messages).*$`)
	anyLine     = pattern(`(?m)^.*\S.*$`)
)

// failureOf classifies a tool's run that did not succeed. It returns an error if the machine is at fault.
func failureOf(tool string, result proc.Result) (*Failure, error) {
	message := string(result.Stderr)
	if strings.TrimSpace(message) == "" {
		message = string(result.Stdout[:min(len(result.Stdout), 4096)])
	}
	failure := &Failure{Kind: Crashed, Message: abridge(message)}
	switch result.Excess {
	case proc.TooMuchCPU, proc.TooLongIdle:
		failure.Kind = TimedOut
		fallthrough
	case proc.TooMuchMemory, proc.TooMuchOutput:
		failure.Signature = string(result.Excess)
		return failure, nil
	}
	said := quotedSource().ReplaceAllString(message, "")
	failure.Blame = firstGroup(said, gccPass, clangPass)
	const cannotExecute, notFound, signalBase, lastSignal = 126, 127, 128, 31
	if brokenEnvironment().MatchString(said) || result.Status == cannotExecute || result.Status == notFound {
		return nil, fmt.Errorf("%s cannot work here (exit status %d):\n%s", tool, result.Status, failure.Message)
	}
	signal := result.Signal
	if result.Status > signalBase && result.Status <= signalBase+lastSignal { // as a wrapper script passes it on
		signal = syscall.Signal(result.Status - signalBase)
	}

	switch line := crashLine().FindString(said); {
	case line != "" && !plainShellNotice(line, signal):
		failure.Signature = join(stable(line), failure.Blame, guiltyFrame(said))
	case pythonCrash().MatchString(said):
		failure.Signature = stable(firstGroup(said, pythonCrash))
	case clangCrash().MatchString(said):
		failure.Signature = join("crash", failure.Blame)
	case signal != 0:
		failure.Signature = join(SignalName(signal), stable(lastLine(strings.Replace(said, line, "", 1))))
	default:
		failure = rejection(message)
		if failure.Signature == "" {
			failure.Signature = fmt.Sprintf("exit status %d", result.Status)
		}
	}
	return failure, nil
}

// guiltyFrame names the function in which a backtrace begins. An endless recursion may end anywhere, so of that it
// names a function of the cycle.
func guiltyFrame(said string) string {
	counts := make(map[string]int)
	var cycle []string
	for _, groups := range goFrame().FindAllStringSubmatch(said, 50) {
		name := strings.Join(groups[1:], "")
		if counts[name]++; counts[name] == 3 && strings.Contains(said, "stack overflow") {
			cycle = append(cycle, name)
		}
	}
	if len(cycle) > 0 {
		return slices.Min(cycle)
	}
	return firstGroup(said, gccFrame, goFrame)
}

func rejection(message string) *Failure {
	said := summaryLine().ReplaceAllString(quotedSource().ReplaceAllString(message, ""), "")
	line := cmp.Or(errorLine().FindString(said), anyLine().FindString(said), anyLine().FindString(message))
	return &Failure{Kind: Rejected, Signature: withoutNames(stable(line)), Message: abridge(message)}
}

var shellNotice = pattern(`^(.*line \d+: +\d+ )?(Segmentation fault|Aborted|Illegal instruction|Bus error|Floating point exception)`)

// plainShellNotice reports whether line is only a shell's word for the signal that killed its child.
func plainShellNotice(line string, signal syscall.Signal) bool {
	return signal != 0 && shellNotice().MatchString(line)
}

// SignalName returns a name like SIGSEGV.
func SignalName(signal syscall.Signal) string {
	if name := unix.SignalName(signal); name != "" {
		return name
	}
	return signal.String()
}

func firstGroup(text string, patterns ...func() *regexp.Regexp) string {
	for _, each := range patterns {
		if groups := each().FindStringSubmatch(text); groups != nil {
			return strings.Join(groups[1:], "")
		}
	}
	return ""
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " / ")
}

// abridge keeps the ends of a long message.
func abridge(message string) string {
	const end, endLines = 3000, 20
	if lines := strings.Split(message, "\n"); len(lines) > 2*endLines {
		message = strings.Join(slices.Concat(lines[:endLines], []string{"[...]"}, lines[len(lines)-endLines:]), "\n")
	}
	if len(message) > 2*end {
		message = message[:end] + "\n[...]\n" + message[len(message)-end:]
	}
	return strings.ToValidUTF8(strings.TrimSpace(message), "?")
}
