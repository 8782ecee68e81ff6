// Package scratch holds the memory that passes reuse from one function to the next.
// What it hands out never shows an earlier use, unless a comment says so.
package scratch

// Cleared returns n zero elements, in the memory of old if that is large enough.
func Cleared[T any](old []T, n int) []T {
	if n > cap(old) {
		return make([]T, n, max(n+n/4, 2*cap(old)))
	}
	clear(old[:n])
	return old[:n]
}

// Resized returns n elements whose content is whatever old held last.
func Resized[T any](old []T, n int) []T {
	if n > cap(old) {
		return moved(old, n)[:n]
	}
	return old[:n]
}

// Reserved returns an empty list with room for n elements.
func Reserved[T any](old []T, n int) []T {
	if n > cap(old) {
		return make([]T, 0, max(n+n/4, 2*cap(old)))
	}
	return old[:0]
}

// Append is for lists that may grow long. The built-in append grows those
// by a quarter at a time, and so touches five times their memory in all.
func Append[T any](list []T, element T) []T {
	if len(list) == cap(list) {
		list = moved(list, len(list)+1)
	}
	return append(list, element)
}

// moved returns a copy of old, up to its capacity, with room for at least n elements.
func moved[T any](old []T, n int) []T {
	larger := make([]T, max(n+n/4, 2*cap(old), 8))
	copy(larger, old[:cap(old)])
	return larger[:len(old)]
}
