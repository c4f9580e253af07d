package systems_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// A player aims at a runner on its screen, and hits if its link is within the cap.
func ExampleSeenAlong() {
	type Position struct {
		X, Y float32 `net:"lerp"`
	}
	type Gun struct {
		Aim  ecs.Vec3
		Fire bool `net:"pulse,cooldown=0.5"`
	}
	type Score struct{ Hits uint8 }
	game := ecs.Define("range",
		ecs.Component[Position](ecs.Rewound), ecs.Component[Score](), ecs.Input[Gun](),
		ecs.OnStart(func(w *ecs.World) { w.Spawn(Position{X: 20, Y: -20}) }),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Score{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each(w, func(_ ecs.Entity, runner *Position) { runner.Y += 8 * w.Dt() })
			ecs.Each2(w, func(me ecs.Entity, gun *Gun, score *Score) {
				if gun.Fire {
					for range systems.SeenAlong[Position](w, me, ecs.Ray{Direction: gun.Aim, Length: 100, Radius: 0.1}) {
						score.Hits++
					}
				}
			})
		}),
	)

	for _, link := range []string{"rtt=20ms", "rtt=200ms", "rtt=400ms"} {
		match := sessiontest.New(new(testing.T), game, sessiontest.Config{Link: link}) // in a test, pass its t
		player := match.Join(client.Bot{})
		match.Run(4 * time.Second)
		ecs.Each(player.View().World(), func(_ ecs.Entity, runner *Position) {
			client.SetInput(player.Client, Gun{Aim: ecs.Vec3{X: runner.X, Y: runner.Y}, Fire: true})
		})
		match.Run(time.Second)
		fmt.Println(link, "hits:", ecs.Get[Score](match.World(), player.Seat().Controls()).Hits)
	}
	// Output:
	// rtt=20ms hits: 1
	// rtt=200ms hits: 1
	// rtt=400ms hits: 0
}

// A player cannot bid more than it has.
func ExampleValidate() {
	type Purse struct{ Coins, Bid uint8 }
	type Offer struct {
		Coins uint8 `net:"max=100"`
	}
	game := ecs.Define("auction",
		ecs.Component[Purse](), ecs.Input[Offer](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Purse{Coins: 30})) }),
		systems.Validate(func(w *ecs.World, seat *ecs.Seat, offer *Offer) bool {
			purse, _ := ecs.Read[Purse](w, seat.Controls())
			offer.Coins = min(offer.Coins, purse.Coins)
			return true
		}),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, purse *Purse, offer *Offer) { purse.Bid = offer.Coins })
		}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{})
	player := match.Join(client.BotOf(func(*client.View) Offer { return Offer{Coins: 99} }))
	match.Run(time.Second)
	fmt.Println("bid:", ecs.Get[Purse](match.World(), player.Seat().Controls()).Bid)
	// Output: bid: 30
}

// Clients move themselves, and the game kicks one that keeps going too fast.
func ExampleCasual() {
	type Position struct{ X, Y float32 }
	type Pedal struct{ Speed float32 }
	game := ecs.Define("stroll",
		ecs.Component[Position](ecs.ClientOwned), ecs.Input[Pedal](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Position{})) }),
		ecs.Client(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, at *Position, pedal *Pedal) { at.X += pedal.Speed * w.Dt() })
		}),
		systems.Casual[Position](systems.Bounds{Speed: 6}),
		ecs.Server(func(w *ecs.World) {
			for seat := range w.Seats() {
				if seat.Suspicion > 10 {
					seat.Kick()
				}
			}
		}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{Link: "rtt=80ms,loss=2%"})
	walker := match.Join(client.BotOf(func(*client.View) Pedal { return Pedal{Speed: 6} }))
	speeder := match.Join(client.BotOf(func(*client.View) Pedal { return Pedal{Speed: 12} }))
	match.Run(10 * time.Second)
	fmt.Println("walker's suspicion:", walker.Seat().Suspicion)
	fmt.Println("speeder is seated:", speeder.Seat() != nil)
	// Output:
	// walker's suspicion: 0
	// speeder is seated: false
}
