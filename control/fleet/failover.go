package fleet

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
)

const (
	// RescuePeriod is how often a manager looks for sessions to restore.
	RescuePeriod = 100 * time.Millisecond
	// Standalone starts the holder's name of a session that belongs to no fleet.
	Standalone = "serve-"

	// auditPeriod is how often the database is compared with the heartbeats, for deaths that no manager saw.
	auditPeriod = 5 * time.Second
	// retryPeriod parts the attempts to restore one session.
	retryPeriod = StepPeriod
	restoreTime = 10 * time.Second
	// rescuers is how many sessions are restored, or processes probed, at once.
	rescuers = 64
)

// Failover is what a manager needs to restore sessions.
type Failover struct {
	DB          *durable.DB
	Checkpoints checkpoint.Store
	// Restore asks a process, as [Client.Restore] does.
	Restore func(ctx context.Context, url string, c Claim) error
	// Exited, if set, reports whether a process that has missed a heartbeat is known to be gone. See [Refuses].
	Exited func(ctx context.Context, url string) bool
}

// Refuses reports whether a machine answers that nothing listens at a process's URL.
func Refuses(ctx context.Context, url string) bool {
	conn, err := (&net.Dialer{Timeout: RescuePeriod}).DialContext(ctx, "tcp", strings.TrimPrefix(url, "http://"))
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// rescue is what a manager remembers of sessions with no process. The database
// has it all, so a manager that starts later comes to the same list.
type rescue struct {
	buried  []string // the processes that have died since the last audit
	audited time.Time
	orphans map[string]*orphan
}

// orphan is a session that the database has as live, and that its holder does not list.
type orphan struct {
	Claim
	holder       string
	since, retry time.Time
	failing      bool
}

// Rescue restores the sessions whose processes are gone. Epochs make it harmless for many managers to do so at once.
func (m *Manager) Rescue(ctx context.Context) {
	m.probe(ctx)
	m.audit(ctx)
	each(m.due(), func(o *orphan) { m.restore(ctx, o) })
}

func each[T any](items []T, act func(T)) {
	var group errgroup.Group
	group.SetLimit(rescuers)
	for _, item := range items {
		group.Go(func() error { act(item); return nil })
	}
	_ = group.Wait() // none fails
}

// probe spares the players of a process that has plainly exited the wait for three heartbeats.
func (m *Manager) probe(ctx context.Context) {
	silent := map[string]*watched{}
	m.mu.Lock()
	for _, p := range m.processes {
		if m.config.Failover.Exited != nil && p.silence >= control.HeartbeatPeriod && !p.exited && len(silent) < rescuers {
			silent[p.URL] = p
		}
	}
	m.mu.Unlock()
	each(slices.Collect(maps.Keys(silent)), func(url string) {
		exited := m.config.Failover.Exited(ctx, url)
		m.mu.Lock()
		defer m.mu.Unlock()
		silent[url].exited = exited
	})
}

func (m *Manager) audit(ctx context.Context) {
	m.mu.Lock()
	r, now, buried := &m.rescue, m.config.Now(), m.rescue.buried
	m.mu.Unlock()
	if len(buried) == 0 && now.Sub(r.audited) < auditPeriod {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, auditPeriod)
	defer cancel()
	live, err := m.config.Failover.DB.Live(ctx)
	if err != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	known := r.orphans
	r.buried, r.audited, r.orphans = r.buried[len(buried):], now, map[string]*orphan{}
	for _, row := range live {
		o := known[row.ID]
		if o == nil || o.Epoch != row.Epoch {
			// A holder that lives has had no time to list a session that it has only just got.
			o = &orphan{Claim: Claim{Epoch: row.Epoch}, holder: row.Holder, since: now, retry: now.Add(control.Lifetime)}
		}
		if m.serves(row.Holder, row.ID) || strings.HasPrefix(row.Holder, Standalone) || !control.Decode(row.Spec, &o.Spec) || o.Spec.Region != m.config.Region {
			continue
		}
		if r.orphans[row.ID] = o; slices.Contains(buried, row.Holder) {
			o.retry, o.Recent = now, true
		}
	}
}

func (m *Manager) serves(process, session string) bool {
	p := m.processes[process]
	return p != nil && p.lists(session)
}

// due returns the orphans to try now. While heartbeats cannot be trusted, none is.
func (m *Manager) due() (due []*orphan) {
	informed := m.informed()
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.config.Now()
	for id, o := range m.rescue.orphans {
		switch {
		case m.serves(o.holder, id):
			delete(m.rescue.orphans, id)
		case !informed:
			o.since, o.retry = now, now.Add(control.Lifetime)
		case !now.Before(o.retry):
			due = append(due, o)
		}
	}
	return due
}

func (m *Manager) restore(ctx context.Context, o *orphan) {
	f, now, log := m.config.Failover, m.config.Now(), m.config.Logger.With("session", o.Spec.ID)
	ctx, cancel := context.WithTimeout(ctx, restoreTime)
	defer cancel()
	_ = control.Suspend(ctx, m.config.Registry, now, o.Spec.Session, o.Epoch) // a route with no heartbeat comes to say the same
	err := m.place(ctx, o.Spec, restoreTime, func(ctx context.Context, url string) error { return f.Restore(ctx, url, o.Claim) })
	settled, givenUp := err == nil || errors.Is(err, ErrSettled), false
	if !settled && now.Sub(o.since) > control.ResumeTime {
		if givenUp = Discard(ctx, f.DB, f.Checkpoints, o.Claim) == nil; givenUp {
			log.Error("a session could not be restored while its seats were held, and has ended", "error", err)
			_ = control.Withdraw(ctx, m.config.Registry, o.Spec.Session, o.Epoch) // otherwise it lapses
		}
	} else if !settled && !o.failing {
		log.Warn("cannot restore a session yet", "error", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if o.retry, o.failing = now.Add(retryPeriod), true; settled || givenUp {
		delete(m.rescue.orphans, o.Spec.ID)
	}
	if err == nil {
		m.stats.SessionsRestored++
	} else if givenUp {
		m.stats.SessionsGivenUp++
	}
}

// Discard ends a session for good, unless it has changed hands, and removes its checkpoints.
func Discard(ctx context.Context, db *durable.DB, checkpoints checkpoint.Store, c Claim) error {
	if err := db.End(ctx, c.Spec.ID, c.Epoch); err != nil {
		return err
	}
	_ = checkpoint.Remove(ctx, checkpoints, c.Spec.ID) // what is left is never read
	return nil
}
