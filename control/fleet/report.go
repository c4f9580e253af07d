package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/session"
)

// report is one session's part of a heartbeat. One that has been vacated since the census is no longer this agent's to speak of.
func (a *Agent) report(ctx context.Context, h *hosted, census session.Census, live bool) (err error) {
	if !a.holds(h) {
		return nil
	}
	if live && !h.closing {
		if h.closing, err = a.publish(ctx, h, census); !h.closing {
			return err
		}
	}
	if live {
		if err := a.config.Host.End(ctx, h.spec.ID); err != nil {
			return err
		}
	}
	a.mu.Lock()
	held := a.sessions[h.spec.ID] == h
	if held {
		delete(a.sessions, h.spec.ID)
	}
	a.mu.Unlock()
	if !held {
		return nil
	}
	return control.Withdraw(ctx, a.config.Registry, h.spec.Session, h.tenure.Epoch)
}

func (a *Agent) holds(h *hosted) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[h.spec.ID] == h
}

func (a *Agent) route(h *hosted) control.Route {
	return control.Route{
		Session: h.spec.Session, Process: a.config.Process.URL, Paths: a.config.Process.Paths,
		Epoch: h.tenure.Epoch, Saved: h.tenure.Saved, Restored: h.tenure.Restored,
	}
}

// publish writes a session to the registry, and reports whether it was empty and has been removed instead.
func (a *Agent) publish(ctx context.Context, h *hosted, census session.Census) (removed bool, err error) {
	r, now, route := a.config.Registry, a.config.Now(), a.route(h)
	// The route goes first, so that nobody is placed in a session that cannot be found.
	if current, err := control.Announce(ctx, r, now, route); !current {
		return false, err
	}
	if census.Seated, err = a.callRoll(ctx, h, now, census); err != nil {
		return false, err
	}
	report := registry.Report{
		Pool: h.spec.Pool(), Session: h.spec.ID, Record: control.Encode(h.spec.Session), Seats: h.spec.Seats,
		Joinable: census.Joinable, Listed: len(h.spec.Roster) == 0 && !route.Regathering(now), Until: now.Add(control.Lifetime),
		Seated: census.Seated, Spent: map[string]time.Time{},
		RemoveIfEmpty: !h.opened.IsZero() && now.Sub(h.opened) > emptyGrace && !route.Regathering(now),
	}
	for player, expires := range census.Spent {
		report.Spent[player] = time.Unix(0, int64(expires))
	}
	published, err := r.Publish(ctx, now, report)
	if err != nil || published.Removed || !published.New && now.Sub(h.claimed) < claimPeriod {
		return published.Removed, err
	}
	claims, claim := map[string]string{}, control.SeatClaim(h.spec.Session)
	for _, player := range census.Seated {
		claims[control.ClaimKey(player)] = claim
	}
	if h.claimed = now; len(claims) > 0 {
		if err = r.Renew(ctx, claims, control.SeatClaimTime); err != nil {
			h.claimed = time.Time{}
		}
	}
	return false, err
}

// callRoll evicts those whom a checkpoint has brought back though they had left, and returns the rest.
func (a *Agent) callRoll(ctx context.Context, h *hosted, now time.Time, census session.Census) (seated []string, _ error) {
	gone, err := h.roll.Call(ctx, a.config.Registry, now, h.spec.ID, census.Seated, census.Spent)
	for i := 0; err == nil && i < len(gone); i++ {
		err = a.config.Host.Evict(ctx, h.spec.ID, gone[i])
	}
	return slices.DeleteFunc(slices.Clone(census.Seated), func(player string) bool { return slices.Contains(gone, player) }), err
}

func (a *Agent) describe(census map[string]session.Census) Process {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.process.Beat++
	a.process.Retiring = a.process.Retiring || a.busy.Load() && len(a.sessions) == 0
	process := a.process
	for id, h := range a.sessions {
		if h.spare {
			process.Spares++
		} else {
			process.Sessions, process.Players = append(process.Sessions, h.spec.Session), process.Players+len(census[id].Seated)
		}
	}
	if process.Retiring && len(a.sessions) == 0 {
		select {
		case <-a.retired:
		default:
			close(a.retired)
		}
	}
	return process
}
