package benchmarks

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/systems"
)

// standbyTicks is the ticks between two states of a standby's stream.
const standbyTicks = 3

// measureCheckpoint times each stage of a checkpoint, with ticks played between them, so that caches are as cold as in a server.
func measureCheckpoint(b *testing.B, w *ecs.World, step func()) {
	var (
		snapshot      ecs.Snapshot
		encoder       checkpoint.Encoder
		image, record []byte
	)
	samples := map[string][]float64{}
	timed := func(stage string, run func()) {
		start := time.Now()
		run()
		took := time.Since(start)
		samples[stage+"-µs"] = append(samples[stage+"-µs"], float64(took)/1e3)
	}
	sized := func(name string) { samples[name+"-B"] = append(samples[name+"-B"], float64(len(record))) }
	play := func(ticks int) {
		for range ticks {
			step()
		}
	}
	w.Copy(&snapshot)
	encoder.Full(nil, snapshot.Save(nil))
	var before, after runtime.MemStats
	for b.Loop() {
		play(standbyTicks)
		timed("copy", func() { w.Copy(&snapshot) })
		timed("save", func() { image = snapshot.Save(image[:0]) })
		timed("delta", func() { record = encoder.Delta(record[:0], image) })
		sized("delta50ms")
	}
	play(int(checkpoint.DeltaEvery.Seconds()) * w.Game().Rates().Simulate)
	runtime.ReadMemStats(&before)
	w.Copy(&snapshot)
	runtime.ReadMemStats(&after)
	image = snapshot.Save(image[:0])
	record = encoder.Delta(record[:0], image)
	sized("delta5s")
	for range 3 {
		timed("full", func() { record = encoder.Full(record[:0], image) })
		timed("restore", func() {
			decoded, err := new(checkpoint.Decoder).Decode(record)
			require.NoError(b, err)
			_, err = ecs.Restore(w.Game(), decoded)
			require.NoError(b, err)
		})
	}
	sized("full")
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
	b.ReportMetric(slices.Max(samples["copy-µs"]), "copy-max-µs")
	b.ReportMetric(float64(after.Mallocs-before.Mallocs), "copy-allocs")
	b.ReportMetric(float64(len(image)), "save-B")
	b.ReportMetric(0, "ns/op") // it would be mostly the ticks
}

func BenchmarkCheckpointArena(b *testing.B) {
	atSizes(b, "players", sessionSizes, func(b *testing.B, players int) {
		m := playedArena(b, players)
		measureCheckpoint(b, m.World(), m.Step)
	})
}

// BenchmarkCheckpointEntities also spawns and despawns an entity of each table in every tick, which is the worst case for the copy.
func BenchmarkCheckpointEntities(b *testing.B) {
	for _, entities := range []int{10_000, 100_000, 1_000_000} {
		for _, percent := range []int{1, 100} {
			b.Run(fmt.Sprintf("entities=%d/moving=%d%%", entities, percent), func(b *testing.B) {
				w, all := storeWorld(entities*percent/100, entities*(100-percent)/100)
				measureCheckpoint(b, w, func() {
					for _, i := range []int{w.Rand().IntN(entities / 100), w.Rand().IntN(entities)} {
						at, _ := ecs.Read[storePos](w, all[i])
						velocity, moves := ecs.Read[storeVel](w, all[i])
						if w.Despawn(all[i]); moves {
							all[i] = w.Spawn(at, velocity)
						} else {
							all[i] = w.Spawn(at)
						}
					}
					w.Step()
				})
			})
		}
	}
}

// BenchmarkCheckpointReplicas writes one replica in each tick.
func BenchmarkCheckpointReplicas(b *testing.B) {
	game := ecs.Define("replicas", systems.Replicated(systems.Delivery[arena.Capture]{}))
	atSizes(b, "replicas", []int{1000, 10_000, 65_535}, func(b *testing.B, replicas int) {
		w := ecs.NewWorld(game, ecs.Settings{})
		var all []systems.Replica[arena.Capture]
		for i := range replicas {
			all = append(all, systems.NewReplica(w, strconv.Itoa(i), arena.Capture{}))
		}
		measureCheckpoint(b, w, func() { all[w.Rand().IntN(replicas)].Write(w).Progress = w.Rand().Float32() })
	})
}

// BenchmarkCheckpointData writes one entry of a map in each tick.
func BenchmarkCheckpointData(b *testing.B) {
	type scores map[string]int64
	game := ecs.Define("data", ecs.Data(func() scores { return scores{} }))
	atSizes(b, "entries", []int{100, 1000, 10_000}, func(b *testing.B, entries int) {
		w := ecs.NewWorld(game, ecs.Settings{})
		all := *ecs.DataOf[scores](w)
		for i := range entries {
			all[strconv.Itoa(i)] = 0
		}
		measureCheckpoint(b, w, func() { all[strconv.Itoa(w.Rand().IntN(entries))]++ })
	})
}
