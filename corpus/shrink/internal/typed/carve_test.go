package typed

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/gen"
)

var carvedSeeds = flag.Uint64("carved-seeds", 3, "how many generated programs to divert and carve")

// outputByGCC builds and runs a program of several files, in a folder where a file named input holds a text.
func outputByGCC(t *testing.T, input string, sources ...string) string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{"input": input}
	for i, source := range sources {
		files[fmt.Sprint(i, ".c")] = source
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", "gcc -w *.c -lm && ./a.out")
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, output)
	}
	return string(output)
}

// carved returns the exact carving of a call, or nothing if that does not return.
func carved(t *testing.T, p *Program, function Function, call int64) string {
	t.Helper()
	capture := p.Capture(function, call)
	carving := capture.Carve(outputByGCC(t, "", capture.Source, capture.Runtime))
	if carving == nil {
		return ""
	}
	return carving.Apply([]int{int(AsCaptured)}).Source
}

func TestACarvedCallDoesWhatItDid(t *testing.T) {
	testenv.Need(t, "gcc")
	p := observed(t, `#include <stdlib.h>
		struct node { struct node *next; int weight; };
		int total;
		int sum(struct node *n, int scale) { int s = 0; for (; n; n = n->next) s += n->weight *= scale; total += s; return s; }
		int main(void) {
			struct node *list = 0;
			for (int i = 1; i <= 3; i++) {
				struct node *n = malloc(sizeof *n);
				n->next = list, n->weight = i;
				sum(list = n, 10);
			}
		}`)
	// The second call finds the weights 2 and 10, and a total of 10.
	functions := p.Diversion(EveryFunction, "input").Functions
	sum := functions[slices.IndexFunc(functions, func(f Function) bool { return f.Name == "sum" })]
	printed := strings.Fields(outputOf(t, carved(t, p, sum, 2)))
	if slices.Sort(printed); !slices.Equal(printed, []string{"100", "120", "130", "20"}) {
		t.Errorf("it prints %v", printed)
	}
}

func TestGeneratedProgramsCanBeDivertedAndCarved(t *testing.T) {
	testenv.Need(t, "gcc")
	for seed := range *carvedSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { divertAndCarve(t, seed) })
	}
}

func divertAndCarve(t *testing.T, seed uint64) {
	generated, err := gen.Generate(gen.FromSeed(seed), gen.Options{Size: 100, Features: gen.AllFeatures})
	if err != nil {
		t.Fatal(err)
	}
	p := observed(t, generated.Text)
	diversion := p.Diversion(EveryFunction, "input")
	all := diversion.Input(0, len(diversion.Functions), 0)
	if got := outputByGCC(t, all, diversion.Tested, diversion.Running, diversion.Runtime); got != generated.Output {
		t.Errorf("the diversion prints\n%s", got)
	}
	function := diversion.Functions[len(diversion.Functions)/2]
	if source := carved(t, p, function, max(function.Calls/2, 1)); source != "" {
		if err := compiler.Analyze("test.c", source, compiler.Options{}).Err(); err != nil {
			t.Error(err)
		}
	}
}
