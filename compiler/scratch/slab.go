package scratch

import "unsafe"

// A Slab hands out zeroed pieces of a few large chunks, and takes them all back
// at once. Its zero value is ready.
type Slab[T any] struct {
	chunk  []T // in use; its length is what has been handed out
	chunks [][]T
	used   int // chunks, with the one in use
}

// Chunks double in size, so that a slab that is little used stays small.
const firstChunkBytes, mostDoublings = 1 << 10, 8

// New returns one zero element.
func (s *Slab[T]) New() *T {
	if len(s.chunk) == cap(s.chunk) {
		s.advance(1)
	}
	s.chunk = s.chunk[:len(s.chunk)+1]
	return &s.chunk[len(s.chunk)-1]
}

// Take returns n zero elements. Appending to them moves them out of the slab.
func (s *Slab[T]) Take(n int) []T {
	if len(s.chunk)+n > cap(s.chunk) {
		s.advance(n)
	}
	start := len(s.chunk)
	s.chunk = s.chunk[:start+n]
	return s.chunk[start : start+n : start+n]
}

// Grow returns list with room for n more elements, in the slab if it has to move.
func (s *Slab[T]) Grow(list []T, n int) []T {
	if len(list)+n <= cap(list) {
		return list
	}
	return append(s.Take(max(2*len(list), len(list)+n))[:0], list...)
}

// advance goes on to a chunk that has room for n elements.
func (s *Slab[T]) advance(n int) {
	if s.used > 0 {
		s.chunks[s.used-1] = s.chunk
	}
	if s.used == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	if cap(s.chunks[s.used]) < n {
		var element T
		s.chunks[s.used] = make([]T, 0, max(n, firstChunkBytes<<min(s.used, mostDoublings)/int(unsafe.Sizeof(element))))
	}
	s.chunk = s.chunks[s.used]
	s.used++
}

// Reset takes back all that the slab has handed out.
func (s *Slab[T]) Reset() {
	if s.used > 0 {
		s.chunks[s.used-1] = s.chunk
	}
	for i, chunk := range s.chunks[:s.used] {
		clear(chunk)
		s.chunks[i] = chunk[:0]
	}
	s.chunk, s.used = nil, 0
}
