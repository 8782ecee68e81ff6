// Package scratch holds the memory that passes reuse from one function to the next.
// What it hands out never shows an earlier use, unless a comment says so.
package scratch

import "slices"

// Cleared returns n zero elements, in the memory of old if that is large enough.
func Cleared[T any](old []T, n int) []T {
	if n > cap(old) {
		return make([]T, n, n+n/4)
	}
	clear(old[:n])
	return old[:n]
}

// Resized returns n elements whose content is whatever old held last.
func Resized[T any](old []T, n int) []T {
	if n > cap(old) {
		old = slices.Grow(old[:cap(old)], n-cap(old))
	}
	return old[:n]
}
