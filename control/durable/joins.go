package durable

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/systems/progress"
)

const (
	// joinPatience outlasts a crashed holder's restore, and not a client's wait for a seat.
	joinPatience = 8 * time.Second
	// unclaimedAfter is how long an answer waits for its player to ask again.
	unclaimedAfter = 2 * time.Second
	maxJoins       = 2048
)

var (
	errHeld    = errors.New("another session has not yet saved this player's progress")
	errCrowded = errors.New("too many players wait for their progress")
)

// join is a player who waits for its progress.
type join struct {
	since, asked time.Duration
	nextTry      time.Duration
	loaded       bool
	data         string
	err          error
}

// Prepare is called before a player takes a seat, until it is ready or fails.
// When it is ready, the player's progress is in the world.
func (c *Clerk) Prepare(player string) (ready bool, err error) {
	if a := c.ledger.Account(player); c.rules.Shape == nil || c.holds(player) && !a.Releasing {
		return true, nil
	}
	j := c.joins[player]
	switch {
	case j == nil && len(c.joins) >= maxJoins:
		return false, errCrowded
	case j == nil:
		c.joins[player] = &join{since: c.now, asked: c.now}
		return false, nil
	case j.loaded || j.err != nil:
		c.finish(player, j)
		return j.loaded, j.err
	}
	j.asked = c.now
	return false, nil
}

func (c *Clerk) finish(player string, j *join) {
	if delete(c.joins, player); j.loaded {
		deliver(c, progress.Load, progress.Row{Player: player, Data: j.data})
	}
}

// serveJoins leases the progress of all who wait, in one request.
func (c *Clerk) serveJoins() {
	var players, overdue []string
	for player, j := range c.joins {
		a, forsaken := c.ledger.Account(player), c.now-j.asked > unclaimedAfter
		switch {
		case j.loaded || j.err != nil:
			if forsaken {
				c.finish(player, j)
			}
		case a != nil && a.Releasing: // the commit that lets it go must land first
			if c.now-j.since > joinPatience {
				j.err = errHeld
			}
		case c.leasing.ready(c.now) && c.now >= j.nextTry && len(players) < batch:
			if players = append(players, player); c.now-j.since > joinPatience {
				overdue = append(overdue, player)
			}
		}
	}
	if len(players) > 0 {
		c.lease(players, overdue)
	}
}

func (c *Clerk) lease(players, overdue []string) {
	c.ask(&c.leasing, leaseGap, func(ctx context.Context) (func(), error) {
		refusals := map[string]error{}
		for _, player := range overdue {
			refusals[player] = errHeld
			if ended, _ := c.db.endDeserted(ctx, c.tenure, player); ended { // an error shows below as well
				c.log.Warn("a session that did not answer for a minute is ended, to free a player's progress", "player", player)
			}
		}
		rows, err := c.db.lease(ctx, c.tenure, players)
		for player, data := range rows {
			if refusals[player] = c.rules.Shape.Check([]byte(data)); refusals[player] != nil && err == nil {
				err = c.db.release(ctx, c.tenure, player)
			}
		}
		return func() {
			for _, player := range players {
				j := c.joins[player]
				if j.err, j.nextTry = refusals[player], c.now+pollEvery; err != nil {
					if errors.Is(err, ErrUnknown) && j.err == nil {
						continue // the session's own row is on its way
					}
					j.err = fmt.Errorf("database: %w", err)
				}
				j.data, j.loaded = rows[player]
				j.loaded = j.loaded && j.err == nil
			}
		}, err
	})
}
