package input_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

type pad struct {
	Throttle float32
	Gear     uint8   `net:"max=5"`
	Yaw      float32 `net:"angle"`
	Fire     bool    `net:"pulse"`
}

var game = ecs.Define("pad", ecs.Input[pad]())

// line is the two ends of one player's inputs.
type line struct {
	t       *testing.T
	history *input.History
	buffer  *input.Buffer
	stats   input.Stats
	world   *ecs.World
	seat    *ecs.Seat
}

func newLine(t *testing.T) *line {
	l := &line{t: t, history: input.NewHistory(game)}
	l.buffer = input.NewIntake(game).NewBuffer(&l.stats)
	l.world = ecs.NewWorld(game, ecs.Settings{})
	l.seat, _ = l.world.Join("ann")
	l.seat.Control(l.world.Spawn())
	return l
}

func (l *line) record(tick uint64, value pad) {
	l.history.Record(tick, wire.Bytes(&value), input.Stamp{})
}

// deliver gives the buffer a section, when the last tick simulated is done.
func (l *line) deliver(done uint64, write func(*codec.Writer)) error {
	var w codec.Writer
	w.Reset(make([]byte, transport.MaxPayload+codec.Slack))
	write(&w)
	var r codec.Reader
	r.Reset(w.Bytes())
	require.Equal(l.t, stream.Inputs, stream.ReadTag(&r))
	return l.buffer.Read(&r, done, done*input.SubTicks)
}

func (l *line) apply(tick uint64) pad {
	l.world.Raw().SetTick(tick - 1)
	l.buffer.Apply(l.world, l.seat)
	return *ecs.Get[pad](l.world, l.seat.Controls())
}

func TestAPacketRepeatsTheTwoBeforeIt(t *testing.T) {
	const first, ticks = 1<<16 - 11, 24 // across the counter's wrap
	for burst, wantMissing := range []int{0, 0, 0, 2} {
		l := newLine(t)
		for i := range ticks {
			l.record(first+uint64(i), pad{Throttle: float32(i * i), Fire: true})
			if packet := i / 2; i%2 == 1 && (packet < 4 || packet >= 4+burst) {
				require.NoError(t, l.deliver(first-1, l.history.Write))
			}
		}
		missing := 0
		for i := range ticks {
			if l.apply(first+uint64(i)) != (pad{Throttle: float32(i * i), Fire: true}) {
				missing++
			}
		}
		assert.Equal(t, wantMissing, missing, "%d packets lost", burst)
	}
}

func TestAMissingInputRepeatsBrieflyAndNeverPulses(t *testing.T) {
	l := newLine(t)
	l.record(1, pad{Throttle: 1, Yaw: 1, Fire: true})
	require.NoError(t, l.deliver(0, l.history.Write))
	yaw := l.apply(1).Yaw
	assert.InDelta(t, 1, yaw, 0.01)
	for tick := uint64(2); tick <= 7; tick++ {
		assert.Equal(t, pad{Throttle: 1, Yaw: yaw}, l.apply(tick))
	}
	assert.Equal(t, pad{Yaw: yaw}, l.apply(8), "the player lets go, and still faces the same way")
	assert.EqualValues(t, 1, l.buffer.Report(8).Applied)
}

func TestAnInputForAFarOrPastTickIsNotBuffered(t *testing.T) {
	for tick, want := range map[uint64]input.Stats{1000: {Late: 1}, 1100: {Early: 1}, 1129: {Early: 1}, 30_000: {Early: 1}} {
		l := newLine(t)
		l.record(tick, pad{Throttle: 1})
		require.NoError(t, l.deliver(1000, l.history.Write))
		for next := range uint64(300) {
			require.Zero(t, l.apply(1001+next))
		}
		assert.Equal(t, want, l.stats, "tick %d", tick)
	}
}

func TestAValueOutOfRangeIsRejected(t *testing.T) {
	const throttle, gear = 0, 1
	for name, bad := range map[string]struct {
		lane int
		bits uint32
	}{"NaN": {throttle, 0x7fc00000}, "infinity": {throttle, 0x7f800000}, "past max": {gear, 7}} {
		l, lanes := newLine(t), game.Input().Plan.Lanes
		rows := make([]wire.Row, len(lanes))
		rows[bad.lane][0] = int32(bad.bits)
		require.NoError(t, l.deliver(9, func(w *codec.Writer) {
			stream.WriteTag(w, stream.Inputs)
			stream.WriteCounter(w, 10)
			w.Gamma(1)
			w.Full(lanes, rows, 0)
		}))
		assert.Zero(t, l.apply(10), name)
		assert.Equal(t, input.Stats{Rejected: 1}, l.stats, name)
	}
}
