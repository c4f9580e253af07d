package systems_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

func ExampleWork() {
	type Lookup struct{ Player string }
	game := ecs.Define("guilds",
		systems.Work(func(_ *ecs.World, lookup Lookup, guild string, err error) {
			fmt.Println(lookup.Player, "is in", guild, err)
		}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
			_ = systems.Start(w, "guild of "+seat.Player(), Lookup{seat.Player()})
		}))

	m := sessiontest.New(new(testing.T), game, sessiontest.Config{})
	sessiontest.Work(m, func(context.Context, string, Lookup) (string, error) { return "the Owls", nil }) // a program uses tickwire.Worker
	_, _ = m.World().Join("ann")
	m.Run(time.Second)
	// Output: ann is in the Owls <nil>
}

func ExampleTopic() {
	type News struct{ Text string }
	game := ecs.Define("herald", systems.Topic(func(_ *ecs.World, from string, news News) { fmt.Println(from, "says", news.Text) }))

	m := sessiontest.New(new(testing.T), game, sessiontest.Config{})
	sessiontest.Publish(m, "another", News{"the dragon is awake"})
	_ = systems.Publish(m.World(), News{"we are on our way"})
	m.Step()
	fmt.Println(sessiontest.Published[News](m))
	// Output:
	// another says the dragon is awake
	// test says we are on our way
	// [{we are on our way}]
}

func ExampleLeaderboard() {
	game := ecs.Define("duel", systems.Leaderboard("wins", systems.Sum, func(_ *ecs.World, s systems.Standings, err error) {
		fmt.Println(s.Top, s.Own, err)
	}))

	m := sessiontest.New(new(testing.T), game, sessiontest.Config{})
	for round, winner := range []string{"ann", "bob", "ann", "cy"} {
		_ = systems.Submit(m.World(), "wins", fmt.Sprint("round ", round), winner, 1)
	}
	_ = systems.ReadLeaderboard(m.World(), "wins", 2, "cy")
	m.Run(time.Second)
	// Output: [{ann 2 1} {bob 1 2}] {cy 1 2} <nil>
}

func ExampleTeleport() {
	game := ecs.Define("quest", systems.OnTeleport(func(_ *ecs.World, trip systems.Trip, err error) {
		fmt.Println(trip.Players, "went to", trip.To.Experience, err)
	}))

	m := sessiontest.New(new(testing.T), game, sessiontest.Config{})
	ann, _ := m.World().Join("ann")
	bob, _ := m.World().Join("bob")
	_ = systems.Teleport(m.World(), systems.Destination{Experience: "dungeon"}, ann, bob)
	fmt.Println(systems.Teleport(m.World(), systems.Destination{Experience: "shop"}, bob))
	m.Run(time.Second)
	// Output:
	// player "bob" is being teleported: work under this key is pending
	// [ann bob] went to dungeon <nil>
}
