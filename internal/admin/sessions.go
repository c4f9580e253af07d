package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/internal/audit"
)

// askedAtOnce is how many processes are asked for their sessions at a time.
const askedAtOnce = 64

func (a *API) sessions(r *http.Request) (any, error) {
	ctx, cancel := context.WithTimeout(r.Context(), orderTime)
	defer cancel()
	urls, err := a.Servers.All(ctx)
	if err != nil {
		return nil, fmt.Errorf("the registry did not answer: %w", err)
	}
	answers, failures := make([]Answer, len(urls)), make([]error, len(urls))
	var group errgroup.Group
	group.SetLimit(askedAtOnce)
	for i, url := range urls {
		group.Go(func() error {
			answers[i], failures[i] = a.Servers.Obey(ctx, url, Order{Verb: List})
			return nil
		})
	}
	_ = group.Wait() // failures has each error
	list := struct {
		Sessions []Session `json:"sessions"`
		Silent   int       `json:"silentServers,omitempty"`
	}{Sessions: []Session{}}
	for i, answer := range answers {
		if list.Sessions = append(list.Sessions, answer.Sessions...); failures[i] != nil {
			list.Silent++
		}
	}
	slices.SortFunc(list.Sessions, func(a, b Session) int { return cmp.Compare(a.ID, b.ID) })
	return list, nil
}

// route finds a session's process.
func (a *API) route(ctx context.Context, id string) (*control.Route, error) {
	if err := control.CheckName("the session's id", id); err != nil {
		return nil, Refuse(http.StatusBadRequest, "%v", err)
	}
	switch route, err := control.Find(ctx, a.Registry, id); {
	case err != nil:
		return nil, fmt.Errorf("the registry did not answer: %w", err)
	case route == nil:
		return nil, Refuse(http.StatusNotFound, "there is no live session %q", id)
	case !route.Serving(time.Now()):
		return nil, errors.New("the session is being restored; try again")
	default:
		return route, nil
	}
}

// send gives an order to its session's process, and returns the session as it then is.
func (a *API) send(ctx context.Context, order Order) (Session, error) {
	ctx, cancel := context.WithTimeout(ctx, orderTime)
	defer cancel()
	route, err := a.route(ctx, order.Session)
	if err != nil {
		return Session{}, err
	}
	switch answer, err := a.Servers.Obey(ctx, route.Process, order); {
	case err != nil:
		return Session{}, fmt.Errorf("the session's server did not answer, and may or may not have acted: %w", err)
	case answer.Refusal != nil:
		return Session{}, answer.Refusal
	case len(answer.Sessions) == 0:
		return Session{}, nil
	default:
		return answer.Sessions[0], nil
	}
}

func (a *API) session(r *http.Request) (any, error) {
	return a.send(r.Context(), Order{Verb: Show, Session: r.PathValue("id")})
}

func (a *API) end(r *http.Request) (any, error) {
	var body struct{ Reason string }
	if err := readFields(r, &body); err != nil {
		return nil, err
	}
	order := Order{Verb: End, Session: r.PathValue("id")}
	_, err := a.send(r.Context(), order)
	if err == nil {
		a.note(r, audit.Entry{Kind: End, Session: order.Session, Text: body.Reason})
	}
	return nil, err
}

func (a *API) command(r *http.Request) (any, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	order, outcome := Order{Verb: Command, Session: r.PathValue("id"), Name: r.PathValue("name"), Body: body}, "done"
	if _, err = a.send(r.Context(), order); err != nil {
		outcome = err.Error()
	}
	a.note(r, audit.Entry{Kind: Command, Session: order.Session, Name: order.Name, Text: string(body), Outcome: outcome})
	return nil, err
}

func (a *API) recordings(w http.ResponseWriter, r *http.Request) {
	if route, err := a.route(r.Context(), r.PathValue("id")); err == nil {
		a.Servers.ServeRecordings(w, r, route.Process)
	} else {
		a.Shelf.ServeHTTP(w, r)
	}
}
