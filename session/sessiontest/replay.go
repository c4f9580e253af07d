package sessiontest

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
)

// Recording is a match's replay, kept in memory.
type Recording struct {
	t        TB
	game     *ecs.Game
	recorder *replay.Recorder
	encoder  replay.Encoder
	file     []byte
	stopped  bool
}

// Record starts recording the match's present world. From then on a test must not
// write to that world, except through its Deliver, or the replay will differ.
func (m *Match) Record() *Recording {
	r := &Recording{t: m.t, game: m.World().Game()}
	r.recorder = replay.Record(m.World(), replay.Options{KeyframeEvery: 5 * time.Second, Sink: func(b *replay.Block) bool {
		r.file = r.encoder.Block(r.file, b)
		b.Release()
		return true
	}})
	r.file = r.encoder.Begin(nil, r.recorder.Header())
	return r
}

// Stop ends the recording, and returns it as a file's bytes.
func (r *Recording) Stop() []byte {
	if !r.stopped {
		r.recorder.Close()
		r.file, r.stopped = r.encoder.End(r.file), true
	}
	return r.file
}

// Verify ends the recording and runs it again. It fails the test at the first
// tick and field that differ, which shows a game that is not deterministic.
func (r *Recording) Verify() {
	r.t.Helper()
	if err := replay.Verify(r.game, r.Stop()); err != nil {
		r.t.Fatalf("replay: %v", err)
	}
}
