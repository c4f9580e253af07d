package benchmarks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire"
)

type (
	storePos struct {
		X, Y float32 `net:"min=-4096,max=4096,step=1/64,lerp"`
	}
	storeVel struct {
		X, Y float32 `net:"min=-32,max=32,step=1/8"`
	}
	storeTag struct{}
)

var storeGame = ecs.Define("store",
	ecs.Component[storePos](), ecs.Component[storeVel](), ecs.Component[storeTag](), ecs.Server(storeMove))

func storeMove(w *ecs.World) {
	for t := range ecs.Tables(w, ecs.With[storePos](), ecs.With[storeVel]()) {
		positions := ecs.Column[storePos](t)
		for i, v := range ecs.Column[storeVel](t)[:len(positions)] {
			positions[i].X += v.X
			positions[i].Y += v.Y
		}
	}
}

// storeWorld scatters entities at random, one to every 100 square metres.
func storeWorld(movers, motionless int, options ...ecs.Option) (w *ecs.World, entities []ecs.Entity) {
	w = ecs.NewWorld(storeGame.With(options...), ecs.Settings{Seed: 1})
	side := 10 * float32(math.Sqrt(float64(movers+motionless)))
	place := func() storePos { return storePos{w.Rand().Float32() * side, w.Rand().Float32() * side} }
	w.Run(func(w *ecs.World) {
		for range movers {
			entities = append(entities, w.Spawn(place(), storeVel{0.125, -0.125}))
		}
		for range motionless {
			entities = append(entities, w.Spawn(place()))
		}
	})
	return w, entities
}

func storeReportEach(b *testing.B, count int, unit string) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(count), "ns/"+unit)
}

// atStoreSizes runs a benchmark whose op is a pass over all of a world's entities.
func atStoreSizes(b *testing.B, run func(*testing.B, *ecs.World, []ecs.Entity)) {
	atSizes(b, "entities", []int{1000, 10_000, 100_000}, func(b *testing.B, count int) {
		w, entities := storeWorld(count, 0)
		run(b, w, entities)
		storeReportEach(b, count, "entity")
	})
}

func BenchmarkStoreColumnLoop(b *testing.B) {
	atStoreSizes(b, func(b *testing.B, w *ecs.World, _ []ecs.Entity) {
		for b.Loop() {
			storeMove(w)
		}
	})
}

func BenchmarkStoreEach2(b *testing.B) {
	atStoreSizes(b, func(b *testing.B, w *ecs.World, _ []ecs.Entity) {
		for b.Loop() {
			ecs.Each2(w, func(_ ecs.Entity, p *storePos, v *storeVel) { p.X, p.Y = p.X+v.X, p.Y+v.Y })
		}
	})
}

func BenchmarkStoreRandom(b *testing.B) {
	run := func(name string, pass func(*ecs.World, []ecs.Entity)) {
		b.Run(name, func(b *testing.B) {
			atStoreSizes(b, func(b *testing.B, w *ecs.World, entities []ecs.Entity) {
				w.Rand().Shuffle(len(entities), func(i, j int) { entities[i], entities[j] = entities[j], entities[i] })
				for b.Loop() {
					pass(w, entities)
				}
			})
		})
	}
	run("Get", func(w *ecs.World, entities []ecs.Entity) {
		for _, e := range entities {
			ecs.Get[storePos](w, e).X++
		}
	})
	run("Getter", func(w *ecs.World, entities []ecs.Entity) {
		positions := ecs.GetterOf[storePos](w)
		for _, e := range entities {
			positions.Get(e).X++
		}
	})
	run("Read", func(w *ecs.World, entities []ecs.Entity) {
		for _, e := range entities {
			if at, ok := ecs.Read[storePos](w, e); !ok || at.X < 0 {
				panic("an entity is misplaced")
			}
		}
	})
}

// BenchmarkStoreOpenQuery opens a query that matches one entity, in a world of many archetypes.
func BenchmarkStoreOpenQuery(b *testing.B) {
	type mark[Digit any] struct{}
	game := storeGame.With(
		ecs.Component[mark[[0]int]](), ecs.Component[mark[[1]int]](), ecs.Component[mark[[2]int]](), ecs.Component[mark[[3]int]](), ecs.Component[mark[[4]int]](),
		ecs.Component[mark[[5]int]](), ecs.Component[mark[[6]int]](), ecs.Component[mark[[7]int]](), ecs.Component[mark[[8]int]](), ecs.Component[mark[[9]int]]())
	marks := []any{
		mark[[0]int]{}, mark[[1]int]{}, mark[[2]int]{}, mark[[3]int]{}, mark[[4]int]{},
		mark[[5]int]{}, mark[[6]int]{}, mark[[7]int]{}, mark[[8]int]{}, mark[[9]int]{},
	}
	atSizes(b, "archetypes", []int{10, 100, 1000}, func(b *testing.B, archetypes int) {
		w := ecs.NewWorld(game, ecs.Settings{})
		w.Spawn(storePos{}, storeVel{})
		for number := range archetypes - 1 {
			components := []any{storePos{}}
			for digit, mark := range marks {
				if number>>digit&1 != 0 {
					components = append(components, mark)
				}
			}
			w.Spawn(components...)
		}
		for b.Loop() {
			ecs.Each2(w, func(ecs.Entity, *storePos, *storeVel) {})
		}
	})
}

func BenchmarkStoreSpawnAndDespawn(b *testing.B) {
	atStoreSizes(b, func(b *testing.B, w *ecs.World, entities []ecs.Entity) {
		churn := func() {
			for _, e := range entities {
				w.Despawn(e)
			}
			for i := range entities {
				entities[i] = w.Spawn(storePos{X: float32(i)}, storeVel{Y: float32(i)})
			}
		}
		for b.Loop() {
			churn()
		}
	})
}

