package compiler_test

import (
	"testing"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/compiler/sema"
	"github.com/diffcc/diffcc/gen"
)

// BenchmarkGenerated compiles generated programs as a campaign does. An operation is one program.
func BenchmarkGenerated(b *testing.B) {
	var units []*sema.Unit
	for seed := range uint64(20) {
		program, err := gen.Generate(gen.FromSeed(seed), gen.Options{Features: gen.AllFeatures})
		if err != nil {
			b.Fatal(err)
		}
		units = append(units, program.Unit)
	}
	for _, level := range []string{"-O0", "-O2"} {
		b.Run(level, func(b *testing.B) {
			config := configure(b, level+" -fverify")
			config.Memory = new(compiler.Memory)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := compiler.Object(units[i%len(units)], config); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
