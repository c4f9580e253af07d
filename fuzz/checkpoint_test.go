package fuzz

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/exact"
)

var checkpointBase = []byte("ann stands on the hill with 12 points; bob waits by the east door with 7 points")

func sealRecord(body []byte) []byte {
	return binary.LittleEndian.AppendUint64(slices.Clip(body), xxhash.Sum64(body))
}

// FuzzCheckpointRecord repairs the checksum, so that mutations reach the
// decompressor, and also tries its input as a delta's edits and as an image.
func FuzzCheckpointRecord(f *testing.F) {
	const headerSize, packedAt, plainAt = 34, 6, 10
	var seeds checkpoint.Encoder
	full, delta := seeds.Full(nil, checkpointBase), seeds.Delta(nil, checkpointBase[5:])
	f.Add(full[:len(full)-8])
	f.Add(delta[:len(delta)-8])
	f.Add([]byte{0, 74, 10})
	compressor, err := zstd.NewWriter(nil)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		edits := compressor.EncodeAll(data, slices.Clone(delta[:headerSize]))
		binary.LittleEndian.PutUint32(edits[packedAt:], uint32(len(edits)-headerSize))
		binary.LittleEndian.PutUint32(edits[plainAt:], uint32(len(data)))
		var encoder checkpoint.Encoder
		encoder.Full(nil, checkpointBase)
		for i, record := range [][]byte{encoder.Delta(nil, data), sealRecord(data), sealRecord(edits)} {
			var decoder checkpoint.Decoder
			_, err := decoder.Decode(full)
			require.NoError(t, err)
			image, err := decoder.Decode(record)
			if i == 0 {
				require.NoError(t, err)
				require.True(t, bytes.Equal(data, image))
			}
			if read, readErr := checkpoint.ReadRecord(bytes.NewReader(record), nil); err == nil {
				require.NoError(t, readErr)
				require.Equal(t, record, read)
			}
		}
	})
}

type ledger struct {
	Open  bool
	Sums  map[string][]int16
	Marks [2]struct{ Note []byte }
	Seen  map[uint8]struct{}
}

// FuzzExact checks that whatever is read is written again in a form that is stable.
func FuzzExact(f *testing.F) {
	of := exact.Must[ledger]()
	encode := func(value *ledger) []byte {
		return of.NewEncoder().Append(slices.Clone(of.Description()), unsafe.Pointer(value))
	}
	f.Add(encode(&ledger{Open: true, Sums: map[string][]int16{"a": {1, 2}, "b": nil}, Seen: map[uint8]struct{}{3: {}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var value, again ledger
		if _, err := of.Read(data, unsafe.Pointer(&value)); err != nil {
			return
		}
		_, err := of.Read(encode(&value), unsafe.Pointer(&again))
		require.NoError(t, err)
		require.Equal(t, value, again)
	})
}

// FuzzSections is [FuzzRestore] for replicas, zones and data.
func FuzzSections(f *testing.F) {
	type spot struct{ X, Y float32 }
	type sign struct {
		Text string `net:"len=8"`
		Wear float32
	}
	game := ecs.Define("town", ecs.Component[spot](), ecs.Data[ledger](nil), systems.Replicated(systems.Delivery[sign]{}), systems.Zones[spot]())
	w := ecs.NewWorld(game, ecs.Settings{})
	seat, err := w.Join("ann")
	require.NoError(f, err)
	seat.Control(w.Spawn(spot{}))
	systems.SetZone(w, "inn", systems.SphereShape(ecs.Vec3{}, 5))
	systems.NewReplica(w, "door", sign{Text: "open"}).Bind(w, "inn")
	systems.NewReplica(w, "gone", sign{}).Destroy(w)
	w.Step()
	save := w.Save(nil)
	sections := bytes.Index(save, []byte("data ledger")) - 1
	f.Add(save[sections : len(save)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		body := slices.Concat(save[:sections], data)
		w, err := ecs.Restore(game, binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))))
		if err != nil {
			return
		}
		w.Step()
		systems.ReplicaNamed[sign](w, "door").Destroy(w)
		systems.NewReplica(w, "door", sign{})
		var snapshot ecs.Snapshot
		w.Copy(&snapshot)
		scrubbed := snapshot.Save(nil)
		twin, err := ecs.Restore(game, scrubbed)
		require.NoError(t, err)
		require.Equal(t, scrubbed, twin.Save(nil))
	})
}
