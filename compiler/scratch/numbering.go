package scratch

// A Key can be numbered.
type Key interface {
	comparable
	// Hash needs no mixing: it is enough that few keys give the same.
	Hash() uint64
}

// A Numbering gives keys dense numbers, in the order in which it first sees them.
// Unlike a map, it takes no time to empty because it once was large. It is ready after Reset.
type Numbering[K Key] struct {
	Keys   []K
	places []int32 // 1 + a number
}

// Reset forgets all keys.
func (n *Numbering[K]) Reset() { n.Keys, n.places = n.Keys[:0], Cleared(n.places, 64) }

// Of returns the number of a key, and whether the key is new.
func (n *Numbering[K]) Of(key K) (number int32, added bool) {
	if 2*len(n.Keys) >= len(n.places) {
		n.places = Cleared(n.places, 4*len(n.places))
		for i, old := range n.Keys {
			*n.place(old) = int32(i + 1)
		}
	}
	place := n.place(key)
	if added = *place == 0; added {
		n.Keys = Append(n.Keys, key)
		*place = int32(len(n.Keys))
	}
	return *place - 1, added
}

func (n *Numbering[K]) place(key K) *int32 {
	hash := key.Hash()
	for i := (hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if place := &n.places[i&uint64(len(n.places)-1)]; *place == 0 || n.Keys[*place-1] == key {
			return place
		}
	}
}
