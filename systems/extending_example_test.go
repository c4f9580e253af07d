package systems_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// exiting stands in for a test's *testing.T.
type exiting struct{}

func (exiting) Helper()                           {}
func (exiting) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

// A marked enemy shows to the player who marked it, however far away it is.
func ExampleReveal() {
	type Marked struct{ By ecs.SeatID }
	game := field(
		ecs.Component[Marked](ecs.ServerOnly), systems.Interest[position](),
		systems.Reveal(func(_ *ecs.World, viewer *ecs.Seat, _ ecs.Entity, m Marked) bool { return m.By == viewer.ID() }),
	)
	match := sessiontest.New(exiting{}, game, sessiontest.Config{})
	hunter, other := join(match), join(match)
	prey := match.World().Spawn(position{X: 5000}, Marked{By: hunter.Seat().ID()})
	match.Run(time.Second)
	fmt.Println(sees(hunter, prey), sees(other, prey))

	ecs.Get[Marked](match.World(), prey).By = other.Seat().ID()
	match.Run(time.Second)
	fmt.Println(sees(hunter, prey), sees(other, prey))
	// Output:
	// true false
	// false true
}

// With no Interest, a filter is the whole rule: here, rooms in place of distance.
func ExampleFilter_rooms() {
	type Room struct{ Number uint8 }
	game := field(ecs.Component[Room](), systems.Filter(func(w *ecs.World, viewer *ecs.Seat, _ ecs.Entity, room Room) bool {
		own, _ := ecs.Read[Room](w, viewer.Viewpoint())
		return own == room
	}))
	match := sessiontest.New(exiting{}, game, sessiontest.Config{})
	player := join(match)
	here, there := match.World().Spawn(position{X: 5000}, Room{0}), match.World().Spawn(position{}, Room{1})
	match.Run(time.Second)
	fmt.Println(sees(player, here), sees(player, there))
	// Output: true false
}

// When the budget is short, whatever is after a player goes first to that player.
func ExamplePriority() {
	type Chasing struct{ Seat ecs.SeatID }
	game := field(
		ecs.Component[Chasing](ecs.ServerOnly), systems.Budget(8000),
		systems.Priority(func(_ *ecs.World, viewer *ecs.Seat, _ ecs.Entity, c Chasing, usual float32) float32 {
			if c.Seat == viewer.ID() {
				return 16 * usual
			}
			return usual
		}),
	)
	match := sessiontest.New(exiting{}, game, sessiontest.Config{})
	chased, other := join(match), join(match)
	for range 300 {
		match.World().Spawn(position{}, restless{})
	}
	wolf := match.World().Spawn(position{}, restless{}, Chasing{chased.Seat().ID()})
	match.Run(2 * time.Second)
	fmt.Println(updates(match, chased, 3*time.Second)[wolf] > 4*updates(match, other, 3*time.Second)[wolf])
	// Output: true
}

// A pass can measure what each player is sent.
func ExampleAfterSnapshot() {
	var snapshots, bytes int
	var sawSelf bool
	game := field(systems.AfterSnapshot(func(_ *ecs.World, sent systems.Snapshot) {
		snapshots, bytes, sawSelf = snapshots+1, bytes+sent.Bytes, sent.Sees(sent.Seat.Controls())
	}))
	match := sessiontest.New(exiting{}, game, sessiontest.Config{})
	match.RunUntil(time.Second, match.Join(client.Bot{}).Joined)
	snapshots, bytes = 0, 0
	before := match.Session().Stats().BytesOut
	match.Run(time.Second)
	fmt.Println(snapshots, sawSelf, uint64(bytes) == match.Session().Stats().BytesOut-before)
	// Output: 20 true true
}
