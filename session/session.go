// Package session runs matches. A [Session] is one match: its world, its players
// and the order of a tick. A [Host] runs many behind one socket.
//
// Nothing here does I/O, starts a goroutine or reads a clock: the caller hands
// in time and datagrams, and takes datagrams out. Package sessiontest does that
// in virtual time. Nothing here is safe for concurrent use.
package session

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// Session is one match.
type Session struct {
	id    string
	host  *Host
	log   *slog.Logger
	game  *ecs.Game
	world *ecs.World
	// logTick is the world's tick, for logs on any goroutine.
	logTick atomic.Uint64

	frames   *ecs.Frames
	sender   *replication.Sender
	shifts   shifts
	passes   replication.Passes
	motion   *motion.Rules
	rewind   *rewind.Pass // nil unless the game has Rewound components
	post     *events.Post
	replicas *replica.Service
	governor *governor.Governor
	outbox   stream.Outbox
	players  []*player
	byID     map[string]*player
	held     []*heldSeat

	tokens     map[string]tokens // by player
	endingAt   time.Duration     // when the game ended the match
	late       latecomers
	departures int

	notice         stream.Takeover // zero unless restored
	frozen, onHold bool
	adopted        bool       // its connections are another process's until it first ticks
	evictions      []eviction // put off while it is paused

	idleTicks        int // before its first
	tickedAt         time.Duration
	stats            Stats
	probe            *probe          // nil unless somebody watches
	nonFinite        map[string]bool // the fields already reported
	ended, abandoned bool
	err              error
}

// ID returns the id that the session was opened with.
func (s *Session) ID() string { return s.id }

// World returns the session's world, which may be read and written between ticks.
func (s *Session) World() *ecs.World { return s.world }

// Stats returns the counts so far.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.Players, stats.BytesOut, stats.Entities = len(s.players), s.outbox.Sent, s.sender.Stats
	stats.Held = len(s.held)
	stats.Events, stats.Links = s.post.Stats, s.governor.Stats()
	for _, p := range s.players {
		stats.countInputs(p)
	}
	if s.ended {
		stats.Links = governor.Stats{Changes: stats.Links.Changes}
	}
	return stats
}

// OnShot sets a function to be told the server's verdict on each shot that the game notes.
func (s *Session) OnShot(note func(rewind.Shot)) { rewind.Of(s.world).OnShot = note }

// Seated reports whether a player has a seat, connected or not.
func (s *Session) Seated(playerID string) bool {
	return s.byID[playerID] != nil || s.heldFor(playerID) != nil
}

// Departures rises whenever a player leaves for good, by choice or not.
func (s *Session) Departures() int { return s.departures }

// Ended reports whether the session is over on this host. An error is a panic in
// game code, for which the session was abandoned and should be restored.
func (s *Session) Ended() (bool, error) { return s.ended, s.err }

// Abandoned reports whether the session is over on this host though its match is not.
func (s *Session) Abandoned() bool { return s.abandoned }

// End tells every player why the session is over, and takes it off its host.
func (s *Session) End(now time.Duration, why transport.Reason) {
	if s.ended {
		return
	}
	s.suspend(s.frozen || s.adopted)
	s.close(now, why)
}

func (s *Session) close(now time.Duration, why transport.Reason) {
	s.ended = true
	for _, p := range s.players {
		p.peer.Conn.Close(now, why, s.host.out)
		s.stats.countInputs(p)
	}
	s.players, s.byID, s.held = nil, nil, nil
	delete(s.host.byID, s.id)
}

func (s *Session) start(world *ecs.World) {
	s.world, s.passes = world, *ecs.Extension[replication.Passes](s.game)
	s.logTick.Store(world.Tick())
	world.Raw().Host(s.log, s.host.asleep)
	s.post, s.replicas, s.governor = events.NewPost(s.world), replica.Of(s.world), governor.Of(s.world)
	s.post.Poor = s.governor.IsPoor
	s.frames = ecs.NewFrames(s.world)
	s.frames.OnNonFinite = s.reportNonFinite
	s.sender, s.motion = replication.NewSender(s.frames), motion.NewRules(s.game)
	if s.shifts.most = 1; s.sender.Deferrable() {
		s.shifts.most = uint64(min(s.game.Rates().TicksPerFrame(), maxShifts))
	}
	if rewind.Declared(s.game) {
		s.rewind = rewind.NewPass(s.frames, s.motion)
		rewind.Of(s.world).Pass = s.rewind
	}
	s.world.Raw().OnOverrule(func(e ecs.Entity) {
		if seat := s.world.SeatOf(e); seat != nil && s.byID[seat.Player()] != nil {
			s.byID[seat.Player()].inputs.Overrule(s.world.Tick())
		}
	})
}

// tick is the order of a tick: inputs, the game's systems, and on some ticks a snapshot.
func (s *Session) tick(now time.Duration) {
	defer s.enter().contain()
	if s.adopted {
		if s.takeOver(now); s.ended {
			return
		}
	}
	s.probe.beginTick(now)
	s.tickedAt = now
	s.stats.Ticks++
	s.governor.Update(now)
	s.probe.lap(passLinks)
	for _, p := range s.players {
		p.beginTick(now)
	}
	s.tendHeld(now)
	s.probe.lap(passInputs)
	s.logTick.Store(s.world.Tick() + 1)
	s.world.Step()
	s.windDown(now)
	for _, p := range s.players {
		if p.seat.Kicked() {
			p.peer.Conn.Close(now, transport.Kicked, s.host.out)
		}
	}
	s.replicate(now)
}

func (s *Session) capture(frame uint64) {
	s.frames.Capture(frame)
	s.checkCrowd(frame)
	s.probe.lap(passQuantize)
	s.sender.Prepare()
	s.probe.lap(passInterest)
	if s.rewind != nil {
		s.rewind.Prepare()
		s.probe.lap(passRewind)
	}
	s.replicas.Prepare(frame)
	s.probe.lap(passMessages)
}

// position returns where the session's clock stood at a time since its last tick, in sub-ticks.
func (s *Session) position(at time.Duration) uint64 {
	since := min(max(at-s.tickedAt, 0)*input.SubTicks/s.game.Rates().Tick(), input.SubTicks-1)
	return s.world.Tick()*input.SubTicks + uint64(since)
}

// Do runs what may call the game's code between ticks, so that its panic or hang counts against this session alone.
func (s *Session) Do(act func()) {
	defer s.enter().contain()
	act()
}

// enter notes that the session's game code is about to run.
func (s *Session) enter() *Session {
	s.host.running.Store(s)
	return s
}

// contain is deferred around game code, so that its panic stops this session and no other.
func (s *Session) contain() {
	s.host.running.Store(nil)
	cause := recover()
	if cause == nil {
		return
	}
	s.log.Error("game code panicked", "panic", cause, "stack", string(debug.Stack()))
	if s.matchEnded() {
		s.End(s.host.now, transport.SessionEnded)
		return
	}
	s.err = fmt.Errorf("session %q panicked: %v\n%s", s.id, cause, debug.Stack())
	s.Abandon(s.host.now, true)
}

// matchEnded reports whether the game has ended the match in a session that is on its host.
func (s *Session) matchEnded() bool {
	if s.host.byID[s.id] != s {
		return false
	}
	_, ended := s.world.Ended()
	return ended
}

func (s *Session) reportNonFinite(field string) {
	if !s.nonFinite[field] {
		s.nonFinite[field] = true
		s.log.Error("a field holds NaN or infinity; clients get zero", "field", field)
	}
}
