package fuzz

import (
	"bytes"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	streamPlace struct {
		X, Y float32 `net:"min=-100,max=100,step=1/16,lerp"`
	}
	streamPace  streamPlace
	streamPose  struct{ Crouched, Aiming bool }
	streamPurse struct{ Coins uint32 }
	streamPad   struct {
		Throttle float32
		Gear     uint8 `net:"max=5"`
	}
)

var streamGame = ecs.Define("stream", ecs.Component[streamPlace](ecs.Predicted), ecs.Component[streamPurse](ecs.OwnerOnly), ecs.Input[streamPad](),
	ecs.Component[streamPace](), ecs.Velocity[streamPlace, streamPace](), ecs.Component[streamPose]())

func payloadOf(write func(*codec.Writer)) []byte {
	var w codec.Writer
	w.Reset(make([]byte, transport.MaxPayload+codec.Slack))
	write(&w)
	return w.Bytes()
}

// snapshotOf writes a section about the first slot of a page: the numbers before its list, then those after it.
func snapshotOf(frame uint64, tag stream.Tag, head []uint32, tail ...uint32) []byte {
	return payloadOf(func(w *codec.Writer) {
		w.Bool(false)
		stream.WriteCounter(w, frame)
		stream.WriteTag(w, tag)
		for _, number := range head {
			w.Gamma(number)
		}
		w.Bits(0, 7)
		for _, number := range tail {
			w.Gamma(number)
		}
		for range 8 {
			w.Bits(1<<32-1, 32)
		}
	})
}

func readSnapshot(m *replication.Mirror, payload []byte) {
	var r codec.Reader
	r.Reset(payload[:min(len(payload), transport.MaxPayload)])
	frame, err := m.Begin(&r)
	for err == nil {
		switch stream.ReadTag(&r) {
		case stream.Records:
			err = m.ReadRecords(&r, frame)
		case stream.Removals:
			err = m.ReadRemovals(&r, frame)
		case stream.Audit:
			err = m.ReadAudit(&r, frame)
		default:
			return
		}
	}
}

// FuzzMirror reads any three packets. Memory stays bounded, and each living track has a sample of its shape.
func FuzzMirror(f *testing.F) {
	full := snapshotOf(5, stream.Records, []uint32{0, 0, 0}, 1)
	delta := snapshotOf(6, stream.Records, []uint32{0, 0, 1, 1})
	f.Add(full, delta, snapshotOf(7, stream.Removals, []uint32{0}))
	f.Add(delta, full, snapshotOf(7, stream.Audit, []uint32{0, 1}))
	f.Add(snapshotOf(5, stream.Removals, []uint32{wire.MaxPages - 1}), bytes.Repeat([]byte{0xff}, 40), []byte{})
	f.Fuzz(func(t *testing.T, first, second, third []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m := replication.NewMirror(streamGame)
		for _, payload := range [][]byte{first, second, third} {
			readSnapshot(m, payload)
			for _, track := range m.Changed() {
				if track.Alive() {
					sample, frame := track.Newest()
					require.Len(t, sample, track.Shape.Lanes)
					require.LessOrEqual(t, frame, m.Newest())
					require.Same(t, track, m.Track(track.Entity))
				}
			}
		}
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20))
	})
}

// FuzzInputBuffer reads any two packets of inputs. The game gets only values that its tags allow.
func FuzzInputBuffer(f *testing.F) {
	history := input.NewHistory(streamGame)
	for tick := range uint64(6) {
		history.Record(101+tick, wire.Bytes(&streamPad{float32(tick), uint8(tick)}), input.Stamp{})
	}
	f.Add(payloadOf(history.Write), payloadOf(history.Write), uint32(100))
	f.Add(bytes.Repeat([]byte{0xff}, 40), []byte{}, uint32(1<<16-2))
	f.Fuzz(func(t *testing.T, first, second []byte, start uint32) {
		buffer, done := input.NewIntake(streamGame).NewBuffer(new(input.Stats)), uint64(start)
		w := ecs.NewWorld(streamGame, ecs.Settings{})
		seat, _ := w.Join("ann")
		seat.Control(w.Spawn())
		for _, payload := range [][]byte{first, second} {
			var r codec.Reader
			r.Reset(payload)
			stream.ReadTag(&r)
			if err := buffer.Read(&r, done, done*input.SubTicks); err != nil {
				require.ErrorIs(t, err, stream.ErrMalformed)
			}
			for range 20 {
				w.Raw().SetTick(done)
				done++
				buffer.Apply(w, seat)
				pad := ecs.Get[streamPad](w, seat.Controls())
				require.LessOrEqual(t, math.Abs(float64(pad.Throttle)), math.MaxFloat32)
				require.LessOrEqual(t, pad.Gear, uint8(5))
			}
			report := buffer.Report(done)
			require.LessOrEqual(t, report.Applied, done)
			require.LessOrEqual(t, len(payloadOf(func(w *codec.Writer) { report.Write(w, done) })), (input.MaxReportBits+7)/8)
		}
	})
}

// FuzzSeatAndReport reads any input as a seat and a report. Once written, they read back unchanged.
func FuzzSeatAndReport(f *testing.F) {
	const tick = 1 << 40
	write := func(seat stream.Seat, report input.Report) []byte {
		return payloadOf(func(w *codec.Writer) {
			seat.Write(w)
			report.Write(w, tick)
		})
	}
	read := func(payload []byte) (stream.Seat, input.Report) {
		var r codec.Reader
		r.Reset(payload)
		stream.ReadTag(&r)
		seat := stream.ReadSeat(&r)
		stream.ReadTag(&r)
		return seat, input.ReadReport(&r, tick)
	}
	f.Add(write(stream.Seat{ID: 3, Team: 2, Controls: wire.NewEntity(70, 4)}, input.Report{Applied: tick, Tick: tick + 2, Arrival: tick * input.SubTicks}))
	f.Add(bytes.Repeat([]byte{0x10}, 60))
	f.Fuzz(func(t *testing.T, payload []byte) {
		seat, report := read(payload)
		written := write(seat, report)
		require.LessOrEqual(t, len(written), (stream.MaxSeatBits+input.MaxReportBits+7)/8)
		sameSeat, sameReport := read(written)
		require.Equal(t, seat, sameSeat)
		require.Equal(t, report, sameReport)
	})
}
