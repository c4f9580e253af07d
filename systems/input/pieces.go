package input

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

// Pieces returns the structs that a client sends for each tick, in the order of their lanes.
func Pieces(game *ecs.Game) (plans []*wire.Plan) {
	r := newLayout(game)
	for _, p := range append([]piece{r.input, r.stamp}, r.claims...) {
		if p.Plan != nothing {
			plans = append(plans, p.Plan)
		}
	}
	return plans
}
