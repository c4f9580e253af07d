package ecs

import (
	"fmt"
	"slices"
)

// Stage is a place in the server's tick.
type Stage int8

const (
	// BeforeSystems is after the tick's inputs and clients' events are in, and before any system.
	BeforeSystems Stage = iota - 1
	amongSystems
	// AfterSystems is after the last system.
	AfterSystems
	// BeforeFrame is after that, and only on the ticks whose state is sent to clients.
	BeforeFrame
)

// Pass declares [Server] systems that run at a stage of the tick, wherever they are
// declared: a library's, for example. Within a stage they run in the order of their declaration.
func Pass(stage Stage, systems ...func(*World)) Option {
	if stage < BeforeSystems || stage > BeforeFrame {
		return func(*Game) error { return fmt.Errorf("there is no stage %d", stage) }
	}
	return addSystems(systems, System{OnServer: true, stage: stage})
}

func (g *Game) orderSystems() {
	var ordered []System
	for stage := BeforeSystems; stage <= BeforeFrame; stage++ {
		for _, system := range g.systems {
			if system.stage == stage {
				ordered = append(ordered, system)
			}
		}
	}
	g.systems = slices.Clip(ordered)
}

func (s *System) isDue(w *World) bool {
	return s.stage != BeforeFrame || w.tick%uint64(w.game.rates.TicksPerFrame()) == 0
}
