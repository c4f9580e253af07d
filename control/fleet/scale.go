package fleet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control"
)

const (
	// bootTime is how long a process that was asked for is counted on.
	bootTime = 2 * time.Minute
	// surplusTime is how long the pool must have been too large before it shrinks.
	surplusTime = 30 * time.Second
	// maxRetirements bounds the processes retired in one step.
	maxRetirements = 64
)

// Provider starts game servers.
type Provider interface {
	// Start asks for processes enough for so many more sessions, and returns how many sessions those that it did start will hold.
	Start(ctx context.Context, sessions int) (started int, err error)
}

// Pool says how many sessions a region must be able to start at once.
type Pool struct {
	// Warm is that number in ordinary times; 2 by default. While sessions multiply, it is about two minutes of their growth if that is more.
	Warm int `toml:"warm"`
	// Launches is a calendar of times when more are needed.
	Launches []Launch `toml:"launch"`
}

// Launch is a rush that is known in advance.
type Launch struct {
	At time.Time `toml:"at"`
	// Region is where, or everywhere if it is empty.
	Region string `toml:"region"`
	// Sessions is how many the region must hold, running or warm, from Lead before At (30 minutes) until For after it (an hour).
	Sessions int              `toml:"sessions"`
	Lead     control.Duration `toml:"lead"`
	For      control.Duration `toml:"for"`
}

// warm returns how many free slots a region needs at a time, while it runs so many sessions, of which some are a recent rise.
func (p Pool) warm(now time.Time, region string, running, rise int) int {
	planned := 0
	for _, l := range p.Launches {
		from, to := l.At.Add(-cmp.Or(time.Duration(l.Lead), 30*time.Minute)), l.At.Add(cmp.Or(time.Duration(l.For), time.Hour))
		if (l.Region == "" || l.Region == region) && !now.Before(from) && now.Before(to) {
			planned += l.Sessions
		}
	}
	return max(cmp.Or(p.Warm, 2), planned-running, rise)
}

// scaler is a manager's memory of what it has asked for.
type scaler struct {
	booting      int // sessions' worth
	lastNews     time.Time
	progress     bool
	surplusSince time.Time
	quietUntil   time.Time
	usual        float64 // the sessions that have run, averaged over about bootTime
}

// doubt holds off scaling until every process has had time to report.
func (s *scaler) doubt(now time.Time) { s.quietUntil = now.Add(control.HeartbeatPeriod + StepPeriod) }

func (s *scaler) doubts(now time.Time) bool { return now.Before(s.quietUntil) }

// follow keeps the average that a rush stands out from. Without it, sessions
// could open no faster than one pool's worth in the time that a process takes to boot.
func (s *scaler) follow(now time.Time, elapsed time.Duration, sessions int) {
	if s.usual += (float64(sessions) - s.usual) * elapsed.Seconds() / bootTime.Seconds(); s.doubts(now) {
		s.usual = float64(sessions)
	}
}

func (s *scaler) arrived(slots int) { s.booting, s.progress = max(s.booting-slots, 0), true }

// Wanted returns how many sessions the region should be able to hold, running or warm.
func (m *Manager) Wanted() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stats.Sessions + m.warm(m.config.Now())
}

func (m *Manager) warm(now time.Time) int {
	running := m.stats.Sessions
	return m.config.Pool.warm(now, m.config.Region, running, int(float64(running)-m.scaler.usual))
}

func (m *Manager) scale(ctx context.Context) {
	if m.config.Provider == nil {
		return
	}
	short, retire := m.plan()
	for _, url := range retire {
		_ = m.config.Processes.Retire(ctx, url) // it is asked again at the next step
	}
	if short <= 0 {
		return
	}
	started, err := m.config.Provider.Start(ctx, short)
	if err != nil {
		m.config.Logger.Error("cannot start a game server", "error", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scaler.booting += started; started > 0 {
		m.scaler.lastNews = m.config.Now()
	}
}

// plan returns how many sessions' worth of processes to start, and the idle processes to retire.
func (m *Manager) plan() (short int, retire []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s, now := &m.scaler, m.config.Now()
	if s.progress {
		s.lastNews, s.progress = now, false
	}
	if now.Sub(s.lastNews) > bootTime {
		s.booting = 0
	}
	if supervisor, ok := m.config.Provider.(interface{ failures() int }); ok {
		s.booting = max(s.booting-supervisor.failures(), 0)
	}
	if s.doubts(now) {
		return 0, nil
	}
	surplus := m.stats.Warm - m.warm(now)
	if surplus <= 0 || s.surplusSince.IsZero() {
		s.surplusSince = now
	}
	short = -surplus - s.booting
	// From the end: old builds first, then the emptiest hosts, so that whole hosts come free.
	newest := m.newest()
	for _, p := range slices.Backward(m.ready) {
		switch {
		case p.free < p.Slots || len(retire) == maxRetirements:
			continue
		case !p.Built.Equal(newest):
		case surplus >= p.Slots && now.Sub(s.surplusSince) >= surplusTime:
			surplus -= p.Slots
		default:
			continue
		}
		p.free, retire = 0, append(retire, p.URL)
	}
	return short, retire
}
