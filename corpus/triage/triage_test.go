package triage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle/blame"
)

func set(traits ...string) Traits {
	all := make(map[string]bool)
	for _, trait := range traits {
		all[trait] = true
	}
	return traitsOf(all)
}

// A frequent and a rare bug, each shown by programs that also hold innocent traits, make two groups.
func TestTwoBugsAreToldApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var spectrum Spectrum
	for range 1500 {
		traits := []string{"asm movl"}
		for i := range 40 {
			if random.IntN(2+i) == 0 {
				traits = append(traits, fmt.Sprint("asm op", i))
			}
		}
		unit := set(traits...)
		spectrum.Add(unit, (unit.Has("asm op3") || unit.Has("asm op30")) && random.IntN(2) == 0)
	}
	frequent := []*Fingerprint{{Traits: set("asm movl", "asm op0", "asm op3")}, {Traits: set("asm movl", "asm op3", "asm op39")}}
	rare := []*Fingerprint{{Traits: set("asm movl", "asm op0", "asm op30")}, {Traits: set("asm op1", "asm op30", "asm op39")}}
	all := slices.Concat(frequent, rare)
	for i := range all { // as a campaign meets them
		spectrum.Rank(all[:i+1])
	}
	for i, a := range all {
		for j, b := range all {
			if SameBug(Evidence{Fingerprint: *a}, Evidence{Fingerprint: *b}) != (i/2 == j/2) {
				t.Errorf("%+v and %+v: match %v", a, b, SameBug(Evidence{Fingerprint: *a}, Evidence{Fingerprint: *b}))
			}
		}
	}
}

// A compiler with many bugs fails on large units, which have all the instructions that it uses everywhere.
func TestEverydayInstructionsUniteNothing(t *testing.T) {
	var spectrum Spectrum
	for i := range 400 {
		traits := []string{"asm movabsq", "asm movq"}
		if i%4 != 1 {
			traits = append(traits, "asm cmpl")
		}
		spectrum.Add(set(traits...), i%10 == 0 || i%100 == 1)
	}
	a := &Fingerprint{Traits: set("asm cmpl", "asm movabsq", "asm movq", "sizeof")}
	b := &Fingerprint{Traits: set("asm cmpl", "asm movabsq", "asm movq", "call passing record")}
	if spectrum.Rank([]*Fingerprint{a, b}); SameBug(Evidence{Fingerprint: *a}, Evidence{Fingerprint: *b}) {
		t.Errorf("%+v and %+v match", a, b)
	}
}

func TestProvenCausesDecide(t *testing.T) {
	blamed := func(pass string, traits ...string) Evidence {
		return Evidence{Blame: blame.Blame{Pass: pass, Proven: true}, Fingerprint: Fingerprint{Traits: set(traits...), TopTrait: traits[0], Weight: fair}}
	}
	if !SameBug(blamed("licm", "loop"), blamed("licm", "goto")) || SameBug(blamed("licm", "loop"), blamed("gvn", "loop")) {
		t.Error("findings do not go by the pass that was seen to go wrong")
	}
}

func TestEqualProgramsOfCommonTraitsAreOneBug(t *testing.T) {
	common := set("library printf", "string")
	plain := Evidence{Fingerprint: Fingerprint{Traits: common, Common: common}}
	other := Evidence{Fingerprint: Fingerprint{Traits: set("library printf"), Common: common}}
	if !SameBug(plain, plain) || SameBug(plain, other) {
		t.Error("programs with no notable trait are not grouped by all their traits")
	}
}

func TestAnInstructionHeldByTheWayUnitesNothing(t *testing.T) {
	passing := Fingerprint{Traits: set("asm movsd", "call passing record", "member", "value record"), TopTrait: "asm movsd", Weight: 80}
	comparing := Fingerprint{Traits: set("asm movsd", "asm jc", "* f64", "< f64"), TopTrait: "asm jc", Weight: 8}
	if SameBug(Evidence{Fingerprint: passing}, Evidence{Fingerprint: comparing}) {
		t.Error("a wrong comparison is united with a wrong calling convention")
	}
}

