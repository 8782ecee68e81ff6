package compiler

import (
	"sync"

	"github.com/diffcc/diffcc/compiler/backend"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/opt"
)

// Memory carries the IR's memory and the passes' tables from one call of Object
// or Assembly to the next, which pays when they are many and small. Its zero
// value is ready, and goroutines may share it.
type Memory struct {
	mutex sync.Mutex
	idle  []*workspace
}

// A workspace serves one compilation at a time.
type workspace struct {
	arena     ir.Arena       // of lowering
	contexts  []*opt.Context // by worker
	verifiers []ir.Verifier  // by worker
	machine   backend.Memory
	served    int // values in all modules so far
}

// hire makes room for a number of workers.
func (w *workspace) hire(workers int) {
	for len(w.contexts) < workers {
		w.contexts, w.verifiers = append(w.contexts, new(opt.Context)), append(w.verifiers, ir.Verifier{})
	}
}

// mostServed ends the life of a workspace. Its tables never shrink, and their
// unused ends keep parts of earlier modules alive.
const mostServed = 2 << 20

// take returns a workspace, which is new if m is nil.
func (m *Memory) take() *workspace {
	if m == nil {
		return new(workspace)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	last := len(m.idle) - 1
	if last < 0 {
		return new(workspace)
	}
	w := m.idle[last]
	m.idle[last], m.idle = nil, m.idle[:last]
	return w
}

// keep takes back a workspace, and with it the module that was compiled there.
func (m *Memory) keep(w *workspace, module *ir.Module) {
	if m == nil {
		return
	}
	for _, f := range module.Funcs() {
		w.served += f.NumValues()
	}
	if w.served > mostServed {
		return
	}
	w.arena.Reset()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.idle = append(m.idle, w)
}
