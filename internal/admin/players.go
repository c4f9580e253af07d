package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/internal/audit"
	"github.com/tickwire/tickwire/systems/moderation"
)

// player is what is known of one player.
type player struct {
	ID      string            `json:"playerId"`
	Session *control.Session  `json:"session"`
	Seat    *Seat             `json:"seat,omitempty"`
	Ban     *durable.Sanction `json:"ban,omitempty"`
	Mute    *durable.Sanction `json:"mute,omitempty"`
}

func playerID(r *http.Request) (string, error) {
	if err := gateway.CheckPlayerID(r.PathValue("id")); err != nil {
		return "", Refuse(http.StatusBadRequest, "%v", err)
	}
	return r.PathValue("id"), nil
}

// placed returns the session in which a player was last placed, or "". It may have left since.
func (a *API) placed(ctx context.Context, id string) (string, error) {
	text, err := a.Registry.Get(ctx, control.ClaimKey(id))
	if err != nil {
		return "", fmt.Errorf("the registry did not answer: %w", err)
	}
	var claim struct{ Seat control.Session }
	control.Decode(text, &claim)
	return claim.Seat.ID, nil
}

func (a *API) player(r *http.Request) (any, error) {
	id, err := playerID(r)
	if err != nil {
		return nil, err
	}
	p := player{ID: id, Ban: a.find(moderation.KindBan, id), Mute: a.find(moderation.KindMute, id)}
	placed, err := a.placed(r.Context(), id)
	if placed == "" {
		return p, err
	}
	session, err := a.send(r.Context(), Order{Verb: Show, Session: placed})
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusNotFound {
		return p, nil
	}
	if i := slices.IndexFunc(session.Seats, func(s Seat) bool { return s.Player == id }); i >= 0 {
		p.Session, p.Seat = &session.Session, &session.Seats[i]
	}
	return p, err
}

func (a *API) find(kind, id string) *durable.Sanction {
	if found, ok := a.Sanctions.Find(kind, id); ok {
		return &found
	}
	return nil
}

func (a *API) kick(r *http.Request) (any, error) {
	var body struct{ Reason, Session string }
	id, err := playerID(r)
	if err == nil {
		err = readFields(r, &body)
	}
	if err == nil && body.Session == "" {
		body.Session, err = a.placed(r.Context(), id)
	}
	switch {
	case err != nil:
		return nil, err
	case body.Session == "":
		return nil, Refuse(http.StatusNotFound, "player %q is in no session", id)
	}
	if _, err = a.send(r.Context(), Order{Verb: Kick, Session: body.Session, Name: id}); err == nil {
		a.note(r, audit.Entry{Kind: moderation.KindKick, Session: body.Session, Player: id, Text: body.Reason})
	}
	return nil, err
}

func (a *API) impose(kind string) Endpoint {
	return func(r *http.Request) (any, error) {
		var body struct {
			Reason string
			For    *string
		}
		id, err := playerID(r)
		if err == nil {
			err = readFields(r, &body)
		}
		length := moderation.Forever
		if err == nil && body.For != nil {
			length, err = parseLength(*body.For)
		}
		switch {
		case err != nil:
			return nil, err
		case len(body.Reason) > durable.MaxReason:
			return nil, Refuse(http.StatusBadRequest, "reason is over %d bytes", durable.MaxReason)
		}
		sanction := durable.NewSanction(kind, id, body.Reason, length)
		return sanction, a.store(r, kind, sanction)
	}
}

// parseLength reads a Go duration, or a number of days.
func parseLength(text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil && strings.HasSuffix(text, "d") {
		length, err = time.Duration(days)*24*time.Hour, nil
	}
	if err != nil || length < time.Second {
		return 0, Refuse(http.StatusBadRequest, `for is %q; it must be at least a second, like "10m", "12h" or "7d", or be left out for no end`, text)
	}
	return length, nil
}

func (a *API) lift(kind string) Endpoint {
	return func(r *http.Request) (any, error) {
		id, err := playerID(r)
		if err != nil {
			return nil, err
		}
		return nil, a.store(r, "un"+kind, durable.NewSanction(kind, id, "", 0))
	}
}

func (a *API) store(r *http.Request, act string, sanction durable.Sanction) error {
	if err := a.Sanctions.Sync(r.Context(), sanction); err != nil {
		return fmt.Errorf("the database did not answer; try again: %w", err)
	}
	entry := audit.Entry{Kind: act, Player: sanction.Player, Text: sanction.Reason}
	if act == sanction.Kind {
		entry.Until = sanction.Until
	}
	a.note(r, entry)
	if placed, _ := a.placed(r.Context(), sanction.Player); placed != "" {
		_, _ = a.send(r.Context(), Order{Verb: Sync, Session: placed}) // only to hurry it: every server reads the database anyway
	}
	return nil
}

func (a *API) list(kind string) Endpoint {
	return func(*http.Request) (any, error) { return map[string]any{kind + "s": a.Sanctions.List(kind)}, nil }
}
