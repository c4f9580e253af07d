package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

const (
	// A ticket is polled often at first, and less as the wait grows.
	firstPoll, slowestPoll = 100 * time.Millisecond, 1500 * time.Millisecond
	pollTime               = 5 * time.Second
	// maxOutage is how long a wait outlasts a gateway that does not answer.
	maxOutage = 30 * time.Second
	// farewellTime bounds a request that only frees a seat or a ticket sooner than it would lapse.
	farewellTime = time.Second
)

// placement is either answer to a join.
type placement struct {
	JoinReply
	TicketReply
}

// wait polls a ticket until it has a seat, and cancels it otherwise.
func (g Gateway) wait(ctx context.Context, ticket TicketReply) (_ JoinReply, err error) {
	path := "/join/" + url.PathEscape(ticket.TicketID)
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
			defer cancel()
			_ = g.call(ctx, http.MethodDelete, path, "", nil, nil)
		}
	}()
	told, answered := "", time.Now()
	for pause := firstPoll; ; pause = min(pause*5/4, slowestPoll) {
		if g.OnWait != nil && ticket.WaitingFor != told {
			told = ticket.WaitingFor
			g.OnWait(told)
		}
		select {
		case <-ctx.Done():
			return JoinReply{}, fmt.Errorf("still waiting for %s: %w", ticket.WaitingFor, ctx.Err())
		case <-time.After(pause/2 + rand.N(pause)):
		}
		switch answer, err := g.poll(ctx, path); {
		case err == nil && answer.TicketID == "":
			return answer.JoinReply, nil
		case err == nil:
			ticket, answered = answer.TicketReply, time.Now()
		case isFinal(err) || time.Since(answered) > maxOutage:
			return JoinReply{}, err
		}
	}
}

func (g Gateway) poll(ctx context.Context, path string) (answer placement, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollTime)
	defer cancel()
	err = g.call(ctx, http.MethodGet, path, "", nil, &answer)
	return answer, err
}

// isFinal reports whether asking again would get the same refusal.
func isFinal(err error) bool {
	refused, ok := errors.AsType[*RefusedError](err)
	return ok && refused.Status < http.StatusInternalServerError && refused.Status != http.StatusTooManyRequests
}
