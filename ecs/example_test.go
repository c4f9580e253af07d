package ecs_test

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
)

func Example() {
	type Pos struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
	}
	type Input struct {
		DX float32 `net:"min=-1,max=1,step=1/64"`
	}
	game := ecs.Define("walk",
		ecs.Component[Pos](ecs.Predicted),
		ecs.Input[Input](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Pos{})) }),
		ecs.Shared(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, in *Input, p *Pos) { p.X += 6 * in.DX * w.Dt() })
		}),
	)

	// A session does the rest for real players.
	w := ecs.NewWorld(game, ecs.Settings{})
	seat, _ := w.Join("ann")
	ecs.Get[Input](w, seat.Controls()).DX = 1
	for range 60 {
		w.Step()
	}
	fmt.Printf("%.1f\n", ecs.Get[Pos](w, seat.Controls()).X)
	// Output: 6.0
}

func ExampleEach() {
	type Fuse struct{ Ticks uint8 }
	type Wet struct{}
	w := ecs.NewWorld(ecs.Define("bombs", ecs.Component[Fuse](), ecs.Component[Wet]()), ecs.Settings{})
	w.Spawn(Fuse{1})
	w.Spawn(Fuse{2})
	w.Spawn(Fuse{1}, Wet{})

	ecs.Each(w, func(e ecs.Entity, fuse *Fuse) {
		if fuse.Ticks--; fuse.Ticks == 0 {
			w.Despawn(e)
		}
	}, ecs.Without[Wet]())
	fmt.Println(ecs.Count(w), "left")
	// Output: 2 left
}

func ExampleColumn() {
	type Heat float32
	w := ecs.NewWorld(ecs.Define("forge", ecs.Component[Heat]()), ecs.Settings{})
	w.Spawn(Heat(100))
	w.Spawn(Heat(40))

	for table := range ecs.Tables(w, ecs.With[Heat]()) {
		heats := ecs.Column[Heat](table)
		for i := range heats {
			heats[i] /= 2
		}
		fmt.Println(heats)
	}
	// Output: [50 20]
}

func ExampleSpaceOf() {
	type Pos struct{ X, Y float32 }
	w := ecs.NewWorld(ecs.Define("range", ecs.Component[Pos]()), ecs.Settings{})
	shooter, target := w.Spawn(Pos{0, 0}), w.Spawn(Pos{10, 0})

	shot := ecs.Ray{Direction: ecs.Vec3{X: 1}, Length: 100, Radius: 0.5}
	hit, distance := ecs.SpaceOf[Pos](w).Cast(shot, func(e ecs.Entity) bool { return e != shooter })
	fmt.Println(hit == target, distance)
	// Output: true 9.5
}

func ExampleRestore() {
	type Score struct{ Red, Blue uint16 }
	game := ecs.Define("match", ecs.Resource(Score{}))
	w := ecs.NewWorld(game, ecs.Settings{Seed: 7})
	ecs.ResourceOf[Score](w).Red = 3

	restored, err := ecs.Restore(game, w.Save(nil))
	if err != nil {
		panic(err)
	}
	fmt.Println(*ecs.ResourceOf[Score](restored), restored.Rand().Uint64() == w.Rand().Uint64())
	// Output: {3 0} true
}
