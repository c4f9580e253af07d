package docs

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// The game of the vectors has a field of every coding, and gives rise to every kind of record.
// Its numbers are sums of few powers of two, so that no machine rounds them differently.

type Pos struct {
	X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
}

type Vel struct {
	X, Y float32 `net:"min=-64,max=64,step=1/16"`
}

type Pose struct {
	Yaw  float32    `net:"angle,lerp"`
	Tilt [4]float32 `net:"quat"`
}

type Stance struct {
	Crouched, Armed bool
	Ammo            uint8 `net:"max=30"`
}

type Pack struct {
	Target ecs.Entity
	Gold   int64
	Slots  [5]int8 `net:"min=-1,max=9"`
}

type Input struct {
	DX   float32 `net:"min=-1,max=1,step=1/64"`
	Jump bool    `net:"pulse"`
}

type Say struct {
	Text string `net:"len=32"`
}

type Said struct {
	By   ecs.Entity
	Text string `net:"len=32"`
}

type Flash struct {
	At Pos
}

type Board struct {
	Round uint8
	Rows  []struct {
		Name  string `net:"len=16"`
		Score int16  `net:"min=-10,max=100"`
	} `net:"len=4"`
}

const vectorRate = 64

var vectorGame = ecs.Define("vectors",
	ecs.TickRates(ecs.Rates{Simulate: vectorRate, Replicate: 16, Input: 32}),
	ecs.Component[Pos](ecs.Predicted, ecs.Rewound),
	ecs.Component[Vel](),
	ecs.Velocity[Pos, Vel](),
	ecs.Component[Pose](),
	ecs.Component[Stance](),
	ecs.Component[Pack](ecs.OwnerOnly),
	ecs.Input[Input](),
	ecs.Event[Said](),
	ecs.Event[Flash](ecs.High),
	ecs.ClientEvent(func(w *ecs.World, from *ecs.Seat, say Say) { ecs.Emit(w, Said{from.Controls(), say.Text}) }, ecs.Guard[Say]{PerSecond: 2, Open: true}),
	systems.Replicated(systems.Delivery[Board]{}),
	systems.Interest[Pos](systems.Ring{Radius: 40, Hz: 16}, systems.Ring{Radius: 200, Hz: 8}),
	ecs.OnStart(func(w *ecs.World) {
		w.Spawn(Pos{10, -3}, Vel{2, 0.5}, Pose{Yaw: 3, Tilt: [4]float32{0.5, -0.5, 0.5, 0.5}})
		w.Spawn(Pos{100, 20}, Vel{-4, 0}, Stance{Armed: true, Ammo: 30})
		w.Spawn(Pos{-5, 5})
		systems.NewReplica(w, "board", Board{Round: 1})
	}),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
		seat.Control(w.Spawn(Pos{}, Pack{Gold: -1 << 40, Slots: [5]int8{-1, 9}}))
	}),
	ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, in *Input, at *Pos) { at.X += 4 * in.DX / vectorRate })
	}),
	ecs.Server(drift, script),
)

func drift(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, at *Pos, v *Vel) {
		v.Y -= 0.125
		at.X, at.Y = at.X+v.X/vectorRate, at.Y+v.Y/vectorRate
	})
	ecs.Each(w, func(_ ecs.Entity, p *Pose) { p.Yaw += float32(w.Tick()) / 1024 })
}

func script(w *ecs.World) {
	board := systems.ReplicaNamed[Board](w, "board")
	switch w.Tick() {
	case 22:
		ecs.Each(w, func(e ecs.Entity, s *Stance) {
			s.Crouched, s.Ammo = true, 27
			ecs.Each(w, func(_ ecs.Entity, p *Pack) { p.Target, p.Slots[4] = e, 3 })
		})
		ecs.Emit(w, Flash{Pos{1.5, -2}})
	case 30:
		b := board.Write(w)
		b.Rows = slices.Grow(b.Rows, 1)[:1]
		b.Rows[0].Name, b.Rows[0].Score = "Zoë", -3
	case 38:
		ecs.Each(w, func(e ecs.Entity, _ *Pos) { w.Despawn(e) }, ecs.Without[Vel](), ecs.Without[Pack]())
	case 46:
		board.Destroy(w)
	}
}
