package interp

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/types"
)

// A machine is the state of one run.
type machine struct {
	ctx     context.Context
	module  *ir.Module
	model   *types.Model
	options Options
	checked bool
	result  Result

	noted [ir.NumChoices]bool
	sites map[Site]bool
	// careful sends every access the slow way, while the frame has taints or order is tracked.
	careful bool
	// watchesFloats says that the profile makes some floating results unspecified.
	watchesFloats bool
	hasLabels     bool // the address of one was taken

	budget
	memory
	stack
	order
	tainting
	wide    wideState
	decoder *decoder
	symbols []uint64 // each symbol's address, once it has one
	libc    libc
}

// halt is the panic that ends a run, once the result is filled in.
type halt struct{}

func newMachine(ctx context.Context, module *ir.Module, options Options, functions map[string]*libraryFunc, d *decoder) *machine {
	options.Steps = cmp.Or(options.Steps, DefaultSteps)
	options.Memory = cmp.Or(options.Memory, DefaultMemory)
	options.Output = cmp.Or(options.Output, DefaultOutput)
	m := &machine{ctx: ctx, module: module, model: module.Model, options: options, checked: module.Checked, decoder: d}
	m.regions = make([]region, 1, 64)
	m.regions[0].tag = deadTag
	m.symbols = make([]uint64, module.NumSymbols())
	m.libc.functions = functions
	m.libc.stdout.writer, m.libc.stderr.writer = options.Stdout, options.Stderr
	m.tracksFusion, m.careful = m.checked, options.NoShortcuts
	m.watchesFloats = m.checked && (m.model.FiniteMath || m.model.EvalMethod != 0)
	return m
}

func (m *machine) run() (result *Result) {
	defer func() {
		if reason := recover(); reason != nil && reason != (halt{}) {
			panic(reason)
		}
		m.result.Stdout, m.result.Stderr = m.libc.stdout.finish(), m.libc.stderr.finish()
		m.result.Steps -= m.fuel
		finished := m.result // a copy, so that the result does not keep the machine alive
		result = &finished
	}()
	for _, note := range m.module.Notes {
		m.noteAt(note.Choice, note.Pos, note.Message)
	}
	at := slices.IndexFunc(m.module.Symbols, func(s *ir.Symbol) bool {
		return s.Name == "main" && s.Func != nil && s.Linkage != ir.Internal
	})
	if at < 0 {
		m.unsupported("the program has no function main")
	}
	m.runConstructors()
	m.exit(m.callMain(m.module.Symbols[at]))
	return nil
}

// byPriority returns the functions to which priority gives one, in rising order of that.
func (m *machine) byPriority(priority func(*ir.Symbol) int) (functions []*function) {
	var symbols []*ir.Symbol
	for _, s := range m.module.Symbols {
		if priority(s) != 0 {
			symbols = append(symbols, s)
		}
	}
	slices.SortStableFunc(symbols, func(a,
		b *ir.Symbol) int {
		return cmp.Or(priority(a)-priority(b), cmp.Compare(a.Pos, b.Pos))
	})
	for i, s := range symbols {
		if i > 0 && priority(s) == priority(symbols[i-1]) {
			m.noteAt(ir.ChoiceOrder, s.Pos, "the order of constructors or destructors of one priority is unspecified")
		}
		functions = append(functions, m.resolve(m.symbolAddress(s)).function)
	}
	return functions
}

// runConstructors also makes the destructors the last functions that exit calls.
func (m *machine) runConstructors() {
	m.libc.atExit = m.byPriority(func(s *ir.Symbol) int { return s.Destructor })
	for _, constructor := range m.byPriority(func(s *ir.Symbol) int { return s.Constructor }) {
		var args []argument
		if len(constructor.source.Sig.Params) > 0 {
			args = m.mainArguments(constructor.source.Pos)
		}
		m.callBack(constructor, args)
	}
}

func (m *machine) callMain(symbol *ir.Symbol) int {
	var args []argument
	if len(symbol.Func.Sig.Params) > 0 {
		args = m.mainArguments(symbol.Pos)
	}
	status, _ := m.callBack(m.resolve(m.symbolAddress(symbol)).function, args)
	if !status.present {
		m.noteAt(ir.ChoiceTranslation, symbol.Pos, "main returns no value, so the exit status is unspecified")
	}
	m.reachOutput(status.taint)
	return int(status.bits)
}

func (m *machine) mainArguments(pos source.Pos) []argument {
	words, size := append([]string{"a.out"}, m.options.Args...), m.model.PointerSize
	vector, environment := m.allocateRaw("argv", int64(len(words)+1)*size), m.allocateRaw("the environment", size)
	for i, word := range words {
		text := m.allocateRaw("an argument", int64(len(word)+1))
		copy(text.data, word)
		m.putPointer(vector, int64(i)*size, text.address)
		if i == 0 && m.checked {
			unknown := m.newTaint(environmentTaint) | taint(pos)
			text.setTaints(0, text.size, unknown)
			environment.setTaints(0, size, unknown)
		}
	}
	return []argument{{bits: uint64(len(words))}, {bits: vector.address}, {bits: environment.address}}
}

// current returns the value that is being executed.
func (m *machine) current() *ir.Value { return m.frame.function.values[m.frame.pc] }

func (m *machine) pos() source.Pos {
	if m.frame == nil {
		return 0
	}
	return m.current().Pos
}

// maxStackShown bounds the frames in a Stop.
const maxStackShown = 32

func (m *machine) stop(outcome Outcome, message string) { m.stopAt(outcome, m.pos(), message) }

func (m *machine) stopAt(outcome Outcome, pos source.Pos, message string) {
	stop := &Stop{Pos: pos, Message: message}
	for f := m.frame; f != nil && len(stop.Stack) < maxStackShown; f = f.caller {
		stop.Stack = append(stop.Stack, Frame{Func: f.function.name, Pos: f.function.values[f.pc].Pos})
	}
	m.result.Outcome, m.result.Stop = outcome, stop
	panic(halt{})
}

func (m *machine) undefined(message string) { m.stop(Undefined, message) }

func (m *machine) unsupported(message string) { m.stop(Unsupported, message) }

// The signals that kill a native program.
const (
	signalIllegal = 4
	signalAbort   = 6
)

func (m *machine) abort(signal int, message string) {
	m.result.Status = 128 + signal
	m.stop(Aborted, message)
}

// repairable reports whether the run goes on after a fault at pos.
func (m *machine) repairable(pos source.Pos, fault Fault) bool {
	site := Site{pos, fault}
	if m.options.Repair && !m.sites[site] {
		if m.sites == nil {
			m.sites = map[Site]bool{}
		}
		m.sites[site] = true
		m.result.Sites = append(m.result.Sites, site)
	}
	return m.options.Repair
}

func (m *machine) note(choice ir.Choice, message string) { m.noteAt(choice, m.pos(), message) }

func (m *machine) noteAt(choice ir.Choice, pos source.Pos, message string) {
	if m.checked && !m.noted[choice] {
		m.noted[choice] = true
		m.result.Notes = append(m.result.Notes, Note{Choice: choice, Pos: pos, Message: message})
	}
}
