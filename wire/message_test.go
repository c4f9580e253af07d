package wire_test

import (
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// The bytes are those of docs/messages.md.
func TestMessagesAndTablesHaveTheDocumentedBits(t *testing.T) {
	type greeting struct {
		Mood uint8  `net:"max=7"`
		Text string `net:"len=8"`
	}
	message, err := wire.NewMessage(reflect.TypeFor[greeting]())
	require.NoError(t, err)
	table, err := wire.NewTable(message)
	require.NoError(t, err)
	cells := table.NewCells()
	written := func(write func(*codec.Writer)) []byte {
		var w codec.Writer
		w.Reset(make([]byte, 16+codec.Slack))
		write(&w)
		return w.Bytes()
	}
	snapshotOf := func(value greeting) []byte {
		_, err := cells.Update(unsafe.Pointer(&value), true)
		require.NoError(t, err)
		return written(func(w *codec.Writer) { cells.Write(w, 0) })
	}
	assert.Equal(t, []byte{0x55, 0x18}, written(func(w *codec.Writer) { message.Write(w, unsafe.Pointer(&greeting{5, "a"})) }))
	assert.Equal(t, []byte{0xaa, 0x14, 0x16}, snapshotOf(greeting{5, "a"}))
	assert.Equal(t, []byte{1}, snapshotOf(greeting{}), "a snapshot tells nothing of earlier values")
}
