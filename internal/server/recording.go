package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/internal/shelf"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/replay"
)

const (
	defaultRecordMB = 1024
	mostMB          = 1 << 30
	// queuedBlocks is about how many seconds a disk may stall before a recording has a gap.
	queuedBlocks = 16
	// lastWrites is how long a stopping server waits for its recordings.
	lastWrites = 5 * time.Second
)

// withRecording fills in the defaults of recording, and refuses to record to nowhere.
func (c Config) withRecording() (Config, error) {
	if c.RecordDir == "" && c.Data != "" {
		c.RecordDir = filepath.Join(c.Data, "replays")
	}
	switch c.RecordMB = cmp.Or(c.RecordMB, defaultRecordMB); {
	case c.RecordMB < 0 || c.RecordMB > mostMB:
		return c, fmt.Errorf("record_mb is %d; it must be from 1 to %d", c.RecordMB, mostMB)
	case c.Record && c.RecordDir == "":
		return c, errors.New("record needs a directory: give --data, or set data or record_dir")
	}
	return c, nil
}

// recordings records a loop's sessions. Only the loop uses it; each recording has a goroutine that writes.
type recordings struct {
	all     bool
	shelf   *shelf.Shelf // nil without a directory
	log     *slog.Logger
	dropped *metrics.Counter
	live    map[*session.Session]func() // to stop each
	writers sync.WaitGroup
}

func newRecordings(config Config, set *metrics.Set) *recordings {
	r := &recordings{
		all: config.Record, log: config.Logger, live: map[*session.Session]func(){},
		dropped: set.NewCounter("tickwire_replay_dropped_ticks_total"),
	}
	if config.RecordDir != "" {
		r.shelf = shelf.New(config.RecordDir, recordingSuffix, int64(config.RecordMB)<<20)
	}
	return r
}

// start records a session that has just been opened or restored, if the server or its experience asks.
func (r *recordings) start(s *session.Session, spec control.Spec) {
	if !r.all && !spec.Record {
		return
	}
	log := s.Log()
	if r.shelf == nil {
		log.Warn("the experience asks for a recording, but this server has neither data nor record_dir")
		return
	}
	queue := make(chan *replay.Block, queuedBlocks)
	recorder := replay.Record(s.World(), replay.Options{Sink: func(b *replay.Block) bool {
		select {
		case queue <- b:
			return true
		default:
			r.dropped.Add(int(b.Ticks))
			return false
		}
	}})
	r.live[s] = func() {
		recorder.Close()
		close(queue)
	}
	writer := &reel{shelf: r.shelf, header: recorder.Header(), log: log}
	writer.header.Session = s.ID()
	r.writers.Go(func() {
		defer writer.finish()
		for b := range queue {
			if !writer.write(b) {
				r.dropped.Add(int(b.Ticks))
			}
			b.Release()
		}
	})
}

// stop ends a session's recording, if it has one.
func (r *recordings) stop(s *session.Session) {
	if stop := r.live[s]; stop != nil {
		delete(r.live, s)
		stop()
	}
}

// close ends every recording, and waits for the files.
func (r *recordings) close() {
	for s := range r.live {
		r.stop(s)
	}
	written := make(chan struct{})
	go func() {
		r.writers.Wait()
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(lastWrites):
		r.log.Warn("the disk is not answering; recordings are cut short")
	}
}