func BenchmarkStoreAddAndRemoveTag(b *testing.B) {
	atStoreSizes(b, func(b *testing.B, w *ecs.World, entities []ecs.Entity) {
		for b.Loop() {
			for _, e := range entities {
				ecs.Add(w, e, storeTag{})
			}
			for _, e := range entities {
				ecs.Remove[storeTag](w, e)
			}
		}
	})
}

// BenchmarkSpace searches 20 m around an entity. A game with interest gives neighbours adjacent ids, and one without has them scattered.
func BenchmarkSpace(b *testing.B) {
	b.Run("scattered", func(b *testing.B) { benchmarkSpace(b) })
	b.Run("interest", func(b *testing.B) { benchmarkSpace(b, systems.Interest[storePos](systems.Ring{Radius: 100, Hz: 20})) })
}

func benchmarkSpace(b *testing.B, options ...ecs.Option) {
	for _, count := range []int{1000, 10_000, 100_000} {
		w, entities := storeWorld(100, count-100, options...)
		space, found := ecs.SpaceOf[storePos](w), 0
		for _, query := range []struct {
			name string
			run  func(ecs.Vec3)
		}{
			{"within", func(at ecs.Vec3) {
				for range space.Within(at, 20) {
					found++
				}
			}},
			{"nearest", func(at ecs.Vec3) { space.Nearest(at.Add(ecs.Vec3{X: 3}), 20, nil) }},
			{"cast", func(at ecs.Vec3) {
				space.Cast(ecs.Ray{Origin: at.Add(ecs.Vec3{X: 1}), Direction: ecs.Vec3{X: 1, Y: 1}, Length: 50, Radius: 0.5}, nil)
			}},
			{"refresh", func(ecs.Vec3) { w.Step(); ecs.SpaceOf[storePos](w) }},
		} {
			b.Run(fmt.Sprintf("%s/entities=%d", query.name, count), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				query.run(ecs.Vec3{})
				for b.Loop() {
					at, _ := space.Position(entities[random.IntN(count)])
					query.run(at)
				}
			})
		}
	}
}

// BenchmarkCapture includes the tick that moves the entities.
func BenchmarkCapture(b *testing.B) {
	for _, size := range []struct{ movers, motionless int }{{100, 0}, {10_000, 0}, {100, 100_000}} {
		b.Run(fmt.Sprintf("movers=%d/motionless=%d", size.movers, size.motionless), func(b *testing.B) {
			w, _ := storeWorld(size.movers, size.motionless)
			frames := ecs.NewFrames(w)
			tick := func() {
				if w.Tick()%1024 == 0 { // turn back, to stay in range
					ecs.Each(w, func(_ ecs.Entity, v *storeVel) { v.X, v.Y = -v.X, -v.Y })
				}
				w.Step()
				frames.Capture(w.Tick())
			}
			for range 2048 {
				tick()
			}
			for b.Loop() {
				tick()
			}
		})
	}
}

func BenchmarkSave(b *testing.B) {
	w, _ := storeWorld(10_000, 0)
	save := w.Save(nil)
	b.SetBytes(int64(len(save)))
	for b.Loop() {
		save = w.Save(save[:0])
	}
}

func BenchmarkRestore(b *testing.B) {
	w, _ := storeWorld(10_000, 0)
	save := w.Save(nil)
	b.SetBytes(int64(len(save)))
	for b.Loop() {
		_, err := ecs.Restore(storeGame, save)
		require.NoError(b, err)
	}
}

func BenchmarkPlan(b *testing.B) {
	benchmarkPlan(b, "pose", struct {
		X, Y, Z    float32 `net:"min=-512,max=512,step=1/64"`
		Yaw, Pitch float32 `net:"angle"`
	}{1, 2, 3, 0.5, -0.5})
	benchmarkPlan(b, "integers", struct {
		Health uint8 `net:"max=100"`
		Score  int16 `net:"min=-999,max=999"`
		Flags  uint32
		Alive  bool
		Target ecs.Entity
	}{90, -3, 7, true, wire.NewEntity(5, 1)})
	benchmarkPlan(b, "exact", struct{ X, Y, Z, U, V float32 }{1, 2, 3, 4, 5})
	benchmarkPlan(b, "float64", struct {
		X, Y, Z, U, V float64 `net:"min=-512,max=512,step=1/64"`
	}{1, 2, 3, 4, 5})
	benchmarkPlan(b, "quaternion", struct {
		Q [4]float32 `net:"quat"`
	}{[4]float32{0.1, 0.7, 0.1, 0.7}})
}

func benchmarkPlan[T any](b *testing.B, name string, value T) {
	plan := ecs.Define(name, ecs.Component[T]()).Layers()[0].Plan
	var page [wire.PageSize]T
	for slot := range page {
		page[slot] = value
	}
	rows, lanes := make([]wire.Row, len(plan.Lanes)), make([]int32, len(plan.Lanes))
	plan.Quantize(lanes, wire.Bytes(&value))
	b.Run("QuantizePage/"+name, func(b *testing.B) {
		for b.Loop() {
			plan.QuantizePage(rows, wire.Bytes(&page), math.MaxUint64)
		}
		storeReportEach(b, wire.PageSize, "entity")
	})
	b.Run("Dequantize/"+name, func(b *testing.B) {
		for b.Loop() {
			plan.Dequantize(wire.Bytes(&value), lanes)
		}
	})
}
