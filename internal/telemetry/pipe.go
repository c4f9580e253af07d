package telemetry

import (
	"io"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/shelf"
	"github.com/tickwire/tickwire/session/replay"
)

// depth is how many batches may wait at each of a pipe's two stages.
const depth = 128

// Pipe takes the blocks of a process's sessions off the tick. One goroutine encodes
// and shows them, and another writes them, so that a slow sink blinds no watcher.
type Pipe struct {
	blocks  *shelf.Spool[block]
	batches *shelf.Spool[encoded] // nil without a sink
	watch   func(replay.Batch)
	dropped *metrics.Counter
}

type block struct {
	*replay.Block
	session string
}

type encoded struct {
	ticks int
	data  []byte
}

// NewPipe starts a pipe, which closes its sink. Either sink or watch may be nil.
func NewPipe(sink io.WriteCloser, watch func(replay.Batch), set *metrics.Set, log *slog.Logger) *Pipe {
	p := &Pipe{watch: watch, dropped: set.NewCounter("tickwire_telemetry_dropped_ticks_total")}
	p.blocks = shelf.NewSpool(depth, p.pass, func() {})
	written, failing := set.NewCounter("tickwire_telemetry_bytes_total"), false
	if sink == nil {
		return p
	}
	p.batches = shelf.NewSpool(depth, func(e encoded) {
		n, err := sink.Write(e.data)
		if written.Add(n); err != nil {
			if p.dropped.Add(e.ticks); !failing {
				log.Error("cannot write telemetry; it is dropped until that works again", "err", err)
			}
		}
		failing = err != nil
	}, func() { _ = sink.Close() }) // nothing is buffered
	return p
}

// Record starts a session's telemetry, which ends when the recorder is closed.
func (p *Pipe) Record(w *ecs.World, session string) *replay.Recorder {
	return replay.Record(w, replay.Options{Telemetry: true, Sink: func(b *replay.Block) bool {
		taken := p.blocks.Offer(block{b, session})
		if !taken {
			p.dropped.Add(int(b.Ticks))
		}
		return taken
	}})
}

func (p *Pipe) pass(b block) {
	batch := b.Batch()
	b.Release()
	batch.Session, batch.Time = b.session, time.Now().UTC().Truncate(time.Millisecond)
	if p.batches != nil {
		if e := (encoded{int(batch.Ticks), batch.Append(nil)}); !p.batches.Offer(e) {
			p.dropped.Add(e.ticks)
		}
	}
	if p.watch != nil {
		p.watch(batch)
	}
}

// Close waits a few seconds for what is on its way.
func (p *Pipe) Close() error {
	if p.blocks.Close(); p.batches != nil {
		p.batches.Close()
	}
	return nil
}
