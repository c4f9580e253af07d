package events

import (
	"encoding/binary"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/codec"
)

// appendEntry appends an event as a journal is told it: its ID, and the very
// bits that it came in, since coding a rotation again may give other bits.
func appendEntry(buf []byte, info *ecs.EventInfo, from *codec.Reader, bits int) []byte {
	const mostAtOnce = 56
	buf = binary.AppendUvarint(buf, uint64(info.ID))
	for ; bits > 0; bits -= mostAtOnce {
		n := min(bits, mostAtOnce)
		buf = binary.LittleEndian.AppendUint64(buf, from.Bits(uint(n)))[:len(buf)+(n+7)/8]
	}
	return buf
}

// Redo handles an event that a journal was told of, and reports whether it is one of the game's.
func Redo(w *ecs.World, from *ecs.Seat, data []byte) bool {
	id, size := binary.Uvarint(data)
	if size <= 0 || id >= uint64(len(w.Game().ClientEvents())) {
		return false
	}
	info := &w.Game().ClientEvents()[id]
	value := reflect.New(info.Message.Type).UnsafePointer()
	var r codec.Reader
	if r.Reset(data[size:]); info.Message.Read(&r, value, false) != nil {
		return false
	}
	w.Run(func(w *ecs.World) { info.Handle(w, from, value) })
	return true
}
