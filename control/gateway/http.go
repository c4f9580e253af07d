package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

const (
	maxJoinBytes  = 8 << 10
	maxOrderBytes = 512 << 10
)

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	cause  string
}

func (r *refusal) Error() string { return r.cause }

func invalid(format string, args ...any) error {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// handler is an endpoint whose error becomes the answer.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := h(w, r); err != nil {
		status := statusOf(err)
		switch status {
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			w.Header().Set("Retry-After", "1")
		case http.StatusUnauthorized:
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		_ = writeJSON(w, status, remote.Refusal{Error: err.Error()})
	}
}

func statusOf(err error) int {
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case ok:
		return refused.status
	case errors.Is(err, control.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, control.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, control.ErrConflict):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}

func writeJSON(w http.ResponseWriter, status int, body any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
	return nil
}

// readJSON takes an empty body for an empty object.
func readJSON(w http.ResponseWriter, r *http.Request, into any, limit int64) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, into)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	wrongType, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case tooLarge:
		return &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", limit)}
	case wrongType != nil && wrongType.Field != "":
		return invalid("%s cannot be a JSON %s", wrongType.Field, wrongType.Value)
	case wrongType != nil:
		return invalid("the body must be a JSON object")
	case err != nil:
		return invalid("the body is not the JSON expected: %v", err)
	}
	return nil
}
