// Pickups is a casual-tier game: each client moves its own player over a field
// of 5,000 gems, and the server checks the moves and keeps the score.
//
//	go run ./examples/pickups demo
package main

import (
	"embed"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

//go:embed web
var web embed.FS

func main() { tickwire.Main(Game, bot, tickwire.Page(web, "web")) }

// bot runs to the nearest gem, and picks another once that one is gone.
func bot(v *client.View) Input {
	w, gem := v.World(), client.Memory[ecs.Entity](v)
	me, playing := ecs.Read[Pos](w, v.Me())
	if !playing {
		return Input{}
	}
	if !w.Alive(*gem) {
		*gem = ecs.SpaceOf[Pos](w, ecs.With[Gem]()).Nearest(me.vec(), sight, nil)
	}
	goal, _ := ecs.Read[Pos](w, *gem) // with none in sight, the middle of the field
	way := goal.vec().Sub(me.vec()).Unit()
	return Input{DX: way.X, DY: way.Y}
}
