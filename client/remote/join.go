package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const maxReplyBytes = 1 << 16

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
