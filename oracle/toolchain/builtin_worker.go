package toolchain

import (
	"errors"
	"sync"

	"github.com/diffcc/diffcc/oracle/proc"
)

// ServeBuiltin is the main function of a Config.BuiltinWorker.
func ServeBuiltin() error {
	var local *builtinCompiler // a worker serves one toolchain
	return proc.Serve(func(request builtinRequest) builtinResponse {
		if local == nil {
			model, err := request.Target.model(request.Model)
			if err != nil {
				return builtinResponse{Failure: &Failure{Kind: Inconclusive, Message: err.Error()}}
			}
			local = newBuiltinCompiler(model)
		}
		return local.answer(request, nil)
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

type builtinWorker = proc.Worker[builtinRequest, builtinResponse]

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
		return &builtinWorker{Args: args}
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
