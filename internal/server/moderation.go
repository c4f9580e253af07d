package server

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/internal/audit"
	"github.com/tickwire/tickwire/internal/telemetry"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/systems/progress"
)

// oversight is a process's means of moderation.
type oversight struct {
	sanctions *durable.Sanctions
	audit     *audit.Log
}

// policing is what a loop needs to watch its players, and to hold them to their sanctions.
type policing struct {
	oversight
	telemetry *telemetry.Pipe // nil if off
	// patrolDue is when every seat is next checked, unless the sanctions pass patrolled changes first.
	patrolDue time.Duration
	patrolled uint64
}

func (c Config) withAudit() (Config, error) {
	if c.AuditDir == "" && c.Data != "" {
		c.AuditDir = filepath.Join(c.Data, "audit")
	}
	if c.AuditMB = cmp.Or(c.AuditMB, 256); c.AuditMB < 0 || c.AuditMB > mostMB {
		return c, fmt.Errorf("audit_mb is %d; it must be from 1 to %d", c.AuditMB, mostMB)
	}
	return c, nil
}

// openOversight reads the sanctions, without which nobody may be let in. The database must be open.
func (p *Process) openOversight() (err error) {
	if p.sanctions, err = p.db.Sanctions(p.lifetime(), p.config.Logger); err != nil {
		return fmt.Errorf("database: reading bans and mutes: %w", err)
	}
	p.audit = audit.Open(p.config.AuditDir, int64(p.config.AuditMB)<<20, p.config.Logger)
	p.held = append(p.held, p.sanctions, p.audit)
	p.background(p.sanctions.Run)
	return nil
}

// police gives the loop its oversight and its telemetry.
func (s *Server) police() error {
	if err := s.openOversight(); err != nil {
		return err
	}
	s.loop.oversight = s.oversight
	return s.openTelemetry()
}

// oversee starts to watch a room, before it ticks. A checkpoint may hold players who have been banned since.
func (l *loop) oversee(r *room) {
	if l.telemetry != nil {
		r.telemetry = l.telemetry.Record(r.World(), r.ID())
	}
	moderation.Watch(r.World(), func(record moderation.Record) { l.heed(r, record) })
	l.enforce(r)
}

// heed logs what a game reports, and keeps its mutes and bans.
func (l *loop) heed(r *room, record moderation.Record) {
	entry := audit.Entry{
		Kind: record.Kind, By: "game", Session: r.ID(), Tick: r.World().Tick(),
		Player: record.Player, Name: record.Name, Text: record.Text, Outcome: record.Outcome,
	}
	switch record.Kind {
	case moderation.KindChat, moderation.KindAction:
		entry.By = ""
	case moderation.KindKick:
		r.saveSoon()
	case moderation.KindUnmute:
		l.impose(r, moderation.KindMute, record)
	case moderation.KindMute, moderation.KindBan:
		entry.Until = l.impose(r, record.Kind, record).Until
	}
	l.audit.Add(entry)
}

func (l *loop) impose(r *room, kind string, record moderation.Record) durable.Sanction {
	sanction := durable.NewSanction(kind, record.Player, record.Text, record.For)
	// A game never shortens a ban, such as an operator's that is just taking effect.
	if standing, ok := l.sanctions.Find(kind, record.Player); ok && kind == moderation.KindBan && standing.Left(sanction.Since) > record.For {
		return standing
	}
	if !l.sanctions.Queue(sanction) {
		l.log.Error("too many bans and mutes wait for the database; this one holds only once it is stored", "kind", kind, "player", record.Player)
	}
	if len(r.sanctioned) < progress.MaxEntries {
		r.sanctioned = append(r.sanctioned, sanction)
	}
	r.saveSoon()
	return sanction
}

// saveSanctions puts the game's new bans and mutes in the world, so that they outlive this process though the database is down.
func (r *room) saveSanctions() {
	for _, sanction := range r.sanctioned {
		_ = progress.Message[progress.Entry](moderation.Sanctioned).Deliver(r.World(), sanction.Entry()) // a game that imposes one has declared it
	}
	r.sanctioned = nil
}

// admits reports whether a player may take a new seat. It may hold a join token from before its ban.
func (l *loop) admits(player string) bool {
	l.patrolDue = 0 // it may be muted, and cannot speak before this tick is over
	_, banned := l.sanctions.Find(moderation.KindBan, player)
	return !banned
}

// patrol enforces the sanctions when they or the seats have changed, and each second.
func (l *loop) patrol(now time.Duration) {
	if len(l.rooms) == 0 {
		return
	}
	changes := l.sanctions.Changes()
	if now < l.patrolDue && changes == l.patrolled {
		return
	}
	l.patrolDue, l.patrolled = now+time.Second, changes
	for _, r := range l.rooms {
		if l.mayChange(r) {
			l.enforce(r)
		}
	}
}

func (l *loop) enforce(r *room) {
	w, now := r.World(), time.Now()
	for seat := range w.Seats() {
		if _, banned := l.sanctions.Find(moderation.KindBan, seat.Player()); banned {
			seat.Kick()
		}
		var left time.Duration
		if mute, muted := l.sanctions.Find(moderation.KindMute, seat.Player()); muted {
			left = mute.Left(now)
		}
		moderation.SyncMute(w, seat, left)
	}
}

// mayChange reports whether a room's world is this process's to change.
func (l *loop) mayChange(r *room) bool {
	ended, _ := r.Ended()
	return !ended && !r.retired && !r.moving && l.doubted == 0
}

// kick reports whether a player had a seat.
func (r *room) kick(player string) bool {
	seat := moderation.SeatOf(r.World(), player)
	if seat != nil {
		seat.Kick()
		r.saveSoon()
	}
	return seat != nil
}

// saveSoon brings the next checkpoint forward, so that a restore does not undo what has just been done.
func (r *room) saveSoon() { r.due = min(r.due, 1) }
