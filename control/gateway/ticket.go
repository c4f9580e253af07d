package gateway

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

const (
	maxStreams = 50_000
	// A stream looks at its ticket often at first, and less as the wait grows.
	firstLook, slowestLook = control.DispatchPeriod, 2 * time.Second
	// quietTime is the longest that a stream says nothing, so that proxies keep it open.
	quietTime = 10 * time.Second
	writeTime = 10 * time.Second
)

func (g *Gateway) ticketOf(r *http.Request) (who caller, ticket string, err error) {
	who, ticket, ok := g.open(ticketPass, r.PathValue("ticket"))
	if !ok {
		return who, "", &refusal{http.StatusNotFound, "there is no such ticket"}
	}
	return who, ticket, g.checkBearer(r, who)
}

// checkBearer refuses a pass that comes with another player's credential.
func (g *Gateway) checkBearer(r *http.Request, who caller) error {
	if r.Header.Get("Authorization") == "" {
		return nil
	}
	_, err := g.identify(r, who.id)
	return err
}

func (g *Gateway) poll(w http.ResponseWriter, r *http.Request) error {
	who, ticket, err := g.ticketOf(r)
	if err != nil {
		return err
	}
	placement, err := g.look(r.Context(), who, ticket)
	switch {
	case err != nil:
		return err
	case strings.Contains(r.Header.Get("Accept"), "text/event-stream"):
		return g.push(w, r, who, ticket, placement)
	}
	g.meter.waited(placement)
	return g.answer(w, r, who, placement, nil)
}

// look returns how a ticket stands. A player who has been banned loses it.
func (g *Gateway) look(ctx context.Context, who caller, ticket string) (control.Placement, error) {
	if err := g.checkBan(who); err != nil {
		_ = g.config.Placer.Cancel(ctx, who.id, ticket) // otherwise it lapses, as does a seat that it has led to
		return control.Placement{}, err
	}
	return g.config.Placer.Poll(ctx, who.id, ticket)
}

// push streams a ticket as server-sent events: "waiting" now and then, and at last "placed" or "refused".
func (g *Gateway) push(w http.ResponseWriter, r *http.Request, who caller, ticket string, placement control.Placement) error {
	if err := g.limitPlayer(who); err != nil {
		return err
	}
	select {
	case g.streams <- struct{}{}:
		defer func() { <-g.streams }()
	default:
		return &refusal{http.StatusServiceUnavailable, "too many streams are open; poll instead"}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	stream := http.NewResponseController(w)
	_ = stream.SetReadDeadline(time.Time{}) // the wait may be long
	send := func(event string, body any) {
		_ = stream.SetWriteDeadline(time.Now().Add(writeTime))
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, control.Encode(body))
		_ = stream.Flush() // a failure ends the request's context
	}
	var said time.Time
	waiting := remote.TicketReply{TicketID: r.PathValue("ticket"), WaitingFor: control.ForRoom}
	for pause := firstLook; ; pause = min(pause*5/4, slowestLook) {
		if placement.Session != nil {
			if reply, err := g.joinReply(r, who, placement, nil); err == nil {
				g.meter.waited(placement)
				send("placed", reply)
				return nil
			}
		} else {
			waiting.WaitingFor = placement.Ticket.For
		}
		if time.Since(said) >= quietTime {
			said = time.Now()
			send("waiting", waiting)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-r.Context().Done():
			return nil
		case <-g.closed:
			return nil
		}
		// An outage is waited out.
		if news, err := g.look(r.Context(), who, ticket); err == nil {
			placement = news
		} else if statusOf(err) != http.StatusServiceUnavailable {
			send("refused", remote.Refusal{Error: err.Error()})
			return nil
		}
	}
}

func (g *Gateway) cancel(w http.ResponseWriter, r *http.Request) error {
	who, ticket, err := g.ticketOf(r)
	if err == nil {
		err = g.config.Placer.Cancel(r.Context(), who.id, ticket)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
