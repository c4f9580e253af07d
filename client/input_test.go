package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type (
	controls struct {
		Tick uint32
		Walk bool
		Fire bool `net:"pulse"`
	}
	tally struct{ Shots, Steps, Matched uint32 }
)

// tallying counts what the server makes of a player's inputs.
var tallying = ecs.Define("tally",
	ecs.Component[tally](), ecs.Input[controls](),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(tally{})) }),
	ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, sum *tally, in *controls) {
			if in.Fire {
				sum.Shots++
			}
			if in.Walk {
				sum.Steps++
			}
			if in.Tick == uint32(w.Tick()) {
				sum.Matched++
			}
		})
	}),
)

// stamper names the tick for which each input is meant.
var stamper = client.BotOf(func(v *client.View) controls { return controls{Tick: uint32(v.Tick())} })

func start(t *testing.T, link string, bot client.Bot) (*sessiontest.Match, *sessiontest.Player) {
	m := sessiontest.New(t, tallying, sessiontest.Config{Link: link})
	p := m.Join(bot)
	m.Run(2 * time.Second)
	return m, p
}

// during returns what the server tallies for a player over the next ticks.
func during(m *sessiontest.Match, p *sessiontest.Player, ticks int) tally {
	ecs.Add(m.World(), p.Seat().Controls(), tally{})
	for range ticks {
		m.Step()
	}
	return *ecs.Get[tally](m.World(), p.Seat().Controls())
}

func TestLostPacketsLoseNoInput(t *testing.T) {
	for burst := 1; burst <= 2; burst++ {
		t.Run(fmt.Sprint(burst, " in a row"), func(t *testing.T) {
			m, p := start(t, "rtt=60ms", stamper)
			packets := 0
			p.TapUp = func([]byte) bool { packets++; return packets%10 >= burst }
			m.Run(3 * time.Second)
			assert.EqualValues(t, 600, during(m, p, 600).Matched)
			assert.Zero(t, m.Session().Stats().Inputs.Lost)
		})
	}
}

func TestTheServerNamesTheLastInputThatItApplied(t *testing.T) {
	m, p := start(t, "rtt=60ms", stamper)
	p.TapUp = func([]byte) bool { return false }
	silentFrom := m.World().Tick()
	stillBuffered := during(m, p, 60).Matched
	assert.Positive(t, stillBuffered)
	assert.Equal(t, silentFrom+uint64(stillBuffered), p.Applied())
}

func TestAPulseFiresOnceAndAHeldControlStays(t *testing.T) {
	m, p := start(t, "rtt=60ms,dup=50%", client.Bot{})
	client.SetInput(p.Client, controls{Fire: true})
	client.SetInput(p.Client, controls{Walk: true})
	assert.EqualValues(t, 1, during(m, p, 60).Shots)
	assert.Equal(t, tally{Steps: 60}, during(m, p, 60))
}

func TestAnotherGamesInputPanics(t *testing.T) {
	m, p := start(t, "", client.Bot{})
	assert.Panics(t, func() { client.SetInput(p.Client, tally{}) })
	assert.Panics(t, func() { m.Join(client.BotOf(func(*client.View) tally { return tally{} })) })
}
