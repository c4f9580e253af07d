package replay_test

import (
	"errors"
	"io"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func newArena(t testing.TB, players int) *sessiontest.Match {
	m := sessiontest.New(t, arena.Game, sessiontest.Config{Seed: 1, Seats: players, Link: "rtt=20ms..200ms,jitter=5ms,loss=2%"})
	for range players {
		m.Join(client.BotOf(arena.Bot))
	}
	return m
}

func recordArena(t testing.TB, players int, span time.Duration) []byte {
	m := newArena(t, players)
	recording := m.Record()
	m.Run(span)
	return recording.Stop()
}

func TestArenaReplays(t *testing.T) {
	data := recordArena(t, 30, 12*time.Second)
	require.NoError(t, replay.Verify(arena.Game, data))
	_, player := play(t, arena.Game, data)
	require.NoError(t, player.Seek(650))
	for err := player.Step(); !errors.Is(err, io.EOF); err = player.Step() {
		require.NoError(t, err, "from a keyframe")
	}
}

// timed is a journal that times a recorder. It holds a tick's entries back and passes
// them on together, since reading the clock takes longer than noting one.
type timed struct {
	recorder ecs.Journal
	entries  []replay.Entry
	data     []byte
	lanes    []int32
	ticks    []time.Duration
}

func (j *timed) NoteLanes(kind ecs.Entry, seat ecs.SeatID, lanes []int32) {
	j.lanes = append(j.lanes, lanes...)
	j.entries = append(j.entries, replay.Entry{Kind: kind, Seat: seat, Lanes: j.lanes[len(j.lanes)-len(lanes):]})
}

func (j *timed) Note(kind ecs.Entry, seat ecs.SeatID, data []byte) {
	j.data = append(j.data, data...)
	if j.entries = append(j.entries, replay.Entry{Kind: kind, Seat: seat, Data: j.data[len(j.data)-len(data):]}); kind != ecs.EntryDone {
		return
	}
	start := time.Now()
	for _, e := range j.entries {
		if e.Lanes != nil {
			j.recorder.NoteLanes(e.Kind, e.Seat, e.Lanes)
		} else {
			j.recorder.Note(e.Kind, e.Seat, e.Data)
		}
	}
	j.ticks = append(j.ticks, time.Since(start))
	j.entries, j.data, j.lanes = j.entries[:0], j.data[:0], j.lanes[:0]
}

func discard(b *replay.Block) bool {
	b.Release()
	return true
}

// atSizes runs a benchmark for a small session, a full one, and one of ten times that.
func atSizes(b *testing.B, run func(b *testing.B, players int)) {
	for _, players := range []int{10, 100, 1000} {
		b.Run("players="+strconv.Itoa(players), func(b *testing.B) { run(b, players) })
	}
}

// settling is long enough for a match to be under way, and short where that is slow to simulate.
func settling(players int) time.Duration {
	return min(5*time.Second, 1500*time.Second/time.Duration(players))
}

// BenchmarkRecord reports what recording adds to a tick of the arena.
func BenchmarkRecord(b *testing.B) {
	for name, telemetry := range map[string]bool{"telemetry": true, "replay": false} {
		b.Run(name, func(b *testing.B) {
			atSizes(b, func(b *testing.B, players int) {
				m := newArena(b, players)
				m.Run(settling(players))
				replay.Record(m.World(), replay.Options{Sink: discard, Telemetry: telemetry})
				journal := &timed{recorder: m.World().Raw().Journal()}
				m.World().Raw().SetJournal(journal)
				for b.Loop() {
					m.Step()
				}
				cost := sessiontest.Cost{Ticks: journal.ticks}
				b.ReportMetric(float64(cost.Mean()), "ns/op")
				b.ReportMetric(float64(cost.Quantile(0.5)), "p50-ns")
			})
		})
	}
}

// BenchmarkReplay reports the time to run and check one tick of the arena.
func BenchmarkReplay(b *testing.B) {
	atSizes(b, func(b *testing.B, players int) {
		data := recordArena(b, players, 2*settling(players))
		file, player := play(b, arena.Game, data)
		for b.Loop() {
			if player.World().Tick() == file.Last() {
				require.NoError(b, player.Seek(0))
			}
			require.NoError(b, player.Step())
		}
		b.ReportMetric(float64(len(data))/float64(file.Last()), "file-B/tick")
	})
}

func TestRecordingAllocatesNothing(t *testing.T) {
	data := recordArena(t, 10, 10*time.Second)
	allocations := func(recorders ...replay.Options) int64 {
		_, player := play(t, arena.Game, data)
		for _, options := range recorders {
			replay.Record(player.World(), options)
		}
		var before, after runtime.MemStats
		for tick := range 600 {
			if tick == 300 {
				runtime.ReadMemStats(&before)
			}
			require.NoError(t, player.Step())
		}
		runtime.ReadMemStats(&after)
		return int64(after.Mallocs - before.Mallocs)
	}
	both := allocations(replay.Options{Sink: discard}, replay.Options{Sink: discard, Telemetry: true})
	assert.Less(t, both-allocations(), int64(30), "in 300 ticks, of which a few may see the world grow")
}
