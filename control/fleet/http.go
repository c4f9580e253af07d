package fleet

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
)

const maxBodyBytes = 1 << 20

// statuses maps the errors that callers tell apart to HTTP and back.
var statuses = map[int]error{http.StatusConflict: control.ErrNoCapacity, http.StatusBadRequest: control.ErrInvalid, http.StatusGone: ErrSettled}

// Guard passes on only the requests that bear a credential.
func Guard(credential string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+credential)) != 1 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, `{"error":"this is an internal listener, and the credential is missing or wrong"}`+"\n")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// endpoint serves an action whose argument is the request's body.
func endpoint[T any](act func(context.Context, T) error) http.HandlerFunc {
	return question(func(ctx context.Context, body T) (string, error) { return "", act(ctx, body) })
}

// question is an endpoint that has an answer.
func question[T any](ask func(context.Context, T) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer, err := ask(r.Context(), body)
		status := http.StatusServiceUnavailable
		for code, kind := range statuses {
			if errors.Is(err, kind) {
				status = code
			}
		}
		switch {
		case err != nil:
			http.Error(w, err.Error(), status)
		case answer == "":
			w.WriteHeader(http.StatusNoContent)
		default:
			_, _ = io.WriteString(w, answer) // the caller asks again
		}
	}
}

type eviction struct{ Session, Player string }

// Handler returns a game server's internal endpoints, for a [Guard] to stand before.
func (a *Agent) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /sessions", endpoint(func(ctx context.Context, spec control.Spec) error { return a.Start(ctx, "", spec) }))
	mux.Handle("POST /evict", endpoint(func(ctx context.Context, e eviction) error { return a.Evict(ctx, "", e.Session, e.Player) }))
	mux.Handle("POST /retire", endpoint(func(ctx context.Context, _ struct{}) error { return a.Retire(ctx, "") }))
	return mux
}

// Successor is a game server that can take sessions over, and give them up.
type Successor interface {
	// Restore brings back a session that is still at an epoch. Its error is
	// [control.ErrNoCapacity] without room, and [ErrSettled] if there is nothing left to do.
	Restore(ctx context.Context, c Claim) error
	// Follow reads a session's stream until it ends.
	Follow(ctx context.Context, s *Stream)
	// Drain has the process move its sessions away, and then exit.
	Drain()
}

// SuccessorHandler returns [Agent.Handler] with a successor's endpoints. Its streams are sealed under a secret, as [Client.Streams] is.
func (a *Agent) SuccessorHandler(s Successor, streams control.Secret) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", a.Handler())
	mux.Handle("POST /restore", endpoint(s.Restore))
	mux.Handle("POST /drain", endpoint(func(context.Context, struct{}) error { s.Drain(); return nil }))
	mux.Handle("GET /follow", acceptStreams(streams, s.Follow))
	return mux
}

// Handler returns a manager's internal endpoints, for a [Guard] to stand before.
func (m *Manager) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /fleet/allocate", endpoint(m.Allocate))
	mux.Handle("POST /fleet/spare", question(m.Spare))
	return mux
}

// Client reaches game servers and managers over their internal listeners. It is
// both [Processes] and a [control.Allocator].
type Client struct {
	Credential string
	// Streams seals each [Stream]. It must not follow from Credential, which is sent as it is.
	Streams control.Secret
	// Registry is where Allocate finds a region's manager.
	Registry registry.Registry
}

// internal ignores proxy settings, which are for the way out of a cluster.
var internal = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8, MaxIdleConns: 256}}

func (c Client) post(ctx context.Context, url string, body any) error {
	_, err := c.ask(ctx, url, body)
	return err
}

func (c Client) ask(ctx context.Context, url string, body any) (answer string, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(control.Encode(body)))
	if err != nil {
		return "", err
	}
	request.Header = c.header()
	response, err := internal.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(io.LimitReader(response.Body, 1024))
	answer = strings.TrimSpace(string(text))
	if kind := statuses[response.StatusCode]; kind != nil {
		return "", &control.Error{Kind: kind, Cause: answer}
	} else if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("%s answered %s: %s", url, response.Status, answer)
	}
	return answer, err
}

func (c Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.Credential}} }

// Start implements [Processes].
func (c Client) Start(ctx context.Context, url string, spec control.Spec) error {
	return c.post(ctx, url+"/sessions", spec)
}

// Evict implements [Processes].
func (c Client) Evict(ctx context.Context, url, session, player string) error {
	return c.post(ctx, url+"/evict", eviction{session, player})
}

// Retire implements [Processes].
func (c Client) Retire(ctx context.Context, url string) error {
	return c.post(ctx, url+"/retire", struct{}{})
}

// Restore asks a process to restore a session, as [Successor] says.
func (c Client) Restore(ctx context.Context, url string, claim Claim) error {
	return c.post(ctx, url+"/restore", claim)
}

// Drain has a process move its sessions away, and then exit.
func (c Client) Drain(ctx context.Context, url string) error {
	return c.post(ctx, url+"/drain", struct{}{})
}

// Allocate implements [control.Allocator].
func (c Client) Allocate(ctx context.Context, spec control.Spec) error {
	_, err := c.askManager(ctx, spec.Region, "/fleet/allocate", spec)
	return err
}

// Spare asks the region's manager, as [Manager.Spare] says.
func (c Client) Spare(ctx context.Context, v Vacancy) (url string, _ error) {
	return c.askManager(ctx, v.Spec.Region, "/fleet/spare", v)
}

func (c Client) askManager(ctx context.Context, region, path string, body any) (string, error) {
	url, err := c.Registry.Get(ctx, managerKey(region))
	if err != nil || url == "" {
		return "", errors.Join(control.ErrNoCapacity, err)
	}
	return c.ask(ctx, url+path, body)
}
