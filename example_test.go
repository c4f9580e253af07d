package tickwire_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type Pos struct {
	X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
}

type Health struct {
	HP uint8 `net:"max=100"`
}

type Input struct {
	DX, DY float32 `net:"min=-1,max=1,step=1/64"`
	Punch  bool    `net:"pulse"` // fires once: never repeated to cover a gap
}

var Game = ecs.Define("punch",
	ecs.Component[Pos](ecs.Predicted),
	ecs.Component[Health](ecs.OwnerOnly),
	ecs.Input[Input](),
	systems.Interest[Pos](systems.Ring{Radius: 40, Hz: 20}, systems.Ring{Radius: 200, Hz: 5}),
	ecs.OnJoin(spawn),
	ecs.Shared(move),
	ecs.Server(punch),
)

func spawn(w *ecs.World, seat *ecs.Seat) {
	seat.Control(w.Spawn(Pos{X: float32(seat.ID())}, Health{HP: 100}))
}

func move(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, in *Input, p *Pos) {
		p.X += 6 * in.DX * w.Dt()
		p.Y += 6 * in.DY * w.Dt()
	})
}

func punch(w *ecs.World) {
	ecs.Each2(w, func(me ecs.Entity, in *Input, p *Pos) {
		if !in.Punch {
			return
		}
		victim := ecs.SpaceOf[Pos](w).Nearest(ecs.Vec3{X: p.X, Y: p.Y}, 2, func(e ecs.Entity) bool { return e != me })
		if health := ecs.Get[Health](w, victim); health != nil {
			health.HP -= min(health.HP, 10)
		}
	})
}

// boxer is a bot that stands still and punches twice a second.
func boxer(v *client.View) Input { return Input{Punch: v.Tick()%30 == 0} }

// A whole game, played by two real clients in virtual time.
func Example() {
	match := sessiontest.New(fatal{}, Game, sessiontest.Config{Link: "rtt=60ms,loss=1%"})
	attacker, victim := match.Join(client.BotOf(boxer)), match.Join(client.Bot{})
	match.Run(10 * time.Second)

	health, _ := ecs.Read[Health](victim.View().World(), victim.View().Me())
	fmt.Println("the victim's health:", health.HP)
	fmt.Println("the attacker sees the victim:", ecs.Has[Pos](attacker.View().World(), victim.View().Me()))
	fmt.Println("and its health:", ecs.Has[Health](attacker.View().World(), victim.View().Me()))
	// Output:
	// the victim's health: 0
	// the attacker sees the victim: true
	// and its health: false
}

// This is all of a game's main function. The binary has demo, serve, bots and bench.
func ExampleMain() {
	tickwire.Main(Game, boxer)
}

// fatal stands in for a test's *testing.T.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
