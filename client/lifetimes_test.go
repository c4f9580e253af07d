package client_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

func TestSpawnsAndRemovalsKeepToTheTimeline(t *testing.T) {
	s := stage(t, walkers, "rtt=100ms", client.Bot{})
	type life struct {
		entity     ecs.Entity
		born, died uint64
	}
	var lives []life
	indexes := map[uint32]bool{}
	for range 3000 {
		if w := s.World(); w.Tick()%12 == 11 {
			if last := len(lives) - 1; last >= 0 {
				w.Despawn(lives[last].entity)
				lives[last].died = w.Tick() + 1
			}
			e := w.Spawn(spot{X: float32(len(lives))})
			lives, indexes[e.Index()] = append(lives, life{e, w.Tick() + 1, math.MaxUint64}), true
		}
		s.Step()
		at := uint64(s.player.View().OthersTick())
		for i, l := range lives {
			if alive := l.born <= at && at < l.died; alive != s.screen().Alive(l.entity) {
				t.Fatalf("life %+v is wrongly shown or hidden at tick %d", l, at)
			} else if alive {
				require.InDelta(t, i, s.drawn(l.entity), 1e-6)
			}
		}
	}
	assert.Less(t, len(indexes), len(lives), "indexes were reused")
}

func TestAClientThatNeverDrawsKeepsLittle(t *testing.T) {
	s := stage(t, walkers.With(ecs.Server(func(w *ecs.World) {
		if w.Tick()%3 == 0 {
			ecs.Each(w, func(e ecs.Entity, _ *drift) { w.Despawn(e) })
			for range 10 {
				w.Spawn(spot{}, drift{})
			}
		}
	})), "rtt=100ms", client.Bot{})
	// Losing every other snapshot defeats a sweep that waits for round frame numbers.
	s.player.Tap = func([]byte) bool { return s.World().Tick()%6 != 0 }
	heapAfter := func(d time.Duration) float64 {
		s.Run(d)
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	settled := heapAfter(30 * time.Second)
	assert.Less(t, heapAfter(2*time.Minute)-settled, 500e3)
	assert.LessOrEqual(t, ecs.Count(s.screen(), ecs.With[spot]()), 21)
}
