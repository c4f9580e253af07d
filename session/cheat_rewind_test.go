package session_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/input"
)

// hand is a target whose X is the tick, in decimetres, so where it is seen tells when.
type hand struct {
	X, Y float32 `net:"lerp"`
}

// newSniper returns a cheater, and how many milliseconds into the past the server looked in its newest tick.
func newSniper(t *testing.T) (c *cheater, rewound *float64) {
	rewound = new(float64)
	c = newCheater(t, ecs.Define("clock",
		ecs.Component[hand](ecs.Rewound), ecs.Input[stride](),
		systems.Interest[hand](systems.Ring{Radius: 400, Hz: 20}, systems.Ring{Radius: 800, Hz: 2}),
		ecs.OnStart(func(w *ecs.World) { w.Spawn(hand{}) }),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(hand{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each(w, func(_ ecs.Entity, h *hand) { h.X = float32(w.Tick()) / 10 }, ecs.Without[stride]())
			for seat := range w.Seats() {
				for _, h := range systems.SeenBy[hand](w, seat.Controls()) {
					*rewound = (float64(w.Tick()) - 10*float64(h.X)) * 1000 / 60
				}
			}
		})))
	for range 120 {
		play(c, stride{}, input.Stamp{})
	}
	return c, rewound
}

const (
	tickMillis = 1000.0 / 60
	// What an honest player on the cheater's link sees: the interpolation delay, and a tick's wait.
	honestMillis = 100 + tickMillis
	slackMillis  = 36
)

var oldest = input.Stamp{Behind: math.MaxUint16}

func TestAForgedViewTimeIsHeldToTheMeasuredLink(t *testing.T) {
	c, rewound := newSniper(t)
	for _, ticks := range []uint16{0, 3, 12, 20, 60, 1000} {
		play(c, stride{}, input.Stamp{Behind: ticks * input.StampSubTicks})
		assert.InDelta(t, honestMillis, *rewound, slackMillis, "%d ticks claimed", ticks)
	}
}

func TestAForgedNewestFrameDoesNotFreezeTargets(t *testing.T) {
	c, rewound := newSniper(t)
	for frames := range 256 {
		play(c, stride{}, input.Stamp{Behind: 8 * input.StampSubTicks, Frames: uint8(frames)})
		assert.InDelta(t, 8*tickMillis, *rewound, 0.1, "%d frames claimed", frames)
	}
}

// An input that waits is rewound for longer, but to no older a view than its sender had.
func TestSendingEarlyShowsNoOlderAView(t *testing.T) {
	for _, early := range []uint64{3, 8, 25} {
		c, rewound := newSniper(t)
		for range 60 {
			record(c, c.next()+early, stride{}, oldest)
			c.send()
			c.step()
		}
		assert.Less(t, *rewound, honestMillis+slackMillis+float64(early)*tickMillis, "%d ticks early", early)
		assert.Less(t, *rewound, 100.0+150+slackMillis)
	}
}

func TestAnEarlyInputReplacedAtTheLastMomentGainsNothing(t *testing.T) {
	c, rewound := newSniper(t)
	shot := c.next() + 10
	record(c, shot, stride{}, oldest)
	for c.send(); c.next() < shot; {
		c.step()
	}
	play(c, stride{Length: 1}, oldest)
	assert.InDelta(t, honestMillis, *rewound, slackMillis)
}

func TestFeignedDelayJitterAndLossStayUnderTheCap(t *testing.T) {
	c, rewound := newSniper(t)
	var held chute
	worst := 0.0
	for i := range 100 {
		// Each shot is sent at the last moment, and poses as the repeat of a lost input.
		for ahead := range uint64(6) {
			record(c, c.next()+ahead, stride{}, oldest)
		}
		c.send()
		for tick := range 6 {
			if c.stepHolding(&held, 15+15*(i/10%2)); tick == 0 {
				worst = max(worst, *rewound)
			}
		}
	}
	assert.Greater(t, worst, 300.0, "the link does look slow")
	assert.Less(t, worst, 200+honestMillis+tickMillis+slackMillis)
}
