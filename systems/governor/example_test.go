package governor_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

// program stands in for a test's *testing.T.
type program struct{ *log.Logger }

func (program) Helper() {}

// A game tightens one limit, and hears of a link that goes bad and heals.
func Example() {
	game := ecs.Define("lobby",
		systems.Governor(governor.Config{Poor: governor.Limits{Ping: 200 * time.Millisecond}}),
		systems.OnTier(func(_ *ecs.World, seat *ecs.Seat, tier governor.Tier, _ governor.Link) {
			fmt.Println(seat.Player(), "is", tier)
		}),
	)
	m := sessiontest.New(program{log.Default()}, game, sessiontest.Config{Link: "rtt=220ms"})
	player := m.Join(client.Bot{})
	m.Run(10 * time.Second)
	player.SetLink("rtt=40ms")
	m.Run(20 * time.Second)
	// Output:
	// p1 is poor
	// p1 is strained
	// p1 is good
}

func ExampleConfig_Grade() {
	fmt.Println(governor.Config{}.Grade(governor.Link{Ping: 30 * time.Millisecond, Loss: 0.1}))
	// Output: strained
}
