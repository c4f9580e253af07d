package fuzz

import (
	"math"
	"reflect"
	"testing"
	"unicode/utf8"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

type (
	messageLetter struct {
		Text  string        `net:"len=20"`
		Items []messageItem `net:"len=5"`
		From  ecs.Entity
	}
	messageItem struct {
		Level  uint8 `net:"max=5"`
		Weight float32
		Data   []byte `net:"len=4"`
	}
	messagePing struct{ N uint16 }
)

var messageSample = messageLetter{"héllo", []messageItem{{3, 1.5, []byte{1, 2}}, {}}, wire.NewEntity(70, 2)}

func messageGame(handle func(*ecs.World, *ecs.Seat, messageLetter)) *ecs.Game {
	return ecs.Define("messages", ecs.Event[messageLetter](), ecs.Event[messagePing](ecs.High),
		ecs.ClientEvent(handle, ecs.Guard[messageLetter]{PerSecond: 100, Open: true}),
		ecs.ClientEvent(func(*ecs.World, *ecs.Seat, messagePing) {}, ecs.Guard[messagePing]{PerSecond: 100, Open: true}, ecs.High),
		systems.Replicated(systems.Delivery[messageLetter]{}))
}

func messageReader(data []byte) *codec.Reader {
	var r codec.Reader
	r.Reset(data)
	return &r
}

func messagePlan(tb testing.TB) *wire.Message {
	plan, err := wire.NewMessage(reflect.TypeFor[messageLetter]())
	require.NoError(tb, err)
	return plan
}

func (l *messageLetter) requireAllowed(t *testing.T) {
	require.True(t, utf8.ValidString(l.Text) && len(l.Text) <= 20 && len(l.Items) <= 5)
	for _, item := range l.Items {
		require.True(t, item.Level <= 5 && len(item.Data) <= 4 && math.Abs(float64(item.Weight)) <= math.MaxFloat32)
	}
}

// chunkOf returns a payload that holds what a channel has queued.
func chunkOf(lane *stream.Sender) []byte {
	return payloadOf(func(w *codec.Writer) { lane.Write(w, stream.EventLane, 8*1000, 1) })
}

// FuzzMessage reads any input as a message. What it accepts obeys the tags, and reads back unchanged.
func FuzzMessage(f *testing.F) {
	plan := messagePlan(f)
	write := func(l *messageLetter) []byte {
		return payloadOf(func(w *codec.Writer) { plan.Write(w, unsafe.Pointer(l)) })
	}
	f.Add(write(&messageSample))
	f.Add([]byte("\x03\x00\x0000001")) // an entity whose index is too wide
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, again messageLetter
		if plan.Read(messageReader(data), unsafe.Pointer(&got), false) == nil {
			got.requireAllowed(t)
			require.NoError(t, plan.Read(messageReader(write(&got)), unsafe.Pointer(&again), false))
			require.Equal(t, got, again)
		}
	})
}

// FuzzCells applies any two changes to a table. Its value can be loaded, and fits its lengths.
func FuzzCells(f *testing.F) {
	table, err := wire.NewTable(messagePlan(f))
	require.NoError(f, err)
	seed := table.NewCells()
	_, err = seed.Update(unsafe.Pointer(&messageSample), true)
	require.NoError(f, err)
	f.Add(payloadOf(func(w *codec.Writer) { seed.Write(w, 0) }), []byte{1})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		cells := table.NewCells()
		cells.Read(messageReader(first))
		cells.Read(messageReader(second))
		var got messageLetter
		cells.Load(unsafe.Pointer(&got))
		_, err := table.Size(unsafe.Pointer(&got))
		require.NoError(t, err)
	})
}

// FuzzInbox reads any two payloads of a client's events. A handler gets only what the tags allow.
func FuzzInbox(f *testing.F) {
	var handled []messageLetter
	game := messageGame(func(_ *ecs.World, _ *ecs.Seat, l messageLetter) { handled = append(handled, l) })
	var lane stream.Sender
	lane.Queue(payloadOf(func(w *codec.Writer) {
		w.Gamma(0)
		messagePlan(f).Write(w, unsafe.Pointer(&messageSample))
	}))
	f.Add(chunkOf(&lane), []byte{byte(stream.Unreliable) | 2<<stream.TagBits, 1, 2})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		w, inbox := ecs.NewWorld(game, ecs.Settings{}), events.NewInbox(game, new(events.Stats))
		handled = nil
		for seq, payload := range [][]byte{first, second} {
			var err error
			for r := messageReader(payload); err == nil && r.Left() >= stream.TagBits; {
				if stream.ReadTag(r) == stream.Chunk {
					err = inbox.ReadChunk(r)
				} else {
					err = inbox.ReadUnreliable(0, r, uint64(seq))
				}
			}
			if inbox.Handle(0, w, nil) != nil {
				break
			}
		}
		for _, l := range handled {
			l.requireAllowed(t)
		}
	})
}

// FuzzMailboxAndReplicas gives a client any three messages, as events and as replicas. Its copies stay consistent.
func FuzzMailboxAndReplicas(f *testing.F) {
	game := messageGame(func(*ecs.World, *ecs.Seat, messageLetter) {})
	f.Add(payloadOf(func(w *codec.Writer) {
		w.Bits(1, 11) // a snapshot, in slot 0
		w.Gamma(0)
		w.Gamma(1)
		w.Bits('r', 8)
		w.Gamma(0)
	}), []byte{0, 4}, []byte{3, 0})
	f.Fuzz(func(t *testing.T, first, second, third []byte) {
		mailbox, mirror := events.NewMailbox(game), replica.NewMirror(game)
		mailbox.Deliver = func(info *ecs.EventInfo, value unsafe.Pointer) {
			_, err := info.Message.Size(value)
			require.NoError(t, err)
		}
		var lane stream.Sender
		var asEvents, asReplicas [1]stream.Receiver
		for _, message := range [][]byte{first, second, third} {
			lane.Queue(message[:min(len(message), 900)])
			chunk := chunkOf(&lane)
			for _, lanes := range [][]stream.Receiver{asEvents[:], asReplicas[:]} {
				r := messageReader(chunk)
				stream.ReadTag(r)
				require.NoError(t, stream.ReadChunk(r, lanes))
			}
			_, _ = mailbox.ReadUnreliable(messageReader(message), 1), mailbox.Drain(&asEvents[0])
			changed, _ := mirror.Drain(&asReplicas[0])
			for _, c := range changed {
				require.Equal(t, !c.Removed, mirror.Find(c.Name) == c)
			}
		}
	})
}
