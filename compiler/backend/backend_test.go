package backend_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/diffcc/diffcc/compiler/amd64"
	"github.com/diffcc/diffcc/compiler/backend"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/mach"
	"github.com/diffcc/diffcc/compiler/pass"
	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/interp"
)

var seeds = flag.Uint64("seeds", 6, "random programs for each test")

const gcc = "x86_64-linux-gnu-gcc"

func command(t *testing.T, words ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%.1000s", words, err, output)
	}
	return string(output)
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// build returns the path of the module's object, or of its assembly.
func build(t *testing.T, m *ir.Module, options backend.Options, assembly bool) string {
	t.Helper()
	if assembly {
		text, err := backend.Assembly(m, amd64.New, options)
		if err != nil {
			t.Fatal(err)
		}
		return writeFile(t, "a.s", text)
	}
	object, err := backend.Compile(m, amd64.New, options)
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "a.o", object.Bytes())
}

func linkAndRun(t *testing.T, inputs ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	command(t, append([]string{gcc, "-o", program}, inputs...)...)
	return command(t, program)
}

func TestRandomIRRunsAsInterpreted(t *testing.T) {
	testenv.Need(t, gcc)
	memory := &backend.Memory{}
	for seed := range *seeds {
		m := randomModule(types.AMD64(), seed, 40)
		if err := m.Verify(); err != nil {
			t.Fatal(err)
		}
		want := interp.Run(t.Context(), m, interp.Options{})
		if want.Outcome != interp.Exited {
			t.Fatalf("seed %d: %v", seed, want.Stop)
		}
		for variant := range uint64(4) {
			t.Run(fmt.Sprint(seed, "/", variant), func(t *testing.T) {
				options := backend.Options{
					Runner: &pass.Runner{Level: int(variant & 1), Verify: true}, Memory: memory,
					ReducedRegisters: variant&2 != 0, Addressing: mach.Addressing(seed % 3),
				}
				inputs := []string{build(t, m, options, seed%4 == variant)}
				if options.Addressing == mach.Absolute {
					inputs = append(inputs, "-no-pie")
				}
				if diff := cmp.Diff(string(want.Stdout), linkAndRun(t, inputs...)); diff != "" {
					t.Errorf("-interpreted +native:\n%.600s", diff)
				}
			})
		}
	}
}
