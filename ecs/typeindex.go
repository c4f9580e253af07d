package ecs

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

const typeIndexBits = 10

// typeIndex maps a component's type to its ID in about a nanosecond, a tenth
// of what a map takes, so that Get and Each need no handle made in advance.
// Each has two entries: under [typeKey] and under [pointerKey]. The spare
// places at the end let a probe run on without wrapping.
type typeIndex [1<<typeIndexBits + 2*store.MaxComponents]typeEntry

type typeEntry struct {
	key  uintptr
	size uint32
	id   ComponentID
}

// iface is the layout of every interface value.
type iface struct{ descriptor, data unsafe.Pointer }

// typeKey returns the address of a type's descriptor, which is unique to it.
func typeKey(t reflect.Type) uintptr { return uintptr((*iface)(unsafe.Pointer(&t)).data) }

// pointerKey is a key for T, given a *T. Generic code has that at hand for less than
// a reflect.Type, and so stays small enough to inline. It is odd, unlike any typeKey.
func pointerKey(pointer any) uintptr {
	return uintptr((*iface)(unsafe.Pointer(&pointer)).descriptor) + 1
}

// boxed returns the memory of a pointer-free value held in an interface.
func boxed(value *any, size int) []byte {
	return unsafe.Slice((*byte)((*iface)(unsafe.Pointer(value)).data), size)
}

func home(key uintptr) uint64 {
	const fibonacci = 0x9E3779B97F4A7C15
	return uint64(key) * fibonacci >> (64 - typeIndexBits)
}

// atHome returns a key's entry, unless it is absent or, seldom, displaced.
func (index *typeIndex) atHome(key uintptr) (*typeEntry, bool) {
	entry := &index[home(key)]
	return entry, entry.key == key
}

// probe returns a key's entry, or the empty one where it belongs.
func (index *typeIndex) probe(key uintptr) *typeEntry {
	for at := home(key); ; at++ {
		if entry := &index[at]; entry.key == key || entry.key == 0 {
			return entry
		}
	}
}

func (index *typeIndex) find(t reflect.Type) (ComponentID, bool) {
	entry := index.probe(typeKey(t))
	return entry.id, entry.key != 0
}

func (index *typeIndex) add(t reflect.Type, id ComponentID) {
	for _, key := range []uintptr{typeKey(t), pointerKey(reflect.NewAt(t, nil).Interface())} {
		*index.probe(key) = typeEntry{key, uint32(t.Size()), id}
	}
}
