package diffcc

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"

	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/proc"
)

type workerRequest struct {
	Recipe   *recipe // only in the first request to a process
	Seed     uint64
	OnlyMake bool
}

// ServeWorker is the main function of a Campaign.Worker.
func ServeWorker() error {
	// Each job has one core: a collector that looked for more would only take them from the others. Little stays
	// alive from one program to the next, so collecting seldom costs little memory.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(500)
	debug.SetMemoryLimit(512 << 20)
	var local *screener
	err := proc.Serve(func(request workerRequest) screening {
		if request.Recipe != nil {
			request.Recipe.Toolchain.BuiltinWorker = nil // this process is the one that may die
			judge, err := oracle.New(request.Recipe.Toolchain)
			if err != nil {
				return screening{Error: err.Error()}
			}
			local = newScreener(*request.Recipe, judge)
		}
		result, err := local.screen(context.Background(), request.Seed, request.OnlyMake)
		if err != nil {
			result.Error = err.Error()
		}
		return result
	})
	if local != nil {
		err = errors.Join(err, local.judge.Close())
	}
	return err
}
