package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

func TestAPartyIsASquad(t *testing.T) {
	w := ecs.NewWorld(Game, ecs.Settings{Match: `{"SquadSize": 2}`})
	var squads []ecs.Team
	for _, player := range []ecs.Player{{ID: "a"}, {ID: "b", Party: "x"}, {ID: "c"}, {ID: "d"}, {ID: "e", Party: "x"}} {
		seat, err := w.Admit(player)
		require.NoError(t, err)
		squads = append(squads, seat.Team)
	}
	assert.Equal(t, []ecs.Team{1, 2, 1, 3, 2}, squads)
}

// crewed returns a match in its lobby, with two players in a truck.
func crewed(t *testing.T) (match *sessiontest.Match, truck ecs.Entity, driver, passenger *sessiontest.Player) {
	match = sessiontest.New(t, Game, sessiontest.Config{Link: "rtt=100ms"})
	driver, passenger = match.Join(client.Bot{}), match.Join(client.Bot{})
	match.Run(2 * time.Second)
	at, _ := ecs.Read[Pos](match.World(), driver.Seat().Controls())
	truck = match.World().Spawn(at, Truck{})
	for _, player := range match.Players() {
		client.SetInput(player.Client, Input{Use: true})
		match.Run(time.Second)
	}
	require.Equal(t, truck, driver.View().Me())
	return match, truck, driver, passenger
}

func TestATruckCarriesItsCrewOnEveryScreen(t *testing.T) {
	match, truck, driver, passenger := crewed(t)
	start, _ := ecs.Read[Pos](match.World(), truck)
	client.SetInput(driver.Client, Input{DX: 1})
	for range 120 {
		match.Step()
		for _, screen := range []*ecs.World{driver.View().World(), passenger.View().World()} {
			at, _ := ecs.Read[Pos](screen, truck)
			for place, e := range ecs.Get[Truck](screen, truck).Crew[:2] {
				require.InDelta(t, at.X+places[place].X, ecs.Get[Pos](screen, e).X, 0.01)
			}
		}
	}
	assert.Greater(t, ecs.Get[Pos](match.World(), truck).X, start.X+25)

	for _, player := range match.Players() {
		client.SetInput(player.Client, Input{Use: true, DX: 1})
		match.Run(time.Second)
		assert.True(t, ecs.Has[Fighter](player.View().World(), player.View().Me()))
		assert.Zero(t, player.Stats().Corrections)
		assert.Zero(t, player.Stats().Desyncs)
	}
	assert.Zero(t, ecs.Count(match.World(), ecs.With[systems.Rider]()))
}

func TestATruckOutlivesItsDriver(t *testing.T) {
	for name, lose := range map[string]func(*ecs.World, ecs.Entity, *sessiontest.Player){
		"leaves": func(_ *ecs.World, _ ecs.Entity, driver *sessiontest.Player) { driver.Leave() },
		"falls":  func(w *ecs.World, body ecs.Entity, _ *sessiontest.Player) { ecs.Get[Fighter](w, body).Health = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			match, truck, driver, passenger := crewed(t)
			w := match.World()
			body := ecs.Get[Truck](w, truck).Crew[0]
			lose(w, body, driver)
			match.Run(time.Second)
			assert.False(t, w.Alive(body))
			assert.Nil(t, w.SeatOf(truck))
			assert.False(t, ecs.Has[Input](w, truck))
			assert.Equal(t, &Truck{Crew: [4]ecs.Entity{1: passenger.View().Me()}}, ecs.Get[Truck](w, truck))
			if driver.Err() == nil {
				assert.Equal(t, passenger.View().Me(), driver.View().Viewpoint(), "the fallen watch a squadmate")
			}
		})
	}
}

// siege is a fight that nobody loses: the bots meet in the middle, and keep firing.
func siege(tb testing.TB, players int) *sessiontest.Bench {
	endless := Game.With(ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, f *Fighter, gun *Gun) { f.Health, gun.Ammo = 200, 99 })
	}))
	bench := sessiontest.NewBench(tb, endless, sessiontest.Config{Seats: players, Link: "rtt=60ms", Settings: `{"StormSeconds": 100000}`})
	for range players {
		bench.Join(client.BotOf(bot))
	}
	bench.Run(30 * time.Second)
	return bench
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	bench := siege(t, 12)
	bench.Measure(5*time.Second, nil)
	cost := bench.Cost()
	require.NotZero(t, cost.End.Events.Sent-cost.Start.Events.Sent, "they are firing")
	assert.Less(t, cost.Allocs, uint64(len(cost.Ticks)/20), "only for a buffer that is still growing")
}

func BenchmarkTick(b *testing.B) { siege(b, 100).Report(b) }
