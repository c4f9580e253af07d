package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
)

const (
	// StepPeriod is how often a manager reads its region's heartbeats.
	StepPeriod   = control.HeartbeatPeriod / 2
	maxProcesses = 200_000
)

// ManagerConfig sets up a [Manager]. Now defaults to [time.Now], and Logger to [slog.Default].
type ManagerConfig struct {
	Region    string
	Registry  registry.Registry
	Processes Processes
	// URL is where gateways reach this manager, if they are in other processes.
	URL string
	// Provider starts processes. It is nil where something else does, by asking [Manager.Wanted].
	Provider Provider
	Pool     Pool
	// Failover, if set, restores the sessions of processes that die.
	Failover *Failover
	Now      func() time.Time
	Logger   *slog.Logger
}

// Stats is a region's fleet, as its manager sees it.
type Stats struct {
	Processes, Hosts, Sessions, Players int
	// Warm is the sessions that could start at once on the newest build.
	Warm int
	// The rest count since the manager started.
	MissedHeartbeats, Deaths, SessionsLost uint64
	// Of the sessions lost, some are restored, and some given up.
	SessionsRestored, SessionsGivenUp uint64
	SessionTime                       time.Duration
}

// Manager looks after one region's processes. All that it knows comes from the
// registry, so replicas of it can run and restart. It is safe for concurrent use.
type Manager struct {
	config ManagerConfig
	id     string

	mu        sync.Mutex
	processes map[string]*watched
	// ready holds the processes that have room, the best for a new session first.
	ready   []*watched
	stats   Stats
	stepped time.Time // zero after a failure of the registry
	scaler  scaler
	rescue  rescue
}

// watched is a process, and how long its heartbeat has stood still while the registry was answering.
type watched struct {
	Process
	silence time.Duration
	free    int
	missing bool // from the registry
	exited  bool // its port refuses connections
	// starting holds when each session was sent to it, until a heartbeat has had time to list that session.
	starting map[string]time.Time
}

// hear takes in a heartbeat that is new since the last step, and so knows of every session sent before that step.
func (p *watched) hear(process Process, now time.Time) {
	maps.DeleteFunc(p.starting, func(id string, sent time.Time) bool {
		return now.Sub(sent) > StepPeriod || process.lists(id)
	})
	p.Process, p.silence, p.missing, p.exited = process, 0, false, false
	p.free = p.Slots - p.load()
}

func (p *watched) load() int { return len(p.Sessions) + p.Spares + len(p.starting) }

// NewManager returns a manager that knows nothing until its first step.
func NewManager(config ManagerConfig) *Manager {
	if config.Logger = cmp.Or(config.Logger, slog.Default()); config.Now == nil {
		config.Now = time.Now
	}
	return &Manager{config: config, id: rand.Text(), processes: map[string]*watched{}}
}

// Run steps until ctx ends.
func (m *Manager) Run(ctx context.Context) {
	var rescuing sync.WaitGroup
	defer rescuing.Wait()
	if m.config.Failover != nil {
		rescuing.Go(func() { every(ctx, RescuePeriod, func(context.Context) { m.Rescue(ctx) }) })
	}
	every(ctx, StepPeriod, m.Step)
}

// Stats returns the fleet as of the last step.
func (m *Manager) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stats
}

// Step reads the heartbeats, buries the dead, and sizes the warm pool.
func (m *Manager) Step(ctx context.Context) {
	r, region := m.config.Registry, m.config.Region
	listed, err := List(ctx, r, region)
	dead, facts := m.observe(listed, err)
	if err != nil {
		return
	}
	// What is not written now is written at a later step, or lapses.
	for _, p := range dead {
		m.config.Logger.Error("a game server is dead", "process", p.ID, "sessions", len(p.Sessions))
		_ = r.Drop(ctx, processesList(region), p.ID)
	}
	leading, _ := control.Lease(ctx, r, "fleet:"+region, m.id, 4*StepPeriod)
	if !leading {
		return
	}
	if m.config.URL != "" {
		facts[managerKey(region)] = m.config.URL
	}
	_ = r.Renew(ctx, facts, control.ReservationTime)
	m.scale(ctx)
}

