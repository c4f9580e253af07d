package ecs

import (
	"math"

	"github.com/tickwire/tickwire/wire"
)

// cluster sorts spawns into regions by where they start.
type cluster struct {
	position ComponentID
	axes     []wire.Scalar
	perCell  float64
}

// Cluster gives neighbouring ids to the many entities of a kind that spawn in one
// cell of this width, so that passes over a part of the world touch few pages.
// It changes nothing but ids, and is for use within an [Option].
func (g *Game) Cluster(position *ComponentInfo, cellWidth float32) error {
	axes, err := position.Axes()
	g.cluster = cluster{position.ID, axes, 1 / float64(cellWidth)}
	return err
}

// region is never zero.
func (c *cluster) region(position []byte) uint32 {
	var region uint64
	for _, axis := range c.axes {
		// A cell out of range, or NaN, would convert differently on different machines.
		if cell := math.Floor(axis.Number(position) * c.perCell); math.Abs(cell) < math.MaxInt32 {
			region = chain(region, uint64(int64(cell)))
		}
	}
	return uint32(region>>32) | 1
}
