package typed

import (
	"cmp"
	"maps"
	"slices"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// unknownGap is how far apart two touches of memory with no known bounds, such as string literals, are in one object.
const unknownGap = 16

// memory is what a captured call found and did.
type memory struct {
	model     *types.Model
	objects   []*object // by address
	allocated []*object // during the call, in order
	arguments []*object
}

// object is a declared object, a block of the heap, or a stretch of other memory.
type object struct {
	start, end uint64
	symbol     *syntax.Symbol // that declares it, if any
	fresh      bool           // the call allocated it
	freed      bool
	unbounded  bool // it reaches as far as the call touched it

	bytes   map[uint64]byte // by address: what the call found in those that it used
	written map[uint64]bool
	scalars map[uint64]*types.Type // by address: the scalar type that was first used there
	// widest is the largest type that the call took a part of it for, and widestAt the address of that part.
	widest   *types.Type
	widestAt uint64
}

func newObject(start, size uint64) *object {
	return &object{
		start: start, end: start + size,
		bytes: map[uint64]byte{}, written: map[uint64]bool{}, scalars: map[uint64]*types.Type{},
	}
}

type captureEvent struct{ kind, site, address, length, word uint64 }

// read returns the memory that a capture's output describes, or nil if the call did not return.
func (c *Capture) read(output string) *memory {
	var events, declared []captureEvent
	eachReport(output, 5, func(n []uint64) {
		if event := (captureEvent{n[0], n[1], n[2], n[3], n[4]}); event.kind == objectEvent {
			declared = append(declared, event)
		} else {
			events = append(events, event)
		}
	})
	if len(events) == 0 || events[len(events)-1].kind != leaveEvent {
		return nil
	}
	m := &memory{model: c.program.model}
	slices.SortFunc(declared, func(a, b captureEvent) int { return cmp.Compare(a.length, b.length) })
	for _, event := range declared {
		symbol := c.program.nodes[event.site].Node.(*syntax.Declarator).Symbol
		m.add(event.address, uint64(m.model.Sizeof(symbol.Type))).symbol = symbol
	}
	for _, param := range c.function.Params {
		m.arguments = append(m.arguments, newObject(0, uint64(m.model.Sizeof(param.Type))))
	}
	entered := false
	var copied []bool // whether each byte that is being copied has a value
	for _, event := range events {
		switch event.kind {
		case enterEvent:
			entered = true
		case blockEvent:
			block := m.add(event.address, event.length)
			if block.fresh = entered; entered {
				m.allocated = append(m.allocated, block)
			}
		case freedEvent:
			if block := m.objectAt(event.address); block != nil {
				block.freed = true
			}
		case argumentEvent:
			m.arguments[event.site].use(event, false)
		case touchEvent:
			m.touch(event, c.touches[int(event.site)])
		case readEvent, writeEvent:
			m.objectFor(event).use(event, event.kind == writeEvent)
		case sourceEvent:
			source := m.objectFor(event)
			source.use(event, false)
			for i := range event.length {
				copied = append(copied, !source.fresh || source.written[event.address+i])
			}
		case targetEvent:
			target := m.objectFor(event)
			target.use(event, true)
			for i := range min(event.length, uint64(len(copied))) {
				target.written[event.address+i], copied = copied[0], copied[1:]
			}
		}
	}
	return m
}

// add enters a new object, which ends the life of those that it overlaps.
func (m *memory) add(start, size uint64) *object {
	o := newObject(start, max(size, 1))
	first := m.firstEndingAfter(start)
	last := first
	for last < len(m.objects) && m.objects[last].start < o.end {
		last++
	}
	m.objects = slices.Replace(m.objects, first, last, o)
	return o
}

func (m *memory) firstEndingAfter(address uint64) int {
	i, _ := slices.BinarySearchFunc(m.objects, address+1, func(o *object, end uint64) int { return cmp.Compare(o.end, end) })
	return i
}

// objectAt returns the object that an address lies in, or else just after, or nil.
func (m *memory) objectAt(address uint64) *object {
	i := m.firstEndingAfter(address)
	switch {
	case i < len(m.objects) && m.objects[i].start <= address:
		return m.objects[i]
	case i > 0 && m.objects[i-1].end == address:
		return m.objects[i-1]
	}
	return nil
}

// objectFor returns the object that an event touches. Memory with no known bounds grows as it is touched.
func (m *memory) objectFor(event captureEvent) *object {
	i := m.firstEndingAfter(event.address)
	if i < len(m.objects) && m.objects[i].start <= event.address {
		return m.objects[i]
	}
	if i > 0 && m.objects[i-1].unbounded && event.address-m.objects[i-1].end < unknownGap {
		m.objects[i-1].end = event.address + max(event.length, 1)
		return m.objects[i-1]
	}
	o := newObject(event.address, max(event.length, 1))
	o.unbounded, m.objects = true, slices.Insert(m.objects, i, o)
	return o
}

func (m *memory) touch(event captureEvent, site touch) {
	if event.length == 0 && m.objectAt(event.address) == nil {
		return
	}
	o, size := m.objectAt(event.address), m.model.Sizeof(site.t)
	if event.length > 0 {
		o = m.objectFor(event)
	}
	if o.widest == nil || size > m.model.Sizeof(o.widest) {
		o.widest, o.widestAt = site.t, event.address
	}
	if _, known := o.bytes[event.address]; !known && int64(event.length) == size && isScalar(m.model, site.t) {
		o.scalars[event.address] = site.t
	}
	o.use(event, site.stores)
}

func (o *object) use(event captureEvent, stores bool) {
	for i := range event.length {
		if _, known := o.bytes[event.address+i]; !known {
			o.bytes[event.address+i] = byte(event.word >> (8 * i))
		}
		o.written[event.address+i] = o.written[event.address+i] || stores
	}
}

// isScalar reports whether t is a pointer or a number that fits a word.
func isScalar(model *types.Model, t *types.Type) bool {
	return (t.Kind == types.Pointer || t.IsArithmetic() && !t.IsBitPrecise() && t.Kind != types.Complex) && model.Sizeof(t) <= 8
}

// value returns the scalar of a size that the call found at an address, and whether it used all of it.
func (m *memory) value(o *object, address uint64, size int64) (word uint64, known bool) {
	known = true
	for i := range size {
		b, used := o.bytes[address+uint64(i)]
		word, known = word|uint64(b)<<(8*m.model.ByteRank(i, size)), known && used
	}
	return word, known
}

// cell is a scalar of an object that the call used.
type cell struct {
	address, value uint64
	t              *types.Type
	// path leads to it from the element of the object that holds it, if that has a part of such a type there.
	path    []step
	hasPath bool
}

// step selects a member, or if that is empty an element.
type step struct {
	member string
	index  int64
}

// elementOf returns the type of which an object is an array, and the address of one such element.
func (m *memory) elementOf(o *object) (*types.Type, uint64) {
	t, at := cmp.Or(o.widest, types.Basic(types.UChar)), cmp.Or(o.widestAt, o.start)
	if o.symbol != nil {
		t, at = o.symbol.Type, o.start
	}
	if t.Kind == types.Array {
		t = t.Elem
	}
	if m.model.Sizeof(t) == 0 || t.Kind == types.Void {
		t = types.Basic(types.UChar)
	}
	return t, at
}

// cells divides what the call used of an object into scalars: those that it used there, or else the object's own.
func (m *memory) cells(o *object) (cells []cell) {
	element, origin := m.elementOf(o)
	size, next := m.model.Sizeof(element), uint64(0)
	for _, address := range slices.Sorted(maps.Keys(o.bytes)) {
		if address < next {
			continue
		}
		c := cell{address: address, t: o.scalars[address]}
		offset := (int64(address-origin)%size + size) % size
		// Bytes that were only copied are a pointer if they look like one, and are not declared as a number of its size.
		if word, known := m.value(o, address, m.model.PointerSize); c.t == nil && known && m.objectAt(word) != nil {
			if _, number := m.partAt(element, offset, nil); number == nil || m.model.Sizeof(number) < m.model.PointerSize {
				c.t = types.PointerTo(types.Basic(types.Void))
			}
		}
		if path, part := m.partAt(element, offset, c.t); part != nil {
			c.path, c.hasPath, c.t = path, true, part
		}
		c.t = cmp.Or(c.t, types.Basic(types.UChar))
		c.value, _ = m.value(o, address, m.model.Sizeof(c.t))
		cells, next = append(cells, c), address+uint64(m.model.Sizeof(c.t))
	}
	return cells
}

// partAt finds the scalar or record that starts at an offset in a t. It must be like wanted, or be a number if that is nil.
func (m *memory) partAt(t *types.Type, offset int64, wanted *types.Type) ([]step, *types.Type) {
	size := m.model.Sizeof(t)
	switch {
	case offset < 0 || offset >= size:
	case offset == 0 && wanted != nil && wanted.IsRecord() && types.CompatibleUnqualified(t, wanted):
		return nil, t
	case t.Kind == types.Array:
		stride := m.model.Sizeof(t.Elem)
		if path, part := m.partAt(t.Elem, offset%stride, wanted); part != nil {
			return slices.Insert(path, 0, step{index: offset / stride}), part
		}
	case t.IsRecord():
		for _, field := range t.Record.Fields {
			if path, part := m.partAt(field.Type, offset-field.Offset, wanted); part != nil && !field.BitField {
				if field.IsAnonymous() {
					return path, part
				}
				return slices.Insert(path, 0, step{member: field.Name}), part
			}
		}
	case offset > 0 || !isScalar(m.model, t):
	case wanted == nil && t.Kind != types.Pointer, wanted != nil && m.areAlike(t, wanted):
		return nil, t
	}
	return nil, nil
}

func (m *memory) areAlike(a, b *types.Type) bool {
	return !b.IsRecord() && m.model.Sizeof(a) == m.model.Sizeof(b) && a.IsFloating() == b.IsFloating() &&
		(a.Kind == types.Pointer) == (b.Kind == types.Pointer)
}
