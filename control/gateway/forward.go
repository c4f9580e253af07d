package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
)

const (
	// lookTime is the most that a database which is down adds to a resume.
	lookTime = 250 * time.Millisecond
	// A resume waits up to handoverTime for a teleport's origin to let go of the player's progress.
	handoverTime, handoverPoll = 750 * time.Millisecond, 25 * time.Millisecond
)

var (
	errHandover   = &refusal{http.StatusServiceUnavailable, "the player is being teleported; try again"}
	errNoDatabase = &refusal{http.StatusServiceUnavailable, "the database did not answer; try again"}
)

// seatAgain returns a player's seat in a session or, if it was teleported from there, in its destination.
// It looks for a teleport last: one that is decided later revokes the token that this seat is given.
func (g *Gateway) seatAgain(ctx context.Context, who *caller, id string) (control.Placement, error) {
	placement, refused := g.config.Placer.Rejoin(ctx, who.id, id, who.vouched)
	if g.config.Teleports == nil {
		return placement, refused
	}
	teleport, err := g.awaitHandover(ctx, id, who.id)
	if errors.Is(err, durable.ErrUnknown) && errors.Is(refused, control.ErrNotFound) && who.via != "" && time.Now().UnixMilli() < who.first {
		id = who.via // its destination may have ended or closed before the handshake
		teleport, err = g.awaitHandover(ctx, id, who.id)
	}
	var transfer control.Transfer
	switch {
	case errors.Is(err, errHandover):
		return placement, err
	case errors.Is(err, durable.ErrUnknown):
		return placement, refused
	case err != nil: // play goes on without the database, but nobody is turned away on a guess
		if left, _ := g.config.Placer.Departed(ctx, who.id, id, time.UnixMicro(who.joined)); left || refused != nil {
			return placement, errNoDatabase
		}
		return placement, nil
	case !control.Decode(teleport.Destination, &transfer):
		return placement, refused
	}
	ctx, cancel := context.WithTimeout(ctx, placeTime)
	defer cancel()
	placement, arrival, err := g.config.Placer.Forward(ctx, who.id, id, transfer, time.UnixMilli(teleport.DecidedMillis))
	if who.first, who.joined, who.party, who.via = 0, 0, "", id; placement.Again {
		who.first = arrival.First.UnixMilli()
	}
	return placement, err
}

func (g *Gateway) awaitHandover(ctx context.Context, session, player string) (durable.Teleport, error) {
	for began, seen := time.Now(), false; ; seen = true {
		looking, cancel := context.WithTimeout(ctx, lookTime)
		teleport, err := g.config.Teleports.Teleport(looking, session, player)
		cancel()
		if seen && (err != nil || teleport.Held && time.Since(began) > handoverTime) {
			return teleport, errHandover
		} else if err != nil || !teleport.Held {
			return teleport, err
		}
		time.Sleep(handoverPoll)
	}
}
