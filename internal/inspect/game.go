package inspect

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/motion"
)

// description is what the page needs to know of a game, once.
type description struct {
	Name              string
	TickRate, FrameHz int
	// Axes is how many the position component has, or zero if there is none.
	Axes  int
	Rings []ring
	// Walls are the occluders of line of sight, as their lowest and highest corners.
	Walls [][2]point
	// Replay is set if the page shows a recording.
	Replay *timeline `json:",omitempty"`
}

type ring struct {
	Kind   string
	Radius number
	Hz     float64
}

func describe(game *ecs.Game) description {
	rates := game.Rates()
	d := description{Name: game.Name(), TickRate: rates.Simulate, FrameHz: rates.Replicate, Rings: []ring{}, Walls: [][2]point{}}
	if position := motion.NewRules(game).Position; position != nil {
		axes, _ := position.Axes()
		d.Axes = len(axes)
	}
	for _, cadence := range ecs.Extension[interest.Rules](game).Cadences() {
		kind := game.Components()[cadence.Component].Plan.Name
		for i, radius := range cadence.Radii {
			d.Rings = append(d.Rings, ring{kind, number(radius), float64(rates.Replicate) / float64(cadence.Periods[i])})
		}
	}
	for _, box := range ecs.Extension[interest.Occlusion](game).Boxes {
		d.Walls = append(d.Walls, [2]point{pointOf(box.Min), pointOf(box.Max)})
	}
	return d
}
