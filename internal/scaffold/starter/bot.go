package main

import (
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

// bot plays from what a player sees. It chases when it is It, and otherwise wanders.
func bot(v *client.View) Input {
	w, heading := v.World(), client.Memory[Input](v)
	at, _ := ecs.Read[Pos](w, v.Me())
	switch {
	case ecs.Has[It](w, v.Me()):
		runners := ecs.SpaceOf[Pos](w, ecs.Without[It]())
		prey, _ := ecs.Read[Pos](w, runners.Nearest(ecs.Vec3{X: at.X, Y: at.Y}, 2*edge, nil))
		return toward(at, prey)
	case v.Rand().IntN(60) == 0:
		*heading = toward(at, Pos{edge * (2*v.Rand().Float32() - 1), edge * (2*v.Rand().Float32() - 1)})
	}
	return *heading
}

func toward(from, to Pos) Input {
	dx, dy := to.X-from.X, to.Y-from.Y
	distance := max(ecs.Vec3{X: dx, Y: dy}.Len(), 1)
	return Input{dx / distance, dy / distance}
}
