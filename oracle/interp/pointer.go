package interp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffcc/diffcc/compiler/ir"
	"github.com/diffcc/diffcc/compiler/source"
	"github.com/diffcc/diffcc/compiler/types"
)

// index moves a pointer by count elements, which must keep it in its array or just past it.
func (m *machine) index(pointer uint64, count, size int64) uint64 {
	r := m.regionOf(pointer)
	if offset := offsetOf(pointer) + count*size; r != nil && r.low <= offset && offset <= r.high && count == int64(int32(count)) {
		return pointer + uint64(count*size)
	}
	r = m.liveRegion(pointer, "arithmetic on the value")
	m.undefined(fmt.Sprintf("pointer arithmetic by %d elements of %d bytes from offset %d leaves %s", count, size, offsetOf(pointer)-r.low, r.describe()))
	return 0
}

// narrowTo confines a pointer to size bytes, or to the rest of its object.
func (m *machine) narrowTo(pointer uint64, size int64, member bool) uint64 {
	r, offset := m.liveRegion(pointer, "use"), offsetOf(pointer)
	high := r.object.size
	if size >= 0 {
		high = min(high, offset+size) // a struct on the heap may lack its end
	}
	if offset > high {
		m.undefined("a member lies outside " + r.describe())
	}
	return m.view(r.object, offset, extent{offset, high, r.based}, member)
}

// retype converts a pointer to point to a t, and gives it the bounds that suit that type.
func (m *machine) retype(in *instruction, pointer uint64, t *types.Type) uint64 {
	r, offset := m.regionOf(pointer), offsetOf(pointer)
	if r == nil || r.object.function != nil {
		return pointer
	}
	o, align := r.object, m.model.Alignof(t)
	misaligned := offset%min(align, o.align) != 0
	if misaligned && m.current().Int == 0 {
		m.undefined(fmt.Sprintf("a pointer to offset %d of %s is misaligned for %v", offset, o.name, t))
	}
	if misaligned || align > o.align && !o.exposed {
		m.setTaint(in.d, m.newTaint(looseTaint))
	}
	if t.IsCharacter() || !t.IsScalar() {
		return m.widen(r, offset)
	}
	// A pointer to a struct, converted, points to its first member and no further.
	if o.t != nil && o.t.Innermost().IsRecord() && r.high-r.low == o.size {
		start := m.elementStart(o, offset)
		if low, high, found := m.locate(o.t, offset-start, t); found && o.t.Innermost().Kind != types.Union {
			return m.view(o, offset, extent{start + low, min(start+high, o.size), r.based}, false)
		}
	}
	return pointer
}

// accessLoosely judges an access through a pointer, made at origin, whose alignment is in doubt.
func (m *machine) accessLoosely(pointer uint64, size int64, origin source.Pos) {
	if o := m.resolve(pointer); offsetOf(pointer)%min(size&-size, o.align) != 0 {
		m.undefined(fmt.Sprintf("misaligned access of %d bytes at offset %d of %s", size, offsetOf(pointer), o.name))
	}
	m.noteAt(ir.ChoiceAddress, origin, "this pointer need not be aligned for its type, and is dereferenced")
}

// elementStart returns where the o.t that holds an offset starts. Only an array of variable length has several.
func (m *machine) elementStart(o *object, offset int64) int64 {
	if size := m.model.Sizeof(o.t); size > 0 && offset >= size && (!o.t.IsRecord() || !o.t.Record.Flexible) {
		return offset - offset%size
	}
	return 0
}

// An expectation is the type at one dereference, and the last place where it was found.
type expectation struct {
	t       *types.Type
	size    int64
	within  *types.Type
	offset  uint32 // in an element of within
	anyHeap bool   // allocated memory needs no check
}

// holds reports whether a dereference at an offset of o is like one that was right before.
func (e *expectation) holds(o *object, offset int64) bool {
	if o.kind == heapObject {
		return e.anyHeap || o.claims != nil && o.claims.recent.holds(e, uint32(offset))
	}
	return o.t != nil && o.t == e.within && uint32(offset)%uint32(o.stride) == e.offset
}

// expect checks the dereference of a pointer to a struct, a union, a pointer or an array.
func (m *machine) expect(pointer uint64, e *expectation) {
	r, offset, t := m.liveRegion(pointer, "dereference"), offsetOf(pointer), e.t
	o := r.object
	if o.kind > heapObject {
		m.unsupported("the contents of " + o.name + " belong to the C library")
	}
	if offset+e.size > r.high && (o.t != nil || !t.IsRecord() || offset >= r.high) {
		m.undefined(fmt.Sprintf("there is no %v at offset %d of %s", t, offset-r.low, r.describe()))
	}
	if o.kind == heapObject {
		m.claim(o, offset, e)
	}
	if o.t == nil {
		return
	}
	if _, _, found := m.locate(o.t, offset-m.elementStart(o, offset), t); !found && t.Kind != types.Array {
		m.undefined(fmt.Sprintf("access to %s as %v, where its type is %v", o.name, t.Unqualified(), o.t))
	}
	e.within, e.offset = o.t, uint32(offset%o.stride)
}

