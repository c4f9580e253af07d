package control

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

const (
	// DispatchPeriod is how often [Placer.Run] serves tickets.
	DispatchPeriod = 100 * time.Millisecond
	dispatchLease  = 2 * time.Second
	// maxRound is the most parties of one line that are looked at in a round.
	maxRound = 2000
	// maxAudits is how many waiting parties are checked for having gone, in a round.
	maxAudits = 20
)

// Run serves tickets until ctx ends. Of all who run it on one registry, one at a time serves each experience.
func (p *Placer) Run(ctx context.Context) {
	rounds := time.NewTicker(DispatchPeriod)
	defer rounds.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-rounds.C:
			p.Dispatch(ctx)
		}
	}
}

// Dispatch is one round of [Placer.Run].
func (p *Placer) Dispatch(ctx context.Context) {
	p.recent.forget(p.now())
	if p.settled(ctx) != nil {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(p.experiences)) {
		e := p.experiences[id]
		if leading, _ := Lease(ctx, p.registry, "dispatch:"+id, p.id, dispatchLease); !leading {
			continue
		}
		var err error
		if e.Mode == Queue {
			err = p.formMatches(ctx, e)
		} else {
			err = p.fillFromLines(ctx, e)
		}
		if err == nil || errors.Is(err, ErrUnavailable) || ctx.Err() != nil {
			p.failures.Delete(id)
		} else if last, _ := p.failures.Swap(id, err.Error()); last != err.Error() {
			p.config.Logger.Error("cannot serve tickets", "experience", id, "error", err)
		}
	}
}

// waiter is a party in its line.
type waiter struct {
	Party
	line, item string
}

func (p *Placer) waiters(ctx context.Context, line string) (waiters []waiter, err error) {
	items, err := p.registry.Items(ctx, line, maxRound)
	for _, item := range items {
		if w := (waiter{line: line, item: item.ID}); Decode(item.Value, &w.Party) {
			waiters = append(waiters, w)
		}
	}
	return waiters, p.check(ctx, err)
}

// fillFromLines seats those who wait for room, in the order in which they came.
func (p *Placer) fillFromLines(ctx context.Context, e *Experience) error {
	var all []waiter
	for _, region := range e.Regions {
		waiters, err := p.waiters(ctx, e.line(region))
		if err != nil {
			return err
		}
		all = append(all, waiters...)
	}
	slices.SortStableFunc(all, func(a, b waiter) int { return a.Since.Compare(b.Since) })
	// Once a party finds no room in a pool, nobody behind it may try that pool.
	full := map[registry.Pool]bool{}
	var blocked []waiter
	for _, w := range all {
		ranked := e.rank(w.Players)
		choices := slices.DeleteFunc(slices.Clone(ranked), func(c choice) bool { return full[registry.Pool{Region: c.region, Version: w.Version}] })
		if len(choices) == 0 {
			blocked = append(blocked, w)
			continue
		}
		err := p.serve(ctx, []waiter{w}, func(players []string) (Placement, error) {
			placement, err := p.fill(ctx, e, w.Version, choices, players)
			if choices[0] != ranked[0] {
				placement.Preferred = ranked[0].region
			}
			return placement, err
		})
		if !errors.Is(err, ErrNoCapacity) && err != nil {
			return err
		}
		for i := 0; err != nil && i < len(choices); i++ {
			full[registry.Pool{Region: choices[i].region, Version: w.Version}] = true
		}
	}
	return p.audit(ctx, blocked)
}

// serve claims every player of some parties, and seats all or none. A party of
// which anyone has gone leaves its line; the others keep their places.
func (p *Placer) serve(ctx context.Context, waiters []waiter, place func(players []string) (Placement, error)) error {
	var holds []*hold
	var players []string
	defer func() {
		for _, h := range holds {
			if h.Placing != "" {
				p.release(ctx, h, claim{Ticket: h.Ticket, Party: h.Party})
			}
		}
	}()
	for _, w := range waiters {
		for i, player := range w.Players {
			h, waits, err := p.stillWaits(ctx, player.ID, w.Tickets[i])
			if waits && h.Placing == "" {
				waits, err = p.move(ctx, h, claim{Placing: newID(), Ticket: h.Ticket, Party: h.Party})
			} else if waits {
				return nil // another dispatcher has not finished with it
			}
			if err != nil || !waits {
				return errors.Join(err, p.dropIfGone(ctx, w))
			}
			holds, players = append(holds, h), append(players, player.ID)
		}
	}
	placement, err := place(players)
	if err != nil {
		return err
	}
	err = p.seat(ctx, holds, placement)
	for _, w := range waiters {
		err = errors.Join(err, p.check(ctx, p.registry.Drop(ctx, w.line, w.item)))
	}
	return err
}

func (p *Placer) stillWaits(ctx context.Context, player, ticket string) (h *hold, waits bool, err error) {
	h, err = p.read(ctx, player)
	if err != nil || h.Ticket == nil || h.Ticket.ID != ticket || h.Seat != nil {
		return h, false, err
	}
	found, err := p.registry.Get(ctx, wantedKey(ticket))
	return h, found != "", p.check(ctx, err)
}

// audit checks a few parties, since those who have gone and are never served would otherwise stay in line.
func (p *Placer) audit(ctx context.Context, waiters []waiter) error {
	for _, i := range rand.Perm(len(waiters))[:min(len(waiters), maxAudits)] {
		if err := p.dropIfGone(ctx, waiters[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Placer) dropIfGone(ctx context.Context, w waiter) error {
	for i, player := range w.Players {
		if _, waits, err := p.stillWaits(ctx, player.ID, w.Tickets[i]); err != nil {
			return err
		} else if !waits {
			return p.check(ctx, p.registry.Drop(ctx, w.line, w.item))
		}
	}
	return nil
}
