package toolchain

import "runtime"

// Config describes a toolchain as the user gave it. The zero value tests the built-in compiler on this machine.
type Config struct {
	Compilers []string // commands of the compilers under test
	Reference string   // a command, "none", or empty for the target's gcc -O0 if that is installed
	Target    string   // empty for HostTarget
	Runner    string   // "native", "qemu", a command, or empty for whichever of the first two fits
}

// HostTarget names the target of this machine, or amd64 if it is none that diffcc knows.
func HostTarget() string {
	switch runtime.GOARCH {
	case "arm64", "riscv64", "arm":
		return runtime.GOARCH
	}
	return "amd64"
}
