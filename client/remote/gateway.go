package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const maxReplyBytes = 1 << 16

// Gateway calls a gateway's endpoints. Only URL is required.
type Gateway struct {
	// URL is the base, such as "http://127.0.0.1:8080".
	URL string
	// Credential is the player's JWT. Without one the player is a guest.
	Credential string
	// HTTP is [http.DefaultClient] by default.
	HTTP *http.Client
	// OnWait, if set, is told what a join is waiting for, and of each change: see [TicketReply].
	OnWait func(waitingFor string)
}

// RefusedError is an answer that says no.
type RefusedError struct {
	URL    string
	Status int
	Cause  string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s answered %d %s: %s", e.URL, e.Status, http.StatusText(e.Status), e.Cause)
}

// Join is [Gateway.Join] for a guest.
func Join(ctx context.Context, url string, request JoinRequest) (JoinReply, error) {
	return Gateway{URL: url}.Join(ctx, request)
}

// Join asks for a seat, and waits for one if it must. If ctx ends first, it gives up its place in line.
func (g Gateway) Join(ctx context.Context, request JoinRequest) (JoinReply, error) {
	var answer placement
	if err := g.call(ctx, http.MethodPost, "/join", g.Credential, request, &answer); err != nil || answer.TicketID == "" {
		return answer.JoinReply, err
	}
	return g.wait(ctx, answer.TicketReply)
}

// Resume returns a new reply for a seat that the player still holds.
func (g Gateway) Resume(ctx context.Context, session, resumeToken string) (reply JoinReply, err error) {
	err = g.call(ctx, http.MethodPost, sessionPath(session)+"/resume", "", SeatRequest{ResumeToken: resumeToken}, &reply)
	return reply, err
}

// Leave gives up a seat.
func (g Gateway) Leave(ctx context.Context, session, resumeToken string) error {
	return g.call(ctx, http.MethodPost, sessionPath(session)+"/leave", "", SeatRequest{ResumeToken: resumeToken}, nil)
}

// Live reports whether a session is running.
func (g Gateway) Live(ctx context.Context, session string) (bool, error) {
	var reply SessionReply
	err := g.call(ctx, http.MethodGet, sessionPath(session), "", nil, &reply)
	return reply.Live, err
}

func sessionPath(id string) string { return "/sessions/" + url.PathEscape(id) }

// call makes a request; body and reply may be nil. Only a join has a credential:
// tickets and resume tokens prove enough, and may outlast it.
func (g Gateway) call(ctx context.Context, method, path, credential string, body, reply any) error {
	var text bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&text).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(g.URL, "/")+path, &text)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	response, err := cmp.Or(g.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return fmt.Errorf("%s: %w", g.URL, errors.Unwrap(err)) // without the path, which may hold a ticket
	}
	defer func() { _ = response.Body.Close() }()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := Refusal{Error: "is this a Tickwire server?"}
		_ = answer.Decode(&refusal)
		return &RefusedError{g.URL, response.StatusCode, refusal.Error}
	}
	if reply == nil {
		return nil
	}
	if err := answer.Decode(reply); err != nil {
		return fmt.Errorf("%s gave no gateway's reply: %w", g.URL, err)
	}
	return nil
}
