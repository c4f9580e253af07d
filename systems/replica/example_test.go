package replica_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// Each player has a wallet that nobody else gets.
func Example() {
	type Wallet struct {
		Owner ecs.SeatID
		Coins uint32
	}
	game := ecs.Define("bank",
		systems.Replicated(systems.Delivery[Wallet]{
			Poll: systems.Manual,
			Interest: func(_ *ecs.World, viewer *ecs.Seat, _ string, wallet *Wallet) bool {
				return viewer.ID() == wallet.Owner
			},
		}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { systems.NewReplica(w, seat.Player(), Wallet{seat.ID(), 100}) }),
		ecs.OnLeave(func(w *ecs.World, seat *ecs.Seat) { systems.ReplicaNamed[Wallet](w, seat.Player()).Destroy(w) }),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{}) // in a test, pass its t
	ann, bob := match.JoinAs("ann", game, client.Bot{}), match.JoinAs("bob", game, client.Bot{})
	client.Listen(ann.Client, "ann", func(wallet *client.Replica[Wallet]) {
		wallet.OnChange = func(field string, old *Wallet) { fmt.Println(field, old.Coins, "to", wallet.Value.Coins) }
	})
	match.Run(time.Second)
	systems.ReplicaNamed[Wallet](match.World(), "ann").Write(match.World()).Coins += 50
	match.Run(time.Second)

	_, seen := client.ReplicaOf[Wallet](bob.Client, "ann")
	fmt.Println("bob sees it:", seen)
	// Output:
	// Coins 100 to 150
	// bob sees it: false
}
