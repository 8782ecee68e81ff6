package oracle

import (
	"runtime"
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/mach"
	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/compiler/types"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

const marker = 12345

const victim = `int putchar(int);
int bystander(int x) { return x + 1; }
int victim(int x) { return x ^ 12345; }
int (*volatile calls[])(int) = {bystander, victim};
int main(void) {
  putchar('x');
  putchar('=');
  putchar(calls[1](calls[0](12344)) + '0');
  return 0;
}
`

// spoil makes one pass change the victim's constant.
func spoil(faulty string) func(*compiler.Config) {
	return func(config *compiler.Config) {
		config.Amend = func(pass string, f *ir.Func) {
			for _, block := range f.Blocks {
				for _, value := range block.Values {
					if pass == faulty && value.Op == ir.Const && value.Int == marker {
						value.Int++
					}
				}
			}
		}
		config.AmendMachine = func(pass string, f *mach.Func) {
			for _, block := range f.Blocks {
				for i := range block.Insts {
					if pass == faulty && block.Insts[i].Imm == marker {
						block.Insts[i].Imm++
					}
				}
			}
		}
	}
}

func TestAFaultyPassIsBlamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	program := Program{Name: "victim.c", Text: []byte(victim)}
	perFunction := make(map[string]bool)
	config := new(compiler.Config)
	config.Level, config.Skip = 2, func(pass, function string) bool {
		perFunction[pass] = function != ""
		return false
	}
	if _, err := compiler.Object(program.Analyze(types.AMD64()), config); err != nil {
		t.Fatal(err)
	}
	for _, faulty := range compiler.Passes() {
		want := Blame{Pass: faulty.Name, Proven: true, Value: "x"}
		switch faulty.Name {
		case "coalesce", "eliminate-phis", "spill", "colour", "regalloc":
			want = Blame{Pass: "regalloc", Function: "victim"} // the checker sees the allocator's steps as one
		case "select", "frame":
			want = Blame{Pass: selection, Value: "x"}
		case "encode":
			continue // its result is bytes, which spoil cannot reach
		}
		if perFunction[faulty.Name] {
			want.Function = "victim"
		}
		t.Run(faulty.Name, func(t *testing.T) {
			if want.Pass == selection {
				testenv.Need(t, "gcc")
			}
			judge, err := New(toolchain.Config{Compilers: []string{"builtin -O2"}, Reference: toolchain.NoReference, Tamper: spoil(faulty.Name)})
			if err != nil {
				t.Fatal(err)
			}
			defer judge.Toolchain.Close()
			verdict, err := judge.Judge(t.Context(), program)
			if err != nil || len(verdict.Symptoms) != 1 {
				t.Fatalf("error %v, verdict %+v", err, verdict)
			}
			if got, err := judge.Blame(t.Context(), verdict.Symptoms[0], program); err != nil || got != want {
				t.Errorf("error %v, blame %q, want %q", err, got, want)
			}
		})
	}
}
