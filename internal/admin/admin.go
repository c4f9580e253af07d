// Package admin is the operators' HTTP API, which docs/admin.md describes. It finds a
// session's process in the registry, so it is the same in one process and on a gateway.
package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/internal/audit"
	"github.com/tickwire/tickwire/systems/moderation"
)

const (
	// MaxBody is the most bytes in a request's body.
	MaxBody   = 64 << 10
	orderTime = 5 * time.Second
)

// Servers reaches the processes that host sessions, each known by the URL in its routes.
type Servers interface {
	All(ctx context.Context) (urls []string, _ error)
	Obey(ctx context.Context, url string, order Order) (Answer, error)
	// ServeRecordings answers a request for a session's recordings from a process's directory.
	ServeRecordings(w http.ResponseWriter, r *http.Request, url string)
}

// API serves operators. Whoever mounts it checks their token.
type API struct {
	Registry  registry.Registry
	Servers   Servers
	Sanctions *durable.Sanctions
	Audit     *audit.Log
	// Shelf answers for the recordings of sessions that no process serves.
	Shelf http.Handler
}

// The patterns of the requests for recordings.
const (
	ListRecordings = "GET /sessions/{id}/recordings"
	GetRecording   = "GET /sessions/{id}/recording"
)

// Route adds the API to a mux. guard stands before the recordings.
func (a *API) Route(mux *http.ServeMux, guard func(http.Handler) http.Handler) {
	for pattern, serve := range map[string]Endpoint{
		"GET /sessions":                       a.sessions,
		"GET /sessions/{id}":                  a.session,
		"DELETE /sessions/{id}":               a.end,
		"POST /sessions/{id}/commands/{name}": a.command,
		"GET /players/{id}":                   a.player,
		"POST /players/{id}/kick":             a.kick,
		"PUT /players/{id}/ban":               a.impose(moderation.KindBan),
		"DELETE /players/{id}/ban":            a.lift(moderation.KindBan),
		"GET /bans":                           a.list(moderation.KindBan),
		"PUT /players/{id}/mute":              a.impose(moderation.KindMute),
		"DELETE /players/{id}/mute":           a.lift(moderation.KindMute),
		"GET /mutes":                          a.list(moderation.KindMute),
	} {
		mux.Handle(pattern, serve)
	}
	for _, pattern := range []string{ListRecordings, GetRecording} {
		mux.Handle(pattern, guard(http.HandlerFunc(a.recordings)))
	}
}

// Endpoint is a handler whose result is sent as JSON. With none, the status is 204.
type Endpoint func(*http.Request) (any, error)

func (e Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch result, err := e(r); {
	case err != nil:
		Fail(w, err)
	case result == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		reply(w, http.StatusOK, result)
	}
}

// Fail answers with an error. Any but a [Refusal] is worth trying again.
func Fail(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		status = refusal.Status
	}
	reply(w, status, map[string]string{"error": err.Error()})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// readBody returns a body that is valid JSON. An empty one is an empty object.
func readBody(r *http.Request) (json.RawMessage, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
	if len(body) > MaxBody {
		return nil, Refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes", MaxBody)
	}
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 {
		body = []byte("{}")
	}
	if err = errors.Join(err, json.Unmarshal(body, new(json.RawMessage))); err != nil {
		return nil, Refuse(http.StatusBadRequest, "the body is not JSON: %v", err)
	}
	return body, nil
}

// readFields refuses unknown fields, since a misspelt duration would ban for good.
func readFields(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	switch wrong, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case wrong != nil && wrong.Field != "":
		return Refuse(http.StatusBadRequest, "%s must be a string", wrong.Field)
	case wrong != nil:
		return Refuse(http.StatusBadRequest, "the body must be a JSON object")
	case err != nil:
		return Refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// note logs what an operator has done.
func (a *API) note(r *http.Request, entry audit.Entry) {
	entry.By = "admin " + r.RemoteAddr
	a.Audit.Add(entry)
}
