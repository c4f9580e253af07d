package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tickwire/tickwire/wire/transport"
)

const maxReplyBytes = 1 << 16

// JoinRequest is the body of POST /join.
type JoinRequest struct {
	ExperienceID string `json:"experienceId"`
	PlayerID     string `json:"playerId"`
}

// JoinReply says where a player has been placed.
type JoinReply struct {
	SessionID string `json:"sessionId"`
	// ServerAddr is an opaque handle of the session, not a network address.
	ServerAddr string `json:"serverAddr"`
	// EdgeAddr is the host and port to send datagrams to.
	EdgeAddr string `json:"edgeAddr"`
	// WebTransportURL is absent if the server has WebTransport off.
	WebTransportURL string `json:"webTransportUrl,omitempty"`
	// CertificateHashes are the SHA-256 hashes of the certificates to trust at
	// WebTransportURL. They are absent if an authority vouches for it.
	CertificateHashes [][]byte `json:"certificateHashes,omitempty"`
	// WebSocketURL is the way in where UDP is blocked.
	WebSocketURL string `json:"webSocketUrl"`
	// JoinToken holds the connection's secret, so it must travel over HTTPS or loopback.
	JoinToken transport.Token `json:"joinToken"`
}

// Refusal is the body of any other answer than 200.
type Refusal struct {
	Error string `json:"error"`
}

// Join asks the server at a base URL, such as "http://127.0.0.1:8080", for a seat.
func Join(ctx context.Context, url string, request JoinRequest) (JoinReply, error) {
	return join(ctx, http.DefaultClient, url, request)
}

func join(ctx context.Context, through *http.Client, url string, request JoinRequest) (JoinReply, error) {
	var reply JoinReply
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(url, "/")+"/join", bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := through.Do(post)
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode != http.StatusOK {
		refusal := Refusal{Error: "is this a Tickwire server?"}
		_ = answer.Decode(&refusal)
		return reply, fmt.Errorf("%s answered %s: %s", post.URL, response.Status, refusal.Error)
	}
	if err := answer.Decode(&reply); err != nil {
		return reply, fmt.Errorf("%s gave no join reply: %w", post.URL, err)
	}
	return reply, nil
}