// pointersEqual compares two pointers of a checked module.
func (m *machine) pointersEqual(x, y uint64) bool {
	a, b := m.regionOf(x), m.regionOf(y)
	if a == nil || b == nil {
		if a == nil && m.dangling(x) || b == nil && m.dangling(y) {
			m.undefined("comparison of a pointer to an object whose lifetime has ended")
		}
		return x == y
	}
	if a.object == b.object {
		return offsetOf(x) == offsetOf(y)
	}
	if a.object.literal && b.object.literal {
		m.note(ir.ChoiceAddress, "two literals may or may not share their storage")
	}
	if mayAdjoin(a.object, x, y) || mayAdjoin(b.object, y, x) {
		m.note(ir.ChoiceAddress, "the end of one object may or may not be the start of another")
	}
	return false
}

func mayAdjoin(o *object, end, start uint64) bool {
	return o.function == nil && offsetOf(end) == o.size && offsetOf(start) == 0
}

// pointerDistance subtracts or orders two pointers of a checked module.
func (m *machine) pointerDistance(x, y uint64, subtracting bool) int64 {
	action := "comparison"
	if subtracting {
		action = "subtraction"
	}
	a, b := m.liveRegion(x, action), m.liveRegion(y, action)
	if a.object != b.object {
		m.undefined(fmt.Sprintf("%s of pointers into two objects, %s and %s", action, a.object.name, b.object.name))
	}
	if subtracting && (a.high <= b.low || b.high <= a.low) && a != b && a.high > a.low && b.high > b.low {
		m.undefined("subtraction of pointers into two arrays of " + a.object.name)
	}
	if subtracting && a.based != b.based && a.object.restricted { // y + (x - y) is based on x
		a.object.restrictions.blurred = true
	}
	return offsetOf(x) - offsetOf(y)
}

// narrowPointers fits pointers into 32 bits, for the targets that have no more.
type narrowPointers struct {
	handles  map[uint64]uint32 // what memory holds in place of a pointer
	pointers []uint64          // by handle, less firstHandle
	placed   []placement       // the objects whose address became an integer, by that integer
	starts   map[uint64]uint64
}

type placement struct{ start, size, pointer uint64 }

const (
	firstHandle    = 0x1000_0000
	firstPlacement = 0x4000_0000
)

// pointerImage returns the bytes that stand for a pointer in memory.
func (m *machine) pointerImage(pointer uint64) uint64 {
	if m.model.PointerSize == 8 || pointer < firstHandle {
		return pointer
	}
	n := &m.narrow
	handle, known := n.handles[pointer]
	if !known {
		if n.handles == nil {
			n.handles = map[uint64]uint32{}
		}
		m.charge(32)
		handle = uint32(firstHandle + len(n.pointers))
		n.handles[pointer], n.pointers = handle, append(n.pointers, pointer)
	}
	return uint64(handle)
}

func (m *machine) pointerFromImage(image uint64) uint64 {
	if m.model.PointerSize == 4 && image-firstHandle < uint64(len(m.narrow.pointers)) {
		return m.narrow.pointers[image-firstHandle]
	}
	return image
}

// pointerToInteger returns a pointer's address, and the object that it lies in, if any.
func (m *machine) pointerToInteger(pointer uint64) (uint64, *object) {
	r := m.regionOf(pointer)
	if r == nil {
		if m.checked && m.dangling(pointer) {
			m.undefined("conversion of a pointer to an object whose lifetime has ended")
		}
		return pointer, nil
	}
	o := r.object
	o.exposed = true
	if m.model.PointerSize == 8 {
		return o.address + uint64(offsetOf(pointer)), o
	}
	n := &m.narrow
	start, known := n.starts[o.address]
	if !known {
		if start = firstPlacement; len(n.placed) > 0 {
			last, align := n.placed[len(n.placed)-1], uint64(max(o.align, 64))
			start = (last.start + last.size + align) &^ (align - 1)
		} else {
			n.starts = map[uint64]uint64{}
		}
		if m.charge(48); start+uint64(o.size) >= 1<<32 {
			m.stop(Exhausted, "out of memory: no addresses are left")
		}
		n.starts[o.address], n.placed = start, append(n.placed, placement{start, uint64(o.size), o.address})
	}
	return start + uint64(offsetOf(pointer)), o
}

func (m *machine) integerToPointer(address uint64) uint64 {
	if m.model.PointerSize == 8 {
		return address
	}
	address = uint64(uint32(address))
	placed := m.narrow.placed
	after, _ := slices.BinarySearchFunc(placed, address+1, func(p placement, address uint64) int { return cmp.Compare(p.start, address) })
	if after > 0 && address-placed[after-1].start <= placed[after-1].size {
		return placed[after-1].pointer + address - placed[after-1].start
	}
	return address
}
