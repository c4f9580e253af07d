package server

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// farewellTime is how long a process that is ending waits for its last writes.
	farewellTime = 5 * time.Second
	// departureGap is the least time between a checkpoint and one that is written for a departure.
	departureGap = 250 * time.Millisecond
)

// keeping is what a loop needs for its sessions to outlive it.
type keeping struct {
	recovery    Recovery
	db          *durable.DB
	checkpoints checkpoint.Store
	registry    registry.Registry
	agent       *fleet.Agent
	self        fleet.Process
	peers       *fleet.Client // nil outside a fleet
	// youth is how long a restored session must play for its restore to have worked.
	youth time.Duration

	// keepers are the goroutines that work for sessions, and life ends when they must.
	keepers  *sync.WaitGroup
	life     context.Context
	endLife  context.CancelFunc
	draining context.Context
	drain    context.CancelFunc

	// awake is when the loop last ran, and doubted, unless zero, when it held its sessions for a check of their epochs.
	awake, doubted time.Duration
	checkNow       chan struct{}
	cutAt          time.Duration // the last tick on which any room was copied for a checkpoint

	writeTime                                  *metrics.PrometheusHistogram
	bytesWritten, writeFailures, checkFailures *metrics.Counter
}

func newKeeping(recovery Recovery, set *metrics.Set) keeping {
	k := keeping{
		recovery: recovery, youth: 30 * time.Second, keepers: new(sync.WaitGroup), checkNow: make(chan struct{}, 1),
		writeTime:     set.NewPrometheusHistogramExt("tickwire_checkpoint_write_seconds", metrics.ExponentialBuckets(1e-3, 2, 13)),
		bytesWritten:  set.NewCounter("tickwire_checkpoint_bytes_total"),
		writeFailures: set.NewCounter("tickwire_checkpoint_failures_total"),
		checkFailures: set.NewCounter("tickwire_epoch_check_failures_total"),
	}
	for _, series := range []string{byCheckpoint, byStandby, byMigration, forFault, forFence, forMigration} {
		set.NewCounter(series)
	}
	k.life, k.endLife = context.WithCancel(context.Background())
	k.draining, k.drain = context.WithCancel(k.life)
	return k
}

// The series that count sessions coming and going.
const (
	byCheckpoint = `tickwire_sessions_gained_total{by="checkpoint"}`
	byStandby    = `tickwire_sessions_gained_total{by="standby"}`
	byMigration  = `tickwire_sessions_gained_total{by="migration"}`
	forFault     = `tickwire_sessions_yielded_total{cause="fault"}`
	forFence     = `tickwire_sessions_yielded_total{cause="fenced"}`
	forMigration = `tickwire_sessions_yielded_total{cause="migration"}`
)

// room is a session for as long as this process holds it at one epoch.
type room struct {
	*session.Session
	spec      control.Spec
	epoch     uint64
	accounts  accounts
	outside   outside
	telemetry *replay.Recorder // nil if off
	// sanctioned is what the game has imposed since the last cut.
	sanctioned []durable.Sanction

	// The keeper hands its image to the loop through blank, and gets it back in a cut.
	blank  chan *session.Image
	cuts   chan cut
	stored chan struct{} // closed after the first write
	kept   chan struct{} // closed when the keeper has finished
	// The stream's image goes round likewise.
	unsent, toSend chan *session.Image
	dismiss        context.CancelFunc

	savedAt atomic.Int64
	guarded atomic.Bool

	due, weighed, cutAt time.Duration
	departures          int // as of the last cut
	// retired says that the keeper has had its last cut, and moving that a migration is deciding who has the session.
	retired, moving bool
}

// adopt starts to keep a session whose epoch is this process's.
func (l *loop) adopt(s *session.Session, spec control.Spec, epoch uint64, books durable.Books) *room {
	r := &room{
		Session: s, spec: spec, epoch: epoch,
		blank: make(chan *session.Image, 1), cuts: make(chan cut, 2), stored: make(chan struct{}), kept: make(chan struct{}),
		unsent: make(chan *session.Image, 1), toSend: make(chan *session.Image, 1),
	}
	r.savedAt.Store(int64(netio.Now()))
	r.blank <- new(session.Image)
	l.recordings.start(s, spec)
	l.oversee(r)
	r.accounts = l.openAccounts(r, books)
	s.Hold(l.doubted != 0)
	r.outside = l.openOutside(r, books)
	l.rooms = append(l.rooms, r)

	var escorted context.Context
	escorted, r.dismiss = context.WithCancel(l.life)
	l.keepers.Go(func() { l.keep(r) })
	if l.peers != nil {
		l.keepers.Go(func() { l.escort(escorted, r) })
	}
	return r
}

