package sessiontest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// A bot plays over a bad link, and the test reads both ends.
func Example() {
	type Score struct{ Points uint8 }
	type Buttons struct{ Press bool }
	game := ecs.Define("clicker",
		ecs.Component[Score](), ecs.Input[Buttons](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Score{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, score *Score, buttons *Buttons) {
				if buttons.Press && score.Points < 100 {
					score.Points++
				}
			})
		}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{Link: "rtt=100ms,loss=10%"}) // in a test, pass its t
	player := match.Join(client.BotOf(func(*client.View) Buttons { return Buttons{Press: true} }))
	match.Run(time.Minute)

	fmt.Println("on the server:", ecs.Get[Score](match.World(), player.Seat().Controls()).Points)
	fmt.Println("on the client:", ecs.Get[Score](player.View().World(), player.View().Me()).Points)
	// Output:
	// on the server: 100
	// on the client: 100
}

// The server dies, and its player resumes on one restored from two seconds before.
func ExampleMatch_Restore() {
	match := sessiontest.New(new(testing.T), ecs.Define("idle"), sessiontest.Config{})
	player := match.Join(client.Bot{})
	match.Run(time.Second)
	checkpoint := match.Checkpoint()
	match.Run(2 * time.Second)

	match.Crash()
	match.Run(time.Second)
	fmt.Println(player.State())

	match.Restore(checkpoint)
	match.Run(time.Second)
	fmt.Println(player.State(), "after losing", player.Stats().MostTicksLost, "ticks")
	// Output:
	// reconnecting
	// playing after losing 120 ticks
}
