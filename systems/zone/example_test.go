package zone_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// Only those in the lair know how its dragon fares.
func Example() {
	type Position struct{ X, Y float32 }
	type Dragon struct{ Health uint16 }
	game := ecs.Define("lair",
		ecs.Component[Position](), systems.Zones[Position](), systems.Replicated(systems.Delivery[Dragon]{}),
		systems.OnEnter(func(_ *ecs.World, zone string, _ ecs.Entity) { fmt.Println("entered the", zone) }),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Position{})) }),
		ecs.OnStart(func(w *ecs.World) {
			systems.SetZone(w, "lair", systems.SphereShape(ecs.Vec3{X: 100}, 20))
			systems.NewReplica(w, "dragon", Dragon{5000}).Bind(w, "lair")
		}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{}) // in a test, pass its t
	player := match.Join(client.Bot{})
	match.Run(time.Second)
	fmt.Println(client.ReplicaOf[Dragon](player.Client, "dragon"))
	ecs.Get[Position](match.World(), player.Seat().Controls()).X = 90
	match.Run(time.Second)
	fmt.Println(client.ReplicaOf[Dragon](player.Client, "dragon"))
	// Output:
	// {0} false
	// entered the lair
	// {5000} true
}
