package fleet

import (
	"bytes"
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
var statuses = map[int]error{http.StatusConflict: control.ErrNoCapacity, http.StatusBadRequest: control.ErrInvalid}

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

func endpoint[T any](act func(context.Context, T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		err := act(r.Context(), body)
		if err == nil {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		status := http.StatusServiceUnavailable
		for code, kind := range statuses {
			if errors.Is(err, kind) {
				status = code
			}
		}
		http.Error(w, err.Error(), status)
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

// Handler returns a manager's internal endpoints, for a [Guard] to stand before.
func (m *Manager) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /fleet/allocate", endpoint(m.Allocate))
	return mux
}

// Client reaches game servers and managers over their internal listeners. It is
// both [Processes] and a [control.Allocator].
type Client struct {
	Credential string
	// Registry is where Allocate finds a region's manager.
	Registry registry.Registry
}

// internal ignores proxy settings, which are for the way out of a cluster.
var internal = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8, MaxIdleConns: 256}}

func (c Client) post(ctx context.Context, url string, body any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader([]byte(control.Encode(body))))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Credential)
	response, err := internal.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNoContent {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
	if kind := statuses[response.StatusCode]; kind != nil {
		return &control.Error{Kind: kind, Cause: strings.TrimSpace(string(text))}
	}
	return fmt.Errorf("%s answered %s: %s", url, response.Status, bytes.TrimSpace(text))
}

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

// Allocate implements [control.Allocator].
func (c Client) Allocate(ctx context.Context, spec control.Spec) error {
	url, err := c.Registry.Get(ctx, managerKey(spec.Region))
	if err != nil || url == "" {
		return errors.Join(control.ErrNoCapacity, err)
	}
	return c.post(ctx, url+"/fleet/allocate", spec)
}