func TestUnitsHaveTheTraitsOfWhatTheyReach(t *testing.T) {
	const text = `int show(int (*)(int));
int helper(int x) { return x >> 3; }
int f1(int x) { return helper(x); }
int f2(int x) { return x / 5; }
int main(void) {
  show(f1);
  show(f2);
  return 0;
}`
	const assembly = "helper.isra.0:\n\tsarl\t$3, %eax # f2\n\tret\nf1:\n.L1:\n\tjmp\thelper.isra.0\nf2:\n\tidivl\t-4(%rbp,%rax,4)\n"
	units := Read(compiler.Analyze("a.c", text, compiler.Options{}), []byte(assembly)).Units("f1 = 1\nf2 = 2\n")
	if len(units) != 2 {
		t.Fatalf("%d units", len(units))
	}
	for trait, owner := range map[string]int{">> i32 by constant": 0, "asm sarl c,r": 0, "/ i32": 1, "asm idivl m": 1} {
		if !units[owner].Traits.Has(trait) || units[1-owner].Traits.Has(trait) {
			t.Errorf("%q is not in unit %d alone: %v", trait, owner, units)
		}
	}
	if got := string(Isolate([]byte(text), units, 1)); strings.Contains(got, "show(f1)") || !strings.Contains(got, "show(f2);\n  return 0;") {
		t.Errorf("isolated:\n%s", got)
	}
}

// Recognising a known bug without shrinking relies on the shape of generated programs.
func TestGeneratedProgramsSplitIntoUnits(t *testing.T) {
	for seed := range uint64(10) {
		features := []gen.Features{gen.AllFeatures, gen.Base}[seed%2]
		program, err := gen.Generate(gen.FromSeed(seed), gen.Options{Size: 200, Features: features})
		if err != nil {
			t.Fatal(err)
		}
		units := Read(program.Unit, nil).Units(program.Output)
		if len(units) == 0 {
			t.Fatalf("seed %d has no units", seed)
		}
		if err := compiler.Analyze("a.c", string(Isolate([]byte(program.Text), units, 0)), compiler.Options{}).Err(); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestOnePassUnitesProgramsByTheirKindsOfOperation(t *testing.T) {
	in := func(pass string, traits ...string) Evidence {
		return Evidence{Blame: blame.Blame{Pass: pass}, Fingerprint: Fingerprint{Traits: set(traits...)}}
	}
	halfCompared := in("evrp", "from i32 to f16", "value f16", ">= f32", "asm cvtsi2ss")
	wideClassified := in("evrp", "from u128 to f32", "value f32", "asm helper __floatuntisf")
	average := in("vect", "+ u64", ">> u64", "< i32", "loop", "asm pavgw")
	saturation := in("vect", "+ i14", "^ i14", "conditional", "< i32", "loop", "asm paddsw", "asm pxor", "asm pand", "assign i14")
	if !SameBug(halfCompared, wideClassified) {
		t.Error("two conversions to floating types that one pass gets wrong are kept apart")
	}
	passed, shifted := in("slp", "conditional", "< u129"), in("slp", ">> u129", "* u129", "+ u129")
	passed.Blame.HiddenBy, shifted.Blame.HiddenBy = []string{"-fno-tree-sra"}, []string{"-fno-tree-ch", "-fno-tree-sra", "-fno-tree-ter"}
	if !SameBug(passed, shifted) {
		t.Error("a program that more flags hide is kept apart")
	}
	selection := in("phiopt", "if", "< i256", "asm pavgw")
	selection.TopTrait, selection.Weight, average.TopTrait, average.Weight = "asm pavgw", 60, "asm pavgw", 60
	if SameBug(selection, average) {
		t.Error("one instruction unites unlike programs that go wrong in different passes")
	}
	if SameBug(average, saturation) {
		t.Error("a wrong average is united with a wrong saturation")
	}
}

func TestBitPreciseWidthsOfOneClassHaveTheSameTraits(t *testing.T) {
	traitsAt := func(width string) Traits {
		text := "int show(int (*)(void));\nunsigned _BitInt(" + width + ") a;\nint f1(void) { return a > 1.0; }\nint main(void) {\n  show(f1);\n  return 0;\n}"
		return Read(compiler.Analyze("a.c", text, compiler.Options{}), nil).Units("f1 = 1\n")[0].Traits
	}
	if a, b, c := traitsAt("130"), traitsAt("319"), traitsAt("65"); !slices.Equal(a, b) || slices.Equal(a, c) {
		t.Errorf("130 bits: %v\n319 bits: %v\n65 bits: %v", a, b, c)
	}
}
