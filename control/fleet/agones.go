package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	// sidecarWait is how long the sidecar, which may start after the game server, has to answer.
	sidecarWait  = 30 * time.Second
	sidecarRetry = 200 * time.Millisecond
)

// Agones is the sidecar of a game server on Kubernetes, through its REST API. It is safe for concurrent use.
type Agones struct{ url string }

// NewAgones returns the sidecar on the port that AGONES_SDK_HTTP_PORT names, or else 9358.
func NewAgones() *Agones {
	return &Agones{url: "http://" + net.JoinHostPort("localhost", cmp.Or(os.Getenv("AGONES_SDK_HTTP_PORT"), "9358"))}
}

// Ready says that the process can take sessions. It waits up to 30 s for the sidecar to start.
func (a *Agones) Ready(ctx context.Context) error {
	return patiently(ctx, func(ctx context.Context) error { return a.post(ctx, "/ready") })
}

// Allocate says that the process has a session, so that Agones does not scale it away. It suits [AgentConfig.OnBusy].
func (a *Agones) Allocate(ctx context.Context) error { return a.post(ctx, "/allocate") }

// Health says that the process is alive. It is for [AgentConfig.OnBeat].
func (a *Agones) Health(ctx context.Context) error { return a.post(ctx, "/health") }

// Shutdown has Agones delete the process's pod.
func (a *Agones) Shutdown(ctx context.Context) error { return a.post(ctx, "/shutdown") }

// Node returns the address of the process's machine, for [Process.Host]. It waits up to 30 s for one.
func (a *Agones) Node(ctx context.Context) (string, error) {
	var server struct{ Status struct{ Address string } }
	err := patiently(ctx, func(ctx context.Context) error {
		body, err := a.call(ctx, http.MethodGet, "/gameserver", nil)
		if err == nil {
			err = json.Unmarshal(body, &server)
		}
		if err == nil && server.Status.Address == "" {
			return errors.New("agones: the game server has no address yet")
		}
		return err
	})
	return server.Status.Address, err
}

func (a *Agones) post(ctx context.Context, path string) error {
	_, err := a.call(ctx, http.MethodPost, path, strings.NewReader("{}"))
	return err
}

func (a *Agones) call(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.url+path, body)
	if err != nil {
		return nil, fmt.Errorf("agones: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := internal.Do(request)
	if err != nil {
		return nil, fmt.Errorf("agones: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("agones: %s answered %s: %.200q", path, response.Status, reply)
	}
	return reply, err
}

// patiently repeats a call until it works, and returns its last error if it never does.
func patiently(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, sidecarWait)
	defer cancel()
	for {
		err := call(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(sidecarRetry):
		}
	}
}
