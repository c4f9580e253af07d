package remote_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/clustertest"
)

func TestPartyWaitsOnATicketForItsLastMember(t *testing.T) {
	c, party := start(t), []string{"ada", "bob"}
	var waits []string
	var bob *remote.Conn
	ada := dial(t, c, remote.Config{Party: party, OnWait: func(what string) {
		if waits = append(waits, what); len(waits) == 1 {
			bob = dial(t, c, remote.Config{Player: "bob", Party: party})
		}
	}})
	assert.Equal(t, "party", waits[0])
	assert.Equal(t, bob.SessionID, ada.SessionID)
	play(t, ada, 1)
}

func TestEndingTheContextCancelsTheTicket(t *testing.T) {
	c := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := remote.Dial(ctx, remote.Config{URL: c.URL, Game: arena.Game, Player: "ada", Experience: "crowd", OnWait: func(string) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.ErrorContains(t, err, "still waiting for match")
	dial(t, c, remote.Config{}) // which a player with a ticket for another experience cannot
}

func TestAKeptTokenTakesTheSeatAndCloseFreesIt(t *testing.T) {
	c := start(t)
	first, front := dial(t, c, remote.Config{}), remote.Gateway{URL: c.URL}
	play(t, first, 3)
	reply, err := front.Resume(t.Context(), first.SessionID, first.Reply.ResumeToken)
	require.NoError(t, err)
	second, err := remote.Connect(t.Context(), remote.Config{URL: c.URL, Game: arena.Game}, reply)
	require.NoError(t, err)
	play(t, second, 3)
	assert.Equal(t, first.View().Me(), second.View().Me())

	for session, want := range map[string]bool{second.SessionID: true, "other": false} {
		live, err := remote.Gateway{URL: c.URL}.Live(t.Context(), session)
		require.NoError(t, err)
		assert.Equal(t, want, live)
	}

	require.NoError(t, second.Close())
	_, err = front.Resume(t.Context(), second.SessionID, second.Reply.ResumeToken)
	assert.ErrorContains(t, err, "the player has no seat")
}

func TestClosingAReplacedConnectionSparesTheNewer(t *testing.T) {
	for name, loss := range map[string]float64{"the news is unread": 0, "the news was lost": 1} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			old := dial(t, c, remote.Config{})
			play(t, old, 3)
			remote.SetLoss(old, loss)
			newer := dial(t, c, remote.Config{})
			play(t, newer, 3)
			since := time.Now()
			pollUntil(t, newer, func() bool { return time.Since(since).Seconds() >= loss })
			require.NoError(t, old.Close())
			play(t, newer, 10)
		})
	}
}

func TestPingsLeaveOutARegionThatDoesNotAnswer(t *testing.T) {
	c := start(t)
	pings, err := remote.Gateway{URL: c.URL}.Pings(t.Context())
	require.NoError(t, err)
	assert.Positive(t, pings["eu"])
	assert.Positive(t, pings["us"])

	c.Kill(dial(t, c, remote.Config{Pings: map[string]float64{"eu": 40, "us": 1}}).Edge().EdgeAddr)
	pings, err = remote.Gateway{URL: c.URL}.Pings(t.Context())
	require.NoError(t, err)
	assert.Contains(t, pings, "eu")
	assert.NotContains(t, pings, "us")
}

func TestCredentialAndVersionReachTheGateway(t *testing.T) {
	t.Parallel()
	key, keyFile := []byte(strings.Repeat("k", 32)), filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.WriteFile(keyFile, key, 0o600))
	c := clustertest.Start(t, arena.Game, gateway.Settings{Identity: gateway.Identity{KeyFile: keyFile}})
	credential, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}).SignedString(key)
	require.NoError(t, err)
	play(t, dial(t, c, remote.Config{Credential: credential}), 1)

	_, err = remote.Dial(t.Context(), remote.Config{URL: c.URL, Game: arena.Game, Player: "bob", Credential: credential})
	var refused *remote.RefusedError
	require.ErrorAs(t, err, &refused)
	assert.Equal(t, http.StatusForbidden, refused.Status)
	assert.Equal(t, "playerId is not the subject of the credential", refused.Cause)

	_, err = remote.Dial(t.Context(), remote.Config{URL: c.URL, Game: ecs.Define("arena"), Player: "bob"})
	assert.ErrorContains(t, err, "version")
}