// retire ends a room's checkpoints and its stream.
func (r *room) retire() {
	if !r.retired {
		r.retired = true
		close(r.cuts)
		r.dismiss()
	}
}

// drop takes a room off the loop.
func (l *loop) drop(r *room) {
	r.retire()
	r.accounts.close()
	r.outside.close()
	l.recordings.stop(r.Session)
	if r.telemetry != nil {
		r.telemetry.Close()
	}
	if ended, _ := r.Ended(); ended {
		l.ended.Add(r.Stats())
	}
	l.rooms = slices.DeleteFunc(l.rooms, func(other *room) bool { return other == r })
}

// tend makes the copies that are due after a tick. It never waits for those who asked for them.
func (l *loop) tend(now time.Duration) {
	if l.doubted != 0 {
		return
	}
	l.closeEnded(now)
	for _, r := range l.rooms {
		if r.retired || r.moving || !r.tickOutside() {
			continue
		}
		r.Do(func() { l.tendRoom(now, r) })
	}
}

func (l *loop) tendRoom(now time.Duration, r *room) {
	if _, over := r.World().Ended(); over {
		r.conclude(now)
		l.agent.Hurry() // its players may ask for their next match at once
		return
	}
	// A fleet's registry remembers who has left. That of a server which stands alone dies with it.
	departed := l.peers == nil && r.Departures() != r.departures && now-r.cutAt >= departureGap
	routine := now >= r.due && l.cutAt != now // one a tick is enough
	if wanted := r.accounts.tick(now); (wanted || departed || routine) && len(r.blank) > 0 && !l.overweight(r) {
		l.cutAt = now
		r.cut(now, <-r.blank)
		r.schedule(now, time.Duration(l.recovery.CheckpointEvery))
	}
	// A standby gets the tick of a cut too, so that it is not behind that cut's commit.
	if len(r.unsent) > 0 && (r.cutAt == now || r.World().Tick()%uint64(l.game.Rates().TicksPerFrame()) == 0) {
		image := <-r.unsent
		r.Copy(image)
		r.toSend <- image
	}
}

// schedule shortens a room's first period at random, so that sessions which start together do not write together.
func (r *room) schedule(now, period time.Duration) {
	if r.due == 0 {
		period = rand.N(period) //nolint:gosec // nothing rests on it
	}
	r.due = now + period
}

func (r *room) cut(now time.Duration, image *session.Image) {
	r.saveSanctions()
	commit := r.accounts.cut(false)
	r.Copy(image)
	r.cutAt, r.departures = now, r.Departures()
	r.cuts <- cut{at: now, image: image, commit: commit}
}

// conclude gives the keeper the end of a match.
func (r *room) conclude(now time.Duration) {
	r.saveSanctions()
	last := cut{at: now, image: new(session.Image), commit: r.accounts.cut(true), last: true}
	r.Copy(last.image)
	r.cuts <- last
	r.retire()
}

func (l *loop) overweight(r *room) bool { return r.World().Bytes()>>20 >= l.recovery.SessionMemoryMB }

// closeEnded drops the rooms whose matches are over, and restores those that have failed.
func (l *loop) closeEnded(now time.Duration) {
	for i := len(l.rooms) - 1; i >= 0; i-- {
		r := l.rooms[i]
		ended, panicked := r.Ended()
		switch {
		case r.moving:
		case panicked != nil && !r.retired:
			l.fault(now, r, "a session has panicked")
		case ended:
			if !r.retired {
				l.recordings.stop(r.Session)
				r.World().End("closed") // for its last checkpoint, if the game did not end it
				r.conclude(now)
			}
			l.drop(r)
			r.Log().Info("session ended")
		case !r.retired && now-r.weighed > time.Second:
			if r.weighed = now; l.overweight(r) {
				l.fault(now, r, "a session has passed session_memory_mb")
			}
		}
	}
}

// putAway gives each session a final checkpoint, and tells its players to resume.
func (l *loop) putAway(now time.Duration) {
	l.closeEnded(now)
	for _, r := range slices.Clone(l.rooms) {
		if r.retired {
			r.End(now, transport.SessionEnded)
		} else if !r.moving && l.doubted == 0 {
			r.accounts.hurry()
			r.cut(now, new(session.Image))
		}
		r.Abandon(now, true)
		l.drop(r)
	}
}

func (l *loop) awaitKeepers() {
	defer l.endLife()
	defer time.AfterFunc(farewellTime, l.endLife).Stop()
	l.keepers.Wait()
}

// sleep reports whether a time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
