package proc

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
)

// Worker is a long-lived process that answers requests, one at a time, with Serve. It is for Go code that may
// overflow its stack or never return, which no goroutine survives. It starts on the first call, and again on
// the call after its death.
type Worker[Request, Response any] struct {
	Args []string

	sandbox  *Sandbox
	command  *exec.Cmd
	stderr   *capture
	input    io.Closer
	requests *gob.Encoder
	answers  *gob.Decoder
}

// Death is the error of a call that the worker did not survive.
type Death struct{ Result }

func (d *Death) Error() string {
	if d.Excess != "" {
		return "worker process: " + string(d.Excess)
	}
	return "worker process died: " + string(d.Stderr[:min(len(d.Stderr), 2000)])
}

// Call sends one request and waits for its answer, under limits.CPU and limits.Memory.
func (w *Worker[Request, Response]) Call(ctx context.Context, request Request, limits Limits) (Response, error) {
	var response Response
	if err := w.start(); err != nil {
		return response, err
	}
	var broken error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		if broken = w.requests.Encode(request); broken == nil {
			broken = w.answers.Decode(&response)
		}
	}()
	excess, err := w.sandbox.watch(ctx, limits, answered, nil, true)
	if err != nil || excess != "" {
		w.sandbox.kill(false)
	}
	<-answered
	if err == nil && excess == "" && broken == nil {
		return response, nil
	}
	death := &Death{w.stop()}
	if excess != "" {
		death.Result = Result{Excess: excess}
	}
	if err == nil {
		err = death
	}
	return *new(Response), err
}

// Running reports whether the next call finds the process of the last one.
func (w *Worker[Request, Response]) Running() bool { return w.command != nil }

func (w *Worker[Request, Response]) start() (err error) {
	if w.Running() {
		return nil
	}
	if w.sandbox == nil {
		if w.sandbox, err = newSandbox(); err != nil {
			return err
		}
	}
	command := w.sandbox.command(w.Args)
	// The worker stands in for this process: it finds the same files, and its own sandboxes lie within its own.
	command.Dir, command.Env = "", append(os.Environ(), "TMPDIR="+w.sandbox.temporaryDir())
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if w.stderr, err = newCapture(0, keptStderr, nil); err != nil {
		return err
	}
	command.Stderr = w.stderr.writer
	if err := command.Start(); err != nil {
		w.stderr.finish()
		return err
	}
	w.command, w.input, w.requests, w.answers = command, input, gob.NewEncoder(input), gob.NewDecoder(output)
	return nil
}

// stop lets the process end, as it does when its input does.
func (w *Worker[Request, Response]) stop() Result {
	_ = w.input.Close()
	_ = w.command.Wait() // ProcessState says how it ended
	result := Result{Stderr: w.stderr.finish()}
	result.noteEnd(w.command.ProcessState)
	w.command = nil
	return result
}

// Close ends the process.
func (w *Worker[Request, Response]) Close() {
	if w.Running() {
		w.stop()
	}
	if w.sandbox != nil {
		w.sandbox.close()
		w.sandbox = nil
	}
}

// Serve is the other end of a Worker: it answers requests on standard input until that ends.
func Serve[Request, Response any](answer func(Request) Response) error {
	requests, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := answers.Encode(answer(request)); err != nil {
			return err
		}
	}
}
