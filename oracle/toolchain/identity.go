package toolchain

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/diffcc/diffcc/oracle/proc"
)

// Family is a line of compilers that share their code and their flags.
type Family string

// The families that diffcc knows.
const (
	Builtin Family = builtinName
	GCC     Family = "gcc"
	Clang   Family = "clang"
	TCC     Family = "tcc"
	Unknown Family = ""
)

var gccVersion = pattern(`^(\S+-)?(x?gcc|cc|g\+\+)(-[\d.]+)? \(`)

// Family tells a compiler's family from its version, and so sees through wrappers.
func (t *Toolchain) Family(ctx context.Context, c *Compiler) Family {
	switch version := t.Version(ctx, c); {
	case c.IsBuiltin():
		return Builtin
	case strings.Contains(version, "clang version"):
		return Clang
	case gccVersion().MatchString(version):
		return GCC
	case strings.HasPrefix(version, "tcc version"):
		return TCC
	}
	return Unknown
}

// Version returns the first line of what the compiler says to --version, or "" if it does not take that flag.
func (t *Toolchain) Version(ctx context.Context, c *Compiler) string {
	if c.IsBuiltin() {
		return "diffcc " + OwnVersion()
	}
	c.identified.Do(func() {
		answer := t.Ask(context.WithoutCancel(ctx), c, "--version")
		c.version = strings.ToValidUTF8(strings.TrimSpace(anyLine().FindString(answer[:min(len(answer), 300)])), "?")
	})
	return c.version
}

// Ask runs a compiler with flags and no file, and returns what it prints; "" if it fails.
func (t *Toolchain) Ask(ctx context.Context, c *Compiler, flags ...string) string {
	words := c.words
	if placed := slices.IndexFunc(words, placeholder().MatchString); placed >= 0 {
		words = words[:placed]
		if len(words) > 0 && words[len(words)-1] == "-o" {
			words = words[:len(words)-1]
		}
	}
	if len(words) == 0 || c.IsBuiltin() {
		return ""
	}
	sandbox, err := t.sandboxes.Get()
	if err != nil {
		return ""
	}
	defer t.sandboxes.Put(sandbox)
	limits := proc.Limits{CPU: 2 * time.Second, Idle: 2 * time.Second, Memory: c.Limits.Memory, Output: 1 << 20}
	result, err := sandbox.Run(ctx, slices.Concat(words, flags), limits)
	if err != nil || !result.Succeeded() {
		return ""
	}
	return string(result.Stdout) + string(result.Stderr)
}

// OwnVersion returns diffcc's version, also when it is a library of another program.
func OwnVersion() string {
	const module = "github.com/diffcc/diffcc"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, part := range append(info.Deps, &info.Main) {
			if part.Path == module && part.Version != "" {
				return part.Version
			}
		}
	}
	return "(devel)"
}
