package ecs

import (
	"cmp"
	"fmt"
	"time"
)

const (
	maxTickRate = 240
	// MaxTicksPerInput bounds the inputs that one packet carries.
	MaxTicksPerInput = 8
)

// Rates says how many times a second each thing happens.
type Rates struct {
	Simulate  int // ticks; 60 by default
	Replicate int // snapshots to each client; 20 by default
	Input     int // input packets from each client; 30 by default
}

// TickRates changes the game's rates; a zero keeps its default. Replicate and
// Input must each divide Simulate.
func TickRates(rates Rates) Option {
	return func(g *Game) error {
		r := Rates{cmp.Or(rates.Simulate, g.rates.Simulate), cmp.Or(rates.Replicate, g.rates.Replicate), cmp.Or(rates.Input, g.rates.Input)}
		switch {
		case min(r.Simulate, r.Replicate, r.Input) < 1 || r.Simulate > maxTickRate:
			return fmt.Errorf("rates %+v must be from 1 to %d", r, maxTickRate)
		case r.Simulate%r.Replicate != 0 || r.Simulate%r.Input != 0:
			return fmt.Errorf("in rates %+v, Replicate and Input must each divide Simulate", r)
		case r.TicksPerInput() > MaxTicksPerInput:
			return fmt.Errorf("in rates %+v, Input must be at least Simulate/%d", r, MaxTicksPerInput)
		}
		g.rates = r
		return nil
	}
}

// Rates returns the game's rates.
func (g *Game) Rates() Rates { return g.rates }

// Tick returns the length of a tick.
func (r Rates) Tick() time.Duration { return time.Second / time.Duration(r.Simulate) }

// TicksPerFrame returns the number of ticks from one snapshot to the next.
func (r Rates) TicksPerFrame() int { return r.Simulate / r.Replicate }

// TicksPerInput returns the number of ticks from one input packet to the next.
func (r Rates) TicksPerInput() int { return r.Simulate / r.Input }
