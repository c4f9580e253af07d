//go:build !js

package tickwire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// Webhook returns a handler for [Outbox] that posts each value to an address as JSON, with its
// key, percent-encoded, in the Idempotency-Key header. Any status but 2xx is a failure, and so is
// tried again. A user and password in the address are sent as basic authentication.
func Webhook[T any](address string) func(ctx context.Context, key string, value T) error {
	// A redirect would turn the POST into a GET, whose success would lose the value.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return func(ctx context.Context, key string, value T) error {
		body, err := json.Marshal(value)
		if err != nil {
			return err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return fmt.Errorf("the webhook's address is no URL: %w", errors.Unwrap(err)) // without the address, which may hold a password
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", (&url.URL{Path: key}).EscapedPath())
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if response.StatusCode/100 != 2 {
			return fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
		}
		return nil
	}
}
