package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type Pos struct {
	X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
}

type Keys struct{ Right bool }

// Stroll is a whole game. Predicted and Shared are all that prediction asks of it.
var Stroll = ecs.Define("stroll",
	ecs.Component[Pos](ecs.Predicted), ecs.Input[Keys](),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Pos{})) }),
	ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, pos *Pos, keys *Keys) {
			if keys.Right {
				pos.X += 6 * w.Dt()
			}
		})
	}),
)

// join starts a match in virtual time, with one player. In a test, pass its t.
func join(game *ecs.Game, link string, bot client.Bot) (*sessiontest.Match, *sessiontest.Player) {
	match := sessiontest.New(new(testing.T), game, sessiontest.Config{Link: link})
	player := match.Join(bot)
	match.Run(10 * time.Second)
	return match, player
}

// The client leads the server by half the round trip, and a margin that grows on a bad link.
func Example_clock() {
	for _, link := range []string{"rtt=100ms", "rtt=100ms,jitter=20ms,loss=5%"} {
		match, player := join(Stroll, link, client.Bot{})
		fmt.Println(link, "leads by over 100 ms:", player.View().Tick() > match.World().Tick()+6)
	}
	// Output:
	// rtt=100ms leads by over 100 ms: false
	// rtt=100ms,jitter=20ms,loss=5% leads by over 100 ms: true
}

// The player moves before the server has heard of it.
func Example_prediction() {
	match, player := join(Stroll, "rtt=200ms", client.Bot{})
	client.SetInput(player.Client, Keys{Right: true})
	match.Run(50 * time.Millisecond)

	me := player.View().Me()
	fmt.Println("moved on the screen:", ecs.Get[Pos](player.View().World(), me).X > 0)
	fmt.Println("moved on the server:", ecs.Get[Pos](match.World(), me).X > 0)
	// Output:
	// moved on the screen: true
	// moved on the server: false
}

// A shared system that behaves differently on the server is found by its tick and field.
func ExampleMisprediction() {
	match, player := join(Stroll.With(ecs.Shared(func(w *ecs.World) {
		if w.Tick() == 900 && !w.Predicting() {
			ecs.Each(w, func(_ ecs.Entity, pos *Pos) { pos.Y++ })
		}
	})), "rtt=100ms", client.Bot{})
	player.OnMisprediction = func(m client.Misprediction) {
		fmt.Printf("tick %d: %s is %v, not %v\n", m.Tick, m.Field, m.Actual, m.Predicted)
	}
	match.Run(10 * time.Second)
	// Output: tick 900: Pos.Y is 1, not 0
}

// Others are drawn half the round trip and 100 ms behind the server.
func Example_interpolation() {
	match, player := join(Stroll, "rtt=100ms", client.Bot{})
	runner := match.World().Spawn(Pos{}, Keys{Right: true})
	match.Run(time.Second)

	metres := ecs.Get[Pos](match.World(), runner).X - ecs.Get[Pos](player.View().World(), runner).X
	fmt.Printf("%.2f s behind\n", metres/6)
	// Output: 0.15 s behind
}

// A parrot on a player's shoulder is drawn wherever the player is predicted.
func Example_riding() {
	match, player := join(Stroll.With(systems.Riding()), "rtt=200ms", client.Bot{})
	me := player.View().Me()
	parrot := match.World().Spawn(Pos{}, systems.Rider{On: me, Offset: ecs.Vec3{Y: 2}})
	client.SetInput(player.Client, Keys{Right: true})
	match.Run(time.Second)

	screen := player.View().World()
	fmt.Println(ecs.Get[Pos](screen, parrot).X-ecs.Get[Pos](screen, me).X, ecs.Get[Pos](screen, parrot).Y)
	// Output: 0 2
}

// A server system presses the keys of an entity that has no seat.
func Example_npc() {
	match, _ := join(Stroll.With(ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, pos *Pos, keys *Keys) { keys.Right = pos.X < 5 }, ecs.Without[ecs.Owner]())
	})), "", client.Bot{})
	guard := match.World().Spawn(Pos{}, Keys{})
	match.Run(2 * time.Second)
	fmt.Printf("%.0f\n", ecs.Get[Pos](match.World(), guard).X)
	// Output: 5
}

// A renderer queries the view's world once a frame.
func ExampleView_World() {
	match, player := join(Stroll, "rtt=60ms", client.Bot{})
	match.World().Spawn(Pos{X: 3})
	match.Run(time.Second)

	view := player.View()
	ecs.Each(view.World(), func(e ecs.Entity, pos *Pos) { fmt.Println(*pos, "me:", e == view.Me()) })
	// Unordered output:
	// {0 0} me: true
	// {3 0} me: false
}

// A bot sees what a player would, and keeps its own state in Memory.
func ExampleBotOf() {
	type plan struct{ steps int }
	match, player := join(Stroll, "rtt=100ms", client.BotOf(func(v *client.View) Keys {
		if v.Me() == 0 {
			return Keys{}
		}
		p := client.Memory[plan](v)
		p.steps++
		return Keys{Right: p.steps <= 120}
	}))
	fmt.Printf("%.1f m\n", ecs.Get[Pos](match.World(), player.View().Me()).X)
	// Output: 12.0 m
}
