package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// Publish implements [Registry].
func (m *Memory) Publish(_ context.Context, now time.Time, report Report) (result Published, _ error) {
	m.lock()
	defer m.mu.Unlock()
	p := m.pools[report.Pool]
	if p == nil {
		p = &pool{sessions: map[string]*session{}, open: map[string]*session{}}
		m.pools[report.Pool] = p
	}
	s := p.sessions[report.Session]
	if result.New = s == nil; result.New {
		s = &session{seated: map[string]bool{}, reserved: map[string]time.Time{}}
		p.sessions[report.Session] = s
	}
	clear(s.seated)
	for _, player := range report.Seated {
		s.seated[player] = true
	}
	for player, spent := range report.Spent {
		if until, held := s.reserved[player]; held && until.UnixMilli() <= spent.UnixMilli() {
			delete(s.reserved, player)
		}
	}
	maps.DeleteFunc(s.reserved, func(player string, _ time.Time) bool { return !report.Joinable && !s.seated[player] })
	s.Report, s.Seated, s.Spent = report, nil, nil
	s.lapse(now)
	result.Taken = p.count(s)
	if result.Removed = report.RemoveIfEmpty && result.Taken == 0; result.Removed {
		m.remove(report.Pool, report.Session)
	}
	return result, nil
}

func (s *session) lapse(now time.Time) {
	maps.DeleteFunc(s.reserved, func(_ string, until time.Time) bool { return until.UnixMilli() <= now.UnixMilli() })
}

func (s *session) holds(player string) bool {
	_, reserved := s.reserved[player]
	return reserved || s.seated[player]
}

// count returns the seats taken, and lists the session if any is free.
func (p *pool) count(s *session) (taken int) {
	taken = len(s.seated)
	for player := range s.reserved {
		if !s.seated[player] {
			taken++
		}
	}
	if s.free = s.Seats - taken; s.free > 0 && s.Joinable && s.Listed {
		p.open[s.Session] = s
	} else {
		delete(p.open, s.Session)
	}
	return taken
}

// Reserve implements [Registry].
func (m *Memory) Reserve(_ context.Context, now time.Time, request Request) (string, error) {
	m.lock()
	defer m.mu.Unlock()
	p := m.pools[request.Pool]
	if p == nil {
		return "", nil
	}
	s := p.sessions[request.Session]
	if request.Session == "" {
		s = p.fullest(now, len(request.Players))
	}
	if s == nil || !s.Until.After(now) {
		return "", nil
	}
	s.lapse(now)
	p.count(s)
	needed := 0
	for i, player := range request.Players {
		if !s.holds(player) && !slices.Contains(request.Players[:i], player) {
			needed++
		}
	}
	if needed > 0 && (request.OnlyIfHeld || !s.Joinable || needed > s.free) {
		return "", nil
	}
	for _, player := range request.Players {
		if request.Until.After(s.reserved[player]) {
			s.reserved[player] = request.Until
		}
	}
	p.count(s)
	return s.Record, nil
}

func (p *pool) fullest(now time.Time, seats int) (best *session) {
	for id, s := range p.open {
		if !s.Until.After(now) {
			delete(p.open, id)
		} else if s.free >= seats && (best == nil || cmp.Or(cmp.Compare(s.free, best.free), cmp.Compare(id, best.Session)) < 0) {
			best = s
		}
	}
	return best
}

// Vacate implements [Registry].
func (m *Memory) Vacate(_ context.Context, key Pool, id, player string) error {
	m.lock()
	defer m.mu.Unlock()
	if p := m.pools[key]; p != nil && p.sessions[id] != nil {
		delete(p.sessions[id].seated, player)
		delete(p.sessions[id].reserved, player)
		p.count(p.sessions[id])
	}
	return nil
}

// Remove implements [Registry].
func (m *Memory) Remove(_ context.Context, key Pool, id string) error {
	m.lock()
	defer m.mu.Unlock()
	m.remove(key, id)
	return nil
}

func (m *Memory) remove(key Pool, id string) {
	if p := m.pools[key]; p != nil {
		delete(p.open, id)
		if delete(p.sessions, id); len(p.sessions) == 0 {
			delete(m.pools, key)
		}
	}
}
