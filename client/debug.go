package client

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// Debug takes away what hides the network, to show what each part does. It changes only [View.World].
type Debug struct {
	// NoPrediction draws what the player owns as the newest snapshot has it, a round trip late.
	NoPrediction bool
	// NoInterpolation draws others at the time of the newest snapshot, so that they move in steps.
	NoInterpolation bool
}

// SetDebug takes effect at the next [Client.Update].
func (c *Client) SetDebug(debug Debug) {
	if c.debug.NoInterpolation && !debug.NoInterpolation {
		c.viewClock.speed = 0 // a stopped clock jumps to where it belongs
	}
	c.debug = debug
}

// moveView sets the time at which others are drawn. Inputs carry that time, so shots are judged fairly either way.
func (c *Client) moveView(now time.Duration) {
	if c.viewClock.update(now); c.debug.NoInterpolation {
		c.viewClock.tick = float64(c.mirror.Newest()) * c.viewClock.ticksPerFrame
	}
}

func (c *Client) drawOwned(w *ecs.World) {
	if c.predictor.draw(w); !c.debug.NoPrediction {
		return
	}
	for _, entry := range c.predictor.current.entries {
		t := c.mirror.Track(entry.entity)
		if t == nil {
			w.Despawn(entry.entity)
			continue
		}
		sample, _ := t.Newest()
		for _, part := range t.Shape.Parts {
			if value := w.Raw().Bytes(t.Entity, part.Component); value != nil {
				part.Plan.Dequantize(value, part.Of(sample))
			}
		}
	}
}
