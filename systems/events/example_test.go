package events_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// A client says a line, and the server passes it on to everyone.
func Example() {
	type Say struct {
		Text string `net:"len=120"`
	}
	type Said struct {
		By   ecs.SeatID
		Text string `net:"len=120"`
	}
	game := ecs.Define("chat",
		ecs.Event[Said](ecs.Reliable),
		ecs.ClientEvent(func(w *ecs.World, from *ecs.Seat, line Say) { ecs.Emit(w, Said{from.ID(), line.Text}) },
			ecs.Guard[Say]{PerSecond: 1, Valid: func(_ *ecs.World, _ *ecs.Seat, line *Say) bool { return line.Text != "" }}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{}) // in a test, pass its t
	player := match.Join(client.Bot{})
	client.On(player.Client, func(line Said) { fmt.Printf("seat %d: %s\n", line.By, line.Text) })
	fmt.Println(client.Send(player.Client, Say{"hello"}))
	fmt.Println(client.Send(player.Client, Say{"hello again"}))
	match.Run(time.Second)
	// Output:
	// <nil>
	// event not sent: it is over its rate limit
	// seat 1: hello
}