// observe takes in the list of processes. It returns those that have died, and the keys that say which versions run.
func (m *Manager) observe(listed []Process, failure error) (dead []Process, facts map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.config.Now()
	// Silence counts only while this manager could have heard: an outage of the registry, or a pause of its own, is no death.
	elapsed := now.Sub(m.stepped)
	heard := !m.stepped.IsZero() && elapsed < 3*StepPeriod
	if m.stepped = now; failure != nil {
		m.stepped = time.Time{}
		return nil, nil
	}
	if !heard {
		elapsed = 0
		m.scaler.doubt(now)
	}
	previous := m.processes
	m.processes = make(map[string]*watched, len(listed))
	for _, process := range listed {
		p := previous[process.ID]
		delete(previous, process.ID)
		switch {
		case p == nil:
			p = new(watched)
			m.scaler.arrived(process.Slots)
			p.hear(process, now)
		case p.Beat != process.Beat || !heard:
			p.hear(process, now)
		default:
			m.stats.MissedHeartbeats += missed(p.silence+elapsed) - missed(p.silence)
			p.silence += elapsed
		}
		if missed(p.silence) < 3 && !p.exited {
			m.processes[p.ID] = p
			continue
		}
		if dead = append(dead, p.Process); m.config.Failover != nil {
			m.rescue.buried = append(m.rescue.buried, p.ID)
		}
		m.stats.Deaths, m.stats.SessionsLost = m.stats.Deaths+1, m.stats.SessionsLost+uint64(len(p.Sessions))
	}
	m.awaitMissing(previous, now)
	m.dateBuilds()
	m.rank()
	m.scaler.follow(now, elapsed, m.stats.Sessions)
	m.stats.SessionTime += time.Duration(m.stats.Sessions) * elapsed
	return dead, m.versions()
}

// awaitMissing gives processes that have left the list time to report again, if so many
// have left that the registry may have lost them. A step after such a loss, about half are back.
func (m *Manager) awaitMissing(missing map[string]*watched, now time.Time) {
	maps.DeleteFunc(missing, func(_ string, p *watched) bool { return p.Retiring || p.missing && !m.scaler.doubts(now) })
	if 4*len(missing) > len(m.processes) && !m.scaler.doubts(now) {
		m.scaler.doubt(now)
	}
	if m.scaler.doubts(now) {
		for id, p := range missing {
			p.missing, p.free, m.processes[id] = true, 0, p
		}
	}
}

// missed returns how many heartbeats a silence has missed, with a step's slack for when it was seen.
func missed(silence time.Duration) uint64 {
	return uint64(max(silence-StepPeriod/2, 0) / control.HeartbeatPeriod)
}

// dateBuilds gives the copies of a build one time, or they would retire each other.
func (m *Manager) dateBuilds() {
	newest := map[string]time.Time{}
	for _, p := range m.processes {
		if p.Built.After(newest[p.Digest]) {
			newest[p.Digest] = p.Built
		}
	}
	for _, p := range m.processes {
		if p.Digest != "" {
			p.Built = newest[p.Digest]
		}
	}
}

// rank orders the processes so that sessions go to the newest build, and fill the fullest hosts first.
func (m *Manager) rank() {
	load := map[string]int{}
	m.ready, m.stats.Sessions, m.stats.Players, m.stats.Warm = nil, 0, 0, 0
	for _, p := range m.processes {
		load[p.Host] += p.load()
		m.stats.Sessions, m.stats.Players = m.stats.Sessions+min(p.load(), p.Slots), m.stats.Players+p.Players
		if p.free > 0 && !p.Retiring && missed(p.silence) == 0 {
			m.ready = append(m.ready, p)
		}
	}
	slices.SortFunc(m.ready, func(a, b *watched) int {
		if newer := b.Built.Compare(a.Built); newer != 0 {
			return newer
		}
		return cmp.Or(cmp.Compare(load[b.Host], load[a.Host]), cmp.Compare(a.Host, b.Host), cmp.Compare(a.free, b.free), cmp.Compare(a.ID, b.ID))
	})
	m.stats.Processes, m.stats.Hosts = len(m.processes), len(load)
	newest := m.newest()
	for _, p := range m.ready {
		if p.Built.Equal(newest) {
			m.stats.Warm += p.free
		}
	}
}

func (m *Manager) newest() (built time.Time) {
	for _, p := range m.processes {
		if p.Built.After(built) && !p.Retiring {
			built = p.Built
		}
	}
	return built
}

func (m *Manager) versions() map[string]string {
	built := map[string]map[string]time.Time{} // by game, then version
	for _, p := range m.processes {
		for game, version := range p.Versions {
			if built[game] == nil {
				built[game] = map[string]time.Time{}
			}
			if latest, known := built[game][version]; !known || p.Built.After(latest) {
				built[game][version] = p.Built
			}
		}
	}
	facts := map[string]string{}
	for game, versions := range built {
		newestFirst := func(a, b string) int { return cmp.Or(versions[b].Compare(versions[a]), cmp.Compare(a, b)) }
		facts[control.VersionsKey(m.config.Region, game)] = control.Encode(slices.SortedFunc(maps.Keys(versions), newestFirst))
	}
	return facts
}
