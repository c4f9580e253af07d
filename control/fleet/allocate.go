package fleet

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/tickwire/tickwire/control"
)

const (
	// maxTries is how many processes are asked to start one session.
	maxTries = 8
	// startTime is how long one process has to answer.
	startTime = time.Second
)

// Allocate implements [control.Allocator]. The process has the last word on whether it has room.
func (m *Manager) Allocate(ctx context.Context, spec control.Spec) error {
	return m.place(ctx, spec, startTime, func(ctx context.Context, url string) error { return m.config.Processes.Start(ctx, url, spec) })
}

// place offers a session to one process after another, until one may have taken it.
func (m *Manager) place(ctx context.Context, spec control.Spec, patience time.Duration, offer func(ctx context.Context, url string) error) error {
	for range maxTries {
		p, url := m.pick(spec, func(*watched) bool { return true })
		if p == nil {
			break
		}
		bounded, cancel := context.WithTimeout(ctx, patience)
		err := offer(bounded, url)
		cancel()
		if err != nil {
			m.unpick(p, spec, err)
		}
		if !neverStarted(err) || ctx.Err() != nil {
			return err
		}
	}
	return control.ErrNoCapacity
}

// neverStarted reports whether another process may be asked. After any other failure the session may be running, and its id must not start twice.
func neverStarted(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return errors.Is(err, control.ErrNoCapacity) || ok && network.Op == "dial"
}

// Vacancy asks for room for a second copy of a session, which runs in Process on the machine Host.
type Vacancy struct {
	Spec          control.Spec
	Process, Host string
}

// Spare returns the URL of another process that has room for a session, on another machine if there is one.
func (m *Manager) Spare(_ context.Context, v Vacancy) (url string, _ error) {
	p, url := m.pick(v.Spec, func(p *watched) bool { return p.Host != v.Host })
	if p == nil {
		p, url = m.pick(v.Spec, func(p *watched) bool { return p.ID != v.Process })
	}
	if p == nil {
		return "", control.ErrNoCapacity
	}
	return url, nil
}

func (m *Manager) pick(spec control.Spec, suits func(*watched) bool) (_ *watched, url string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.ready {
		if p.free > 0 && p.Versions[spec.Game] == spec.Version && suits(p) {
			if p.starting == nil {
				p.starting = map[string]time.Time{}
			}
			p.starting[spec.ID] = m.config.Now()
			p.free--
			return p, p.URL
		}
	}
	return nil, ""
}

// unpick passes over a process that failed until its next heartbeat, unless the fault was the spec's.
func (m *Manager) unpick(p *watched, spec control.Spec, failure error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(p.starting, spec.ID)
	if p.free = 0; errors.Is(failure, control.ErrInvalid) || errors.Is(failure, ErrSettled) {
		p.free = p.Slots - p.load()
	}
}
