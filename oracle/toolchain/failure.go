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
	TooLarge      // the program does not fit the machine
	Killed        // from outside, as for want of memory or by a limit on the size of files
	RunnerCrashed // the emulator's own bug
	LinkerCrashed // the system's linker died, and not in the compiler's plugin
)

// IsBug reports whether a failure of this kind is the compiler's fault.
func (k FailureKind) IsBug() bool { return k < Inconclusive }

func inconclusive(message string) *Failure { return &Failure{Kind: Inconclusive, Message: message} }

// NotExecutable is the signature of a rejection by the loader, which only a run shows.
const NotExecutable = "not executable"

// Failure is a build that gave no program.
type Failure struct {
	Kind      FailureKind
	Signature string // the cause, without places, numbers and names that drift
	Message   string // what the tool said
	Blame     string // the pass at fault, if the message names it
	Function  string // the function that it was working on, if known
	// PromotedWarning says that a rejection is only a warning that a flag has made an error.
	PromotedWarning bool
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
		Signature: join(stable(anyLine().FindString(message)), topFrames(stack)),
		Message:   abridge(message + "\n" + stack),
	}
}

var (
	brokenEnvironment = pattern(`No space left on device|Disk quota exceeded|Too many open files|` +
		`Resource temporarily unavailable|Read-only file system|Input/output error|Text file busy|` +
		`cannot execute ['‘b]|[Cc]annot fork|error while loading shared libraries|command not found|: \d+: \S+: not found\n|` +
		`Exec format error|: Permission denied|Stale file handle|file too short|file truncated|File too large`)
	outOfMemory   = pattern(`virtual memory exhausted|out of memory allocating|LLVM ERROR: out of memory|std::bad_alloc`)
	killedByLimit = pattern(`Killed signal terminated|internal compiler error: Killed|execute command: Killed|(?m:\bKilled\b.*$)|` +
		`File size limit exceeded`)
	doesNotFit = pattern(`region .* overflowed|will not fit in region|is not within region|overflows memory area|` +
		`Memory area overflow|Insufficient (ROM|EPROM|space)|Could not get \d+ consecutive bytes|Too many local variables|` +
		`relocation truncated to fit: R_AVR`)
	linkerDied      = pattern(`linker command failed (with exit code -2|due to signal)|collect2: .*ld terminated with signal`)
	promotedWarning = pattern(`\[-Werror[=,\]]|warnings being treated as errors`)
	crashLine       = pattern(`(?m)^.*?((?i:internal compiler error|internal error|compiler error:|` +
		`assertion .*fail|assert(ion)? failed|segmentation fault|stack overflow|stack smashing)|UNREACHABLE|LLVM ERROR|` +
		`error in backend|Bad machine code|-fcompare-debug' failure|^panic: |^fatal error: (runtime|all goroutines|concurrent)|panicked at|\w+Sanitizer: |signal terminated program|` +
		`terminated with signal|failed due to signal|Fatal error: exception|^Exception in thread|^Aborted|^Illegal instruction|` +
		`^Bus error|^Floating point exception|terminate called).*$`)
	clangMessage = pattern(`(?m)(Assertion .* failed|UNREACHABLE|(LLVM ERROR|error in backend): [^\d\n]*|\*\*\* Bad machine code).*?(0x|\bt\d|$)`)
	backEndError = pattern(`error in backend: |LLVM ERROR: `)
	// These tell apart the causes of one message: the pass after which a verifier failed, or the operation at fault.
	backEndDetail = pattern(`(?m)^# After (.*)$|Cannot select: \S+ \S+ = ([\w:]+)|(?:legalize instruction|cannot select): .*?\b(G_\w+)`)
	clangSignal   = pattern(`execute command: (Segmentation fault|Abort|Illegal instruction|Bus error|Floating point exception)`)
	namesPlace    = pattern(`Assertion .* failed|internal compiler error: in \w|UNREACHABLE executed at`)
	clangCrash    = pattern(`PLEASE submit a bug report`)
	// A release of gcc says this in place of an internal error that follows another error, such as its verifier's.
	gccBailsOut = pattern(`confused by earlier errors, bailing out`)
	pythonCrash = pattern(`(?ms)^Traceback \(most recent call last\):.*^(\w[^\n]*)$`)
	gccPass     = pattern(`during (?:GIMPLE|RTL|IPA) pass: (\S+)`)
	clangPass   = pattern(`(?s).*Running pass ['"]([^'"]+)['"]`)
	// Compilers quote the source under a diagnostic, and the source may say anything.
	quotedSource = pattern(`(?m)^ *\d* \|.*\n|^.*\n[ \t~]*\^[ ~]*$|^.*\b(warning|note|remark): .*\n`)
	// Small compilers quote the line first, and put the message after a caret below it.
	caretMessage = pattern(`(?m)^.*\n[ \t]*\^~* +([^ ~\n].*)$`)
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
	said := withoutSource(message)
	failure.Blame, _, _ = strings.Cut(firstGroup(said, gccPass, clangPass), "<") // LLVM appends a pass's parameters
	const cannotExecute, notFound, signalBase, lastSignal = 126, 127, 128, 31
	if brokenEnvironment().MatchString(said) || result.Status == cannotExecute || result.Status == notFound {
		return nil, fmt.Errorf("%s cannot work here (exit status %d):\n%s", tool, result.Status, failure.Message)
	}
	signal := result.Signal
	if result.Status > signalBase && result.Status <= signalBase+lastSignal { // as a wrapper script passes it on
		signal = syscall.Signal(result.Status - signalBase)
	}

	switch line := crashLine().FindString(said); {
	case signal == syscall.SIGKILL || signal == syscall.SIGXFSZ || killedByLimit().MatchString(said):
		failure.Kind, failure.Message = Killed, tool+" was killed from outside: "+cmp.Or(failure.Message, SignalName(signal))
	case outOfMemory().MatchString(said):
		failure.Signature = string(proc.TooMuchMemory)
	case strings.Contains(said, "Cannot allocate memory"):
		return nil, fmt.Errorf("%s cannot work here:\n%s", tool, failure.Message)
	case doesNotFit().MatchString(said):
		failure.Kind, failure.Message = TooLarge, "the program does not fit the machine: "+doesNotFit().FindString(said)
	case linkerDied().MatchString(said) && failure.Blame == "" && !clangCrash().MatchString(said) && !clangMessage().MatchString(said):
		failure.Kind, failure.Message = LinkerCrashed, "the linker itself crashed: "+failure.Message
	case clangCrash().MatchString(said) && !clangMessage().MatchString(said):
		failure.Signature = join(cmp.Or(firstGroup(said, clangSignal), "crash"), failure.Blame, topFrames(said))
	case backEndError().MatchString(said):
		// Whether a pass and frames follow depends on whether clang compiles in the driver's process.
		failure.Signature = join(stable(clangMessage().FindString(said)), firstGroup(said, backEndDetail))
	case line != "" && !plainShellNotice(line, signal):
		failure.Signature = join(stable(cmp.Or(clangMessage().FindString(said), line)), failure.Blame)
		// An assertion names its own place. A signal, or a message that many places share, does not.
		if !namesPlace().MatchString(line) {
			failure.Signature = join(failure.Signature, topFrames(said))
		}
	case gccBailsOut().MatchString(said):
		failure.Signature = join(rejection(message).Signature, "bails out")
	case pythonCrash().MatchString(said):
		failure.Signature = stable(firstGroup(said, pythonCrash))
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

// withoutSource drops warnings, and the lines of source that diagnostics quote.
func withoutSource(message string) string {
	return quotedSource().ReplaceAllString(caretMessage().ReplaceAllString(message, "error: $1"), "")
}

func rejection(message string) *Failure {
	said := summaryLine().ReplaceAllString(withoutSource(message), "")
	line := cmp.Or(errorLine().FindString(said), anyLine().FindString(said), anyLine().FindString(message))
	return &Failure{
		Kind: Rejected, Signature: withoutNames(stable(line)), Message: abridge(message),
		PromotedWarning: promotedWarning().MatchString(message),
	}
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
