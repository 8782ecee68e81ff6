package toolchain

import (
	"context"
	"errors"
	"sync"

	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/oracle/proc"
)

// ServeBuiltin is the main function of a Config.BuiltinWorker.
func ServeBuiltin() error {
	var local *builtinCompiler // a worker serves one toolchain
	var last *sema.Unit
	return proc.Serve(func(request builtinRequest) builtinResponse {
		if local == nil {
			model, err := request.Target.model(request.Model)
			if err != nil {
				return builtinResponse{Failure: &Failure{Kind: Inconclusive, Message: err.Error()}}
			}
			local = newBuiltinCompiler(model)
		}
		if !request.Again {
			last = nil
		}
		request.analysed = func(unit *sema.Unit) { last = unit }
		return local.answer(request, last)
	})
}

func deathFailure(err error) error {
	death, ok := errors.AsType[*proc.Death](err)
	if !ok {
		return err
	}
	failure, err := failureOf(builtinName, death.Result)
	if err != nil {
		return err
	}
	if failure.Kind == Rejected {
		return death
	}
	return failure
}

type builtinWorker struct {
	proc.Worker[builtinRequest, builtinResponse]
	last *sema.Unit // stands for the program of its last request
}

// compile spares the worker a second analysis of the program that unit, if not nil, was made from.
func (w *builtinWorker) compile(ctx context.Context, request builtinRequest, unit *sema.Unit, limits proc.Limits) (builtinResponse, error) {
	request.Again, w.last = unit != nil && unit == w.last, unit
	return w.Call(ctx, request, limits)
}

// builtinWorkers holds the workers that are not in use.
type builtinWorkers struct {
	mutex sync.Mutex
	idle  []*builtinWorker
}

func (w *builtinWorkers) get(args []string) *builtinWorker {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	last := len(w.idle) - 1
	if last < 0 {
		worker := new(builtinWorker)
		worker.Args = args
		return worker
	}
	worker := w.idle[last]
	w.idle = w.idle[:last]
	return worker
}

func (w *builtinWorkers) put(worker *builtinWorker) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.idle = append(w.idle, worker)
}

func (w *builtinWorkers) close() {
	for _, worker := range w.idle {
		worker.Close()
	}
	w.idle = nil
}
