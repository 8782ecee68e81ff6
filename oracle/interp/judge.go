package interp

import (
	"context"
	"sync"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/lower"
	"github.com/diffcc/diffcc/compiler/sema"
)

// Judge lowers a unit without errors to a checked module, and runs that.
func Judge(ctx context.Context, unit *sema.Unit, options Options) *Result {
	w := options.Reuse.take()
	module := lower.File(unit.File, unit.Model, lower.Options{Checked: true, Probe: options.Probe, Arena: &w.arena})
	result := newMachine(ctx, module, options, library, &w.decoder).run()
	options.Reuse.keep(w)
	return result
}

// Workspaces carries memory from one Judge to the next, which pays when programs
// are many and small. The zero value is ready, and goroutines may share it.
type Workspaces struct{ pool sync.Pool }

type workspace struct {
	arena   ir.Arena
	decoder decoder
}

func (ws *Workspaces) take() *workspace {
	if ws != nil {
		if w, ok := ws.pool.Get().(*workspace); ok {
			return w
		}
	}
	return new(workspace)
}

func (ws *Workspaces) keep(w *workspace) {
	if ws != nil {
		w.arena.Reset()
		w.decoder.reset()
		ws.pool.Put(w)
	}
}
