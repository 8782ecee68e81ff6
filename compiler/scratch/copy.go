package scratch

// Add returns the address of a copy of value in the slab.
func (s *Slab[T]) Add(value T) *T {
	element := s.New()
	*element = value
	return element
}

// Copy returns a copy of list in the slab, or nil for an empty one.
func (s *Slab[T]) Copy(list []T) []T {
	if len(list) == 0 {
		return nil
	}
	copied := s.Take(len(list))
	copy(copied, list)
	return copied
}
