package ecs

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

const typeIndexBits = 10

// typeIndex maps a component's type to its ID in about a nanosecond, a tenth
// of what a map takes, so that Get and Each need no handle made in advance.
// Its spare places at the end let a probe run on without wrapping.
type typeIndex [1<<typeIndexBits + store.MaxComponents]struct {
	key uintptr
	id  ComponentID
}

// iface is the layout of every interface value.
type iface struct{ _, data unsafe.Pointer }

// typeKey returns the address of a type's descriptor, which is unique to it.
func typeKey(t reflect.Type) uintptr { return uintptr((*iface)(unsafe.Pointer(&t)).data) }

// boxed returns the memory of a pointer-free value held in an interface.
func boxed(value *any, size int) []byte {
	return unsafe.Slice((*byte)((*iface)(unsafe.Pointer(value)).data), size)
}

func home(key uintptr) uint64 {
	const fibonacci = 0x9E3779B97F4A7C15
	return uint64(key) * fibonacci >> (64 - typeIndexBits)
}

// probe returns where a type is, or the empty place where it belongs.
func (index *typeIndex) probe(t reflect.Type) uint64 {
	at := home(typeKey(t))
	for index[at].key != 0 && index[at].key != typeKey(t) {
		at++
	}
	return at
}

func (index *typeIndex) find(t reflect.Type) (ComponentID, bool) {
	entry := index[index.probe(t)]
	return entry.id, entry.key != 0
}

func (index *typeIndex) add(t reflect.Type, id ComponentID) {
	entry := &index[index.probe(t)]
	entry.key, entry.id = typeKey(t), id
}
