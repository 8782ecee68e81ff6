package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func interpreterCommand() *cobra.Command {
	return benchmark("interpreter", "Time of the checked interpreter, as a multiple of a gcc -O0 build's", measureInterpreter)
}

func measureInterpreter(w *workshop) error {
	if err := os.CopyFS(w.dir, programs); err != nil {
		return err
	}
	fmt.Printf("%-12s %8s %8s %6s\n", "program", "gcc -O0", "run", "times")
	for _, name := range []string{"integer", "floating", "pointers", "sorting", "machine"} {
		source := "programs/" + name + ".c"
		if _, err := w.run("gcc", "-O0", source, "-o", name, "-lm"); err != nil {
			return err
		}
		native, err := w.run(w.path(name))
		if err != nil {
			return err
		}
		interpreted, err := w.run(w.diffcc, "run", source)
		if err != nil {
			return err
		}
		if !bytes.Equal(native.stdout, interpreted.stdout) {
			return fmt.Errorf("%s prints %q in the interpreter, not %q", name, interpreted.stdout, native.stdout)
		}
		fmt.Printf("%-12s %7.3fs %7.3fs %6.1f\n", name, native.cpu.Seconds(), interpreted.cpu.Seconds(), interpreted.cpu.Seconds()/native.cpu.Seconds())
	}
	return nil
}
