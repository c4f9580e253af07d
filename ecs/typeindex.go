package ecs

import (
	"reflect"
	"unsafe"
)

const typeIndexBits = 10

// typeIndex maps a component's type to its ID in about a nanosecond, a tenth
// of what a map takes, so that Get and Each need no handle made in advance.
type typeIndex [1 << typeIndexBits]struct {
	key unsafe.Pointer
	id  ComponentID
}

// iface is the layout of every interface value.
type iface struct{ _, data unsafe.Pointer }

// typeKey returns the address of a type's descriptor, which is unique to it.
func typeKey(t reflect.Type) unsafe.Pointer { return (*iface)(unsafe.Pointer(&t)).data }

// boxed returns the memory of a pointer-free value held in an interface.
func boxed(value *any, size int) []byte {
	return unsafe.Slice((*byte)((*iface)(unsafe.Pointer(value)).data), size)
}

func home(key unsafe.Pointer) uint64 {
	const fibonacci = 0x9E3779B97F4A7C15
	return uint64(uintptr(key)) * fibonacci >> (64 - typeIndexBits)
}

// probe returns where a type is, or the empty place where it belongs.
func (index *typeIndex) probe(t reflect.Type) uint64 {
	at := home(typeKey(t))
	for index[at].key != nil && index[at].key != typeKey(t) {
		at = (at + 1) % uint64(len(index))
	}
	return at
}

func (index *typeIndex) find(t reflect.Type) (ComponentID, bool) {
	entry := index[index.probe(t)]
	return entry.id, entry.key != nil
}

func (index *typeIndex) add(t reflect.Type, id ComponentID) {
	entry := &index[index.probe(t)]
	entry.key, entry.id = typeKey(t), id
}
