package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control"
)

// ErrSettled refuses a [Claim] on a session that has ended, or has already changed hands.
var ErrSettled = errors.New("the session has ended, or another process has it")

// Claim names a session, and the epoch from which it is to be taken over.
type Claim struct {
	Spec  control.Spec
	Epoch uint64
	// Standby says that a follower is to take over by itself if the stream falls silent.
	Standby bool
	// Recent says that the session is known to have been running until just now, however old its checkpoint is.
	Recent bool
}

// Tenure is one process's time with a session. Its fields are those of a [control.Route].
type Tenure struct {
	Epoch           uint64
	Saved, Restored time.Time
}

// Reserve keeps a slot for a session that may come to this process. [Agent.Serve] or [Agent.Release] must follow.
func (a *Agent) Reserve(ctx context.Context, spec control.Spec) error {
	err := a.admit(&hosted{spec: spec, spare: true})
	if err != nil {
		return err
	}
	if err = a.occupy(ctx); err != nil {
		a.Release(spec.ID)
	}
	return err
}

// Serve points the route of a reserved session, which the host now runs, at this process. Heartbeats publish the rest.
func (a *Agent) Serve(ctx context.Context, spec control.Spec, tenure Tenure) {
	h := &hosted{spec: spec, tenure: tenure, opened: a.config.Now()}
	a.mu.Lock()
	a.sessions[spec.ID] = h
	a.mu.Unlock()
	_, _ = control.Announce(ctx, a.config.Registry, h.opened, a.route(h)) // each heartbeat does so again
}

// Vacate makes a session's slot a reserved one again. It comes before the host drops a session whose match goes on.
func (a *Agent) Vacate(spec control.Spec) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions[spec.ID] = &hosted{spec: spec, spare: true}
}

// Release frees a session's slot, if it is only reserved.
func (a *Agent) Release(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if h := a.sessions[session]; h != nil && h.spare {
		delete(a.sessions, session)
	}
}
