//go:build !linux && !darwin

package proc

// This does not compile, and its file's name makes it the first error that the go command prints.
const _ int = "diffcc needs Linux or macOS; on Windows, use WSL"
