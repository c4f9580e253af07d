package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/systems/teleport"
)

// departures teleports one room's players. docs/bus.md gives the steps, and what a crash between any two does.
type departures struct {
	loop   *loop
	room   *room
	tenure durable.Tenure
	// gone holds, for the loop, when each player was sent on, for as long as the database sends its resumes after it.
	gone      map[string]time.Duration
	returning map[string]bool
}

// newDepartures begins by letting go of the players whom the database knows to have left.
func (l *loop) newDepartures(r *room, departed []string) *departures {
	d := &departures{l, r, durable.Tenure{Game: l.game.Name(), Session: r.spec.ID, Epoch: r.epoch}, map[string]time.Duration{}, map[string]bool{}}
	d.sendOn(netio.Now(), departed)
	return d
}

// teleport is the slow work of a trip.
func (d *departures) teleport(ctx context.Context, key string, trip teleport.Trip) (teleport.Destination, error) {
	var transfer control.Transfer
	var decided durable.Teleport
	// Nothing is said while the outcome is unknown: an earlier holder of the session may have decided it.
	err := d.loop.persist(func(ctx context.Context) (err error) {
		decided, err = d.loop.db.Decided(ctx, d.tenure.Session, trip.Players[0], key)
		return err
	})
	if errors.Is(err, durable.ErrUnknown) {
		if transfer, err = d.book(ctx, trip); err == nil {
			err = d.depart(trip.Players, key, transfer)
		}
	} else {
		control.Decode(decided.Destination, &transfer)
	}
	outcome := "moved"
	if err != nil {
		outcome = "failed"
	}
	d.loop.metrics.GetOrCreateCounter(`tickwire_teleports_total{outcome="` + outcome + `"}`).Inc()
	return teleport.Destination{Experience: transfer.To.Experience, Session: transfer.To.ID}, err
}

// book stores the session with the trip in it, so that no restore undoes what the game did before, and then reserves seats.
func (d *departures) book(ctx context.Context, trip teleport.Trip) (transfer control.Transfer, err error) {
	if err = d.loop.flush(ctx, d.room, func() bool { return true }); err == nil {
		err = d.checkSeated(ctx, trip.Players)
	}
	if err == nil && trip.To.Session != "" {
		err = d.checkRoster(ctx, trip)
	}
	if err != nil {
		return transfer, err
	}
	return d.loop.services.placer.Book(ctx, d.room.spec, trip.Players, trip.To.Experience, trip.To.Session)
}

func (d *departures) checkSeated(ctx context.Context, players []string) error {
	absent, err := ask(ctx, d.loop, func(time.Duration) int {
		return slices.IndexFunc(players, func(player string) bool { return !d.room.Seated(player) })
	})
	if err == nil && absent >= 0 {
		err = fmt.Errorf("player %q has left", players[absent])
	}
	return err
}

// checkRoster finds out now what the destination would say only once the players had given up their seats.
func (d *departures) checkRoster(ctx context.Context, trip teleport.Trip) error {
	var spec control.Spec
	target, err := d.loop.db.Session(ctx, trip.To.Session)
	if errors.Is(err, durable.ErrUnknown) || err == nil && (target.Ended || !control.Decode(target.Spec, &spec)) {
		return fmt.Errorf("there is no live session %q", trip.To.Session)
	}
	for _, player := range trip.Players {
		if len(spec.Roster) > 0 && !slices.ContainsFunc(spec.Roster, func(m control.Member) bool { return m.Player == player }) {
			return fmt.Errorf("player %q is not on the roster of session %s", player, spec.ID)
		}
	}
	return err
}

// depart decides the trip, and has the players' clients ask the gateway where they are to go.
func (d *departures) depart(players []string, key string, transfer control.Transfer) error {
	l := d.loop
	err := l.persist(func(ctx context.Context) error {
		return l.db.Depart(ctx, d.tenure, players, transfer.To.ID, durable.Teleport{Name: key, Destination: control.Encode(transfer)})
	})
	if err != nil {
		return err
	}
	_ = l.services.placer.Depart(l.life, d.tenure.Session, players...) // it matters only while a gateway cannot read the database
	return l.do(func(now time.Duration) { d.sendOn(now, players) })
}

func (d *departures) sendOn(now time.Duration, players []string) {
	maps.DeleteFunc(d.gone, func(_ string, at time.Duration) bool { return now-at > 2*durable.TeleportTime })
	for _, player := range players {
		d.gone[player] = now
		d.room.SendOn(now, player, tokensSoFar())
	}
}

// admits holds back a player who returns after a teleport, until its resumes are no longer sent away.
func (d *departures) admits(player string) bool {
	if d == nil || d.gone[player] == 0 {
		return true
	}
	if l := d.loop; !d.returning[player] {
		d.returning[player] = true
		l.keepers.Go(func() {
			if l.persist(func(ctx context.Context) error { return l.db.Return(ctx, d.tenure, player) }) == nil {
				_ = l.do(func(time.Duration) { delete(d.gone, player); delete(d.returning, player) }) // fails only as the process ends
			}
		})
	}
	return false
}
