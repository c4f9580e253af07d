package control

import (
	"context"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// regatherTime is how long a restored session keeps its free seats for players who joined after its checkpoint.
const regatherTime = 5 * time.Second

// Route is how to reach a session's process. Clients never see it.
type Route struct {
	Session
	// Process is the base URL of its internal listener, and Paths the UDP addresses of its tunnel, the best first.
	Process string   `json:"process"`
	Paths   []string `json:"paths,omitempty"`
	// Epoch rises each time that the session changes hands.
	Epoch uint64 `json:"epoch,omitempty"`
	// Restoring says that no process serves the session, and that one is expected to.
	Restoring bool `json:"restoring,omitempty"`
	// Restored, unless zero, is when the session was brought back, as it had been at the time Saved.
	Saved    time.Time `json:"saved,omitzero"`
	Restored time.Time `json:"restored,omitzero"`
	// Until, which [Announce] sets, is when a process that has not been heard again is given up.
	Until time.Time `json:"until,omitzero"`
}

// Serving reports whether a process is known to run the session. If not, it is being restored, or is about to be.
func (r Route) Serving(now time.Time) bool {
	return !r.Restoring && (r.Until.IsZero() || now.Before(r.Until))
}

// Regathering reports whether the session was restored so lately that it should not be listed for new players.
func (r Route) Regathering(now time.Time) bool { return now.Before(r.Restored.Add(regatherTime)) }

// Find returns the route of a session that is live or being restored, or nil.
func Find(ctx context.Context, r registry.Registry, session string) (*Route, error) {
	text, err := r.Get(ctx, routeKey(session))
	if route := new(Route); err == nil && Decode(text, route) {
		return route, nil
	}
	return nil, err
}

// Announce writes a route unless the session has one of a higher epoch, and reports whether it did.
// The route outlives its process by [ResumeTime], so that players are asked to wait and are not turned away.
func Announce(ctx context.Context, r registry.Registry, now time.Time, route Route) (current bool, err error) {
	route.Until = now.Add(Lifetime)
	return replaceRoute(ctx, r, route.ID, route.Epoch, Encode(route))
}

// Suspend marks a session as being restored, unless it has gone on under a higher epoch.
// It then takes no joins, its players can take no other seat without leaving, and their resumes wait.
func Suspend(ctx context.Context, r registry.Registry, now time.Time, s Session, epoch uint64) error {
	if current, err := Announce(ctx, r, now, Route{Session: s, Epoch: epoch, Restoring: true}); !current {
		return err
	}
	return r.Remove(ctx, s.Pool(), s.ID)
}

// Withdraw forgets a session that is over, unless it has gone on under a higher epoch.
func Withdraw(ctx context.Context, r registry.Registry, s Session, epoch uint64) error {
	if current, err := replaceRoute(ctx, r, s.ID, epoch, ""); !current {
		return err
	}
	return r.Remove(ctx, s.Pool(), s.ID)
}

func replaceRoute(ctx context.Context, r registry.Registry, session string, epoch uint64, text string) (replaced bool, _ error) {
	seen, err := r.Get(ctx, routeKey(session))
	for err == nil {
		if standing := (Route{}); Decode(seen, &standing) && standing.Epoch > epoch {
			return false, nil
		}
		expected := seen
		if seen, err = r.Swap(ctx, routeKey(session), expected, text, Lifetime+ResumeTime); err == nil && seen == expected {
			return true, nil
		}
	}
	return false, err
}
