package telemetry_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/VictoriaMetrics/metrics"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/registry/registrytest"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/telemetry"
	"github.com/tickwire/tickwire/session/replay"
)

func open(t *testing.T, place string) telemetry.Store {
	store, err := telemetry.Open(place, telemetry.Bounds{Bytes: 16 << 10, Batches: 100})
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func write(store telemetry.Store, after uint64) error {
	_, err := store.Write(replay.Batch{TickRate: 60, After: after}.Append(nil))
	return err
}

func read(t *testing.T, store telemetry.Store) (afters []uint64) {
	require.NoError(t, store.Read(t.Context(), func(b replay.Batch) { afters = append(afters, b.After) }, func(err error) { t.Error(err) }))
	return afters
}

func TestAStoreKeepsTheNewestInOrderAndCanBeFollowed(t *testing.T) {
	for name, place := range map[string]func(*testing.T) string{
		"files": (*testing.T).TempDir,
		"redis": func(t *testing.T) string { return registrytest.Start(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			at := place(t)
			writer, reader, follower := open(t, at), open(t, at), open(t, at)
			for after := range uint64(300) {
				require.NoError(t, write(writer, after))
			}
			kept := read(t, reader)
			require.InDelta(t, 130, len(kept), 30, "100 batches, or 16 KiB of them")
			assert.True(t, slices.IsSorted(kept))
			assert.EqualValues(t, 300-len(kept), kept[0])

			require.NoError(t, follower.Skip(t.Context()))
			require.NoError(t, write(writer, 300))
			assert.Equal(t, []uint64{300}, read(t, reader))
			assert.Equal(t, []uint64{300}, read(t, follower))
		})
	}
}

func TestWritingGoesOnAfterRedisIsBack(t *testing.T) {
	redis := registrytest.Start(t)
	store := open(t, redis.URL)
	require.NoError(t, write(store, 1))
	redis.Kill()
	require.Error(t, write(store, 2))
	redis.Restart()
	require.NoError(t, write(store, 3))
	assert.Equal(t, []uint64{3}, read(t, store))
}

func TestAHalfWrittenBatchIsWaitedForAndADamagedOneNamed(t *testing.T) {
	path, batch := filepath.Join(t.TempDir(), "one.twtl"), replay.Batch{TickRate: 60, After: 7}.Append(nil)
	store := open(t, path)
	require.NoError(t, os.WriteFile(path, batch[:40], 0o600))
	assert.Empty(t, read(t, store))
	require.NoError(t, os.WriteFile(path, batch, 0o600))
	assert.Equal(t, []uint64{7}, read(t, store))

	require.NoError(t, os.WriteFile(path, append(batch, "something else"...), 0o600))
	var damage error
	require.NoError(t, store.Read(t.Context(), nil, func(err error) { damage = err }))
	assert.Regexp(t, `one.twtl, from byte \d+: it is not Tickwire telemetry`, damage)
}

// stuck is a sink that takes nothing until it is freed.
type stuck struct {
	freed chan struct{}
	ticks atomic.Uint64
}

func (s *stuck) Write(data []byte) (int, error) {
	<-s.freed
	batch, size, err := replay.ReadBatch(data)
	s.ticks.Add(batch.Ticks)
	return size, err
}

func (*stuck) Close() error { return nil }

func TestASlowSinkDropsAndCountsAndStallsNoTick(t *testing.T) {
	const ticks = 600 * 60
	sink, set, w := &stuck{freed: make(chan struct{})}, metrics.NewSet(), ecs.NewWorld(ecs.Define("idle"), ecs.Settings{})
	pipe := telemetry.NewPipe(sink, nil, set, slog.New(slog.DiscardHandler))
	recorder := pipe.Record(w, "s")
	for range ticks {
		w.Step()
	}
	recorder.Close()
	close(sink.freed)
	require.NoError(t, pipe.Close())
	dropped := set.GetOrCreateCounter("tickwire_telemetry_dropped_ticks_total").Get()
	assert.Positive(t, dropped)
	assert.EqualValues(t, ticks, dropped+sink.ticks.Load())
}
