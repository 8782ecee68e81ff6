package compiler_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/diffcc/diffcc/compiler"
)

// BenchmarkAnalyze times the front end on the C files that $DIFFCC_BENCH_FILES matches.
func BenchmarkAnalyze(b *testing.B) {
	paths, err := filepath.Glob(os.Getenv("DIFFCC_BENCH_FILES"))
	if err != nil || len(paths) == 0 {
		b.Skip("needs DIFFCC_BENCH_FILES, a pattern of C files")
	}
	texts, size := make([]string, len(paths)), 0
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		texts[i], size = string(text), size+len(text)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for i, text := range texts {
			if err := compiler.Analyze(paths[i], text, compiler.Options{IncludeDirs: []string{"/usr/include/csmith"}}).Err(); err != nil {
				b.Fatal(err)
			}
		}
	}
}
