package client_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// hitches returns the share of frames in which a monitor shows a walking entity over a quarter off its true speed.
func (m *monitor) hitches(e ecs.Entity, d time.Duration, fps int) (share float64) {
	var places []float64
	m.play(d, fps, func() { places = append(places, m.drawn(e)) })
	for i, at := range places[1:] {
		if math.Abs((at-places[i])*float64(fps)/walkSpeed-1) > 0.25 {
			share += 1 / float64(len(places))
		}
	}
	return share
}

func TestMotionIsSmoothAtAnyFrameRate(t *testing.T) {
	for _, fps := range []int{30, 60, 240} {
		// Some losses in the slow ring outlast extrapolation.
		for path, allowed := range map[string]float64{"rtt=60ms": 0, "rtt=100ms,jitter=20ms": 0, "rtt=100ms,jitter=20ms,loss=5%": 0.01} {
			t.Run(fmt.Sprint(fps, " fps ", path), func(t *testing.T) {
				s := stage(t, walkers.With(systems.Interest[spot]()), path, client.Bot{})
				// It comes in from the slow ring, crosses the fast one, and goes out again.
				passer, m := s.World().Spawn(spot{X: -90}, drift{walkSpeed}), s.monitor(path)
				m.play(5*time.Second, fps, func() {})
				assert.LessOrEqual(t, m.hitches(passer, 20*time.Second, fps), allowed)

				s.hold(stick{X: 1})
				m.play(time.Second, fps, func() {})
				assert.Zero(t, m.hitches(s.me(), 5*time.Second, fps))
			})
		}
	}
}

func TestTheDelayGrowsForSlowRingsAndJitteryLinks(t *testing.T) {
	delay := func(path string, x float32, options ...ecs.Option) float64 {
		s := stage(t, walkers.With(systems.Interest[spot]()).With(options...), path, client.Bot{})
		e := s.World().Spawn(spot{X: x}, drift{walkSpeed})
		s.Run(3 * time.Second)
		return (s.actual(e) - s.drawn(e)) / walkSpeed
	}
	const oneWay = 0.05
	assert.InDelta(t, oneWay+0.1, delay("rtt=100ms", 0), 0.01)
	assert.InDelta(t, oneWay+0.25, delay("rtt=100ms", 100), 0.01)
	assert.InDelta(t, oneWay+0.2, delay("rtt=100ms", 0, systems.InterpolationDelay(200*time.Millisecond)), 0.01)
	assert.Greater(t, delay("rtt=100ms,jitter=40ms", 0), oneWay+0.115)
}

func TestRotationsTakeTheShortWay(t *testing.T) {
	type facing struct {
		Yaw  float32    `net:"angle,lerp"`
		Turn [4]float32 `net:"quat,lerp"`
	}
	const perTick = 0.1
	s := stage(t, walkers.With(ecs.Component[facing](), ecs.Server(func(w *ecs.World) {
		yaw := math.Remainder(perTick*float64(w.Tick()), 2*math.Pi)
		sin, cos := math.Sincos(yaw / 2)
		ecs.Each(w, func(_ ecs.Entity, f *facing) { *f = facing{float32(yaw), [4]float32{2: float32(sin), 3: float32(cos)}} })
	})), "rtt=100ms", client.Bot{})
	top := s.World().Spawn(facing{})
	s.Run(time.Second)
	for range 300 {
		s.Step()
		f, want := ecs.Get[facing](s.screen(), top), perTick*s.player.View().OthersTick()
		require.InDelta(t, 0, math.Remainder(float64(f.Yaw)-want, 2*math.Pi), 0.02)
		require.InDelta(t, 0, math.Remainder(2*math.Atan2(float64(f.Turn[2]), float64(f.Turn[3]))-want, 2*math.Pi), 0.02)
	}
}

func TestATeleportDoesNotSlide(t *testing.T) {
	for _, path := range []string{"rtt=100ms", "rtt=400ms"} {
		for _, speed := range []float32{0, walkSpeed} {
			t.Run(fmt.Sprint(path, " at ", speed), func(t *testing.T) {
				s := stage(t, walkers, path, client.Bot{})
				e := s.World().Spawn(spot{}, drift{speed})
				s.Run(3 * time.Second)
				ecs.Get[spot](s.World(), e).X += 10
				moves := s.moves(e, 60)
				slices.Sort(moves)
				assert.InDelta(t, 10, moves[59], 4*stride)
				assert.Less(t, moves[58], 1.2*stride)
				assert.GreaterOrEqual(t, moves[0], 0.0)
			})
		}
	}
}

func TestAnEntityWakesAndStopsWithoutAJump(t *testing.T) {
	for _, path := range []string{"", "rtt=100ms", "rtt=400ms"} {
		for _, x := range []float32{0, 100} {
			t.Run(fmt.Sprint(path, " at ", x), func(t *testing.T) {
				s := stage(t, walkers.With(systems.Interest[spot]()), path, client.Bot{})
				e := s.World().Spawn(spot{X: x}, drift{})
				for _, rest := range []time.Duration{2 * time.Second, 10*time.Second + 2*s.Period, 1234 * time.Millisecond} {
					s.Run(rest)
					ecs.Get[drift](s.World(), e).Speed = walkSpeed
					moves := s.moves(e, 60)
					ecs.Get[drift](s.World(), e).Speed = 0
					moves = append(moves, s.moves(e, 120)...)
					assert.Less(t, slices.Max(moves), 1.2*stride)
					assert.Greater(t, slices.Min(moves), -0.01)
					assert.InDelta(t, s.actual(e), s.drawn(e), 0.01)
				}
			})
		}
	}
}

func TestExtrapolationIsShort(t *testing.T) {
	s := stage(t, walkers, "rtt=100ms", client.Bot{})
	e := s.World().Spawn(spot{}, drift{walkSpeed})
	s.Run(time.Second)
	s.player.Tap = func([]byte) bool { return false }
	s.Run(2 * time.Second)
	assert.InDelta(t, 0.1*walkSpeed, s.drawn(e)-s.xIn(s.player.View().Latest(), e), 0.02)
	s.player.Tap = nil
	s.Run(time.Second)
	assert.InDelta(t, s.actual(e)-0.15*walkSpeed, s.drawn(e), stride)
}

func TestAnotherPlayersActionIsSeenWithin200ms(t *testing.T) {
	s := stage(t, walkers, "rtt=50ms", client.Bot{})
	other := s.Join(client.Bot{})
	s.Run(6 * time.Second)
	const trials = 30
	var total time.Duration
	for trial := range time.Duration(trials) {
		e, pressed := other.Seat().Controls(), s.Now()
		from := s.drawn(e)
		client.SetInput(other.Client, stick{X: 1})
		// A whole stride, since interpolation starts to show a move before its tick.
		s.RunUntil(time.Second, func() bool { return s.drawn(e) >= from+0.95*stride })
		total += s.Now() - pressed
		client.SetInput(other.Client, stick{})
		s.Run(time.Second + trial*s.Period)
	}
	t.Log("mean:", total/trials)
	assert.Less(t, total/trials, 200*time.Millisecond)
}
