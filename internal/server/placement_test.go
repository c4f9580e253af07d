package server_test

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

type rules struct {
	Goal int `json:"goal"`
}

type arrival struct {
	player string
	team   ecs.Team
	goal   int
}

// duel reports each player who takes a seat.
func duel() (*ecs.Game, <-chan arrival) {
	arrivals := make(chan arrival, 8)
	return ecs.Define("duel", ecs.MatchSettings(rules{Goal: 1}), ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
		arrivals <- arrival{seat.Player(), seat.Team, ecs.SettingsOf[rules](w).Goal}
	})), arrivals
}

func (r *running) post(path, body string, reply any) (status int) {
	status, answer := r.request(http.MethodPost, r.URL()+path, body)
	require.NoError(r.t, json.Unmarshal([]byte(answer), reply), answer)
	return status
}

func TestBackendCreatesASessionForItsRoster(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, server.WriteSecrets(dir))
	free, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	require.NoError(t, free.Close())
	game, arrivals := duel()
	s := start(t, game, server.Config{Internal: free.Addr().String(), SecretFile: filepath.Join(dir, server.ClusterSecret)})
	s.request(http.MethodGet, s.URL()+"/healthz", "")
	order := func(secret, settings string) (int, string) {
		credential, err := os.ReadFile(filepath.Join(dir, secret))
		require.NoError(t, err)
		body := `{"experienceId":"duel","settings":` + settings + `,"roster":[{"playerId":"guest:a","team":2}]}`
		return s.request(http.MethodPost, "http://"+free.Addr().String()+"/sessions", body, "Authorization", "Bearer "+strings.TrimSpace(string(credential)))
	}

	status, _ := order(server.EdgeSecret, `{}`)
	assert.Equal(t, http.StatusUnauthorized, status, "an edge is no backend")
	status, answer := order(server.BackendSecret, `{"gaol":7}`)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, answer, "gaol")

	status, answer = order(server.BackendSecret, `{"goal":7}`)
	require.Equal(t, http.StatusCreated, status, answer)
	player := s.dial(game, "a")
	s.playUntil(player.Joined)
	assert.Contains(t, answer, player.SessionID)
	assert.Equal(t, arrival{"guest:a", 2, 7}, <-arrivals)
}

func TestAGamesOwnMatcherFormsTheMatch(t *testing.T) {
	game, arrivals := duel()
	alone := func(_ time.Time, _ control.Experience, waiting []*control.Party) []control.Match {
		return []control.Match{{nil, waiting[:1]}}
	}
	s := startWith(t, game, server.Config{
		Experiences: []control.Experience{{ID: "duel", Mode: control.Queue, MaxPlayers: 2, Teams: 2, Settings: map[string]any{"goal": 3}}},
	}, server.Hooks{
		Matchers: map[string]control.Matcher{"duel": alone},
	})
	s.playUntil(s.dial(game, "a").Joined)
	assert.Equal(t, arrival{"guest:a", 2, 3}, <-arrivals)
}

func TestLeavingFreesTheSeatAndTheEmptySessionEnds(t *testing.T) {
	t.Parallel()
	s := start(t, arena.Game, server.Config{})
	player := s.seat("a")
	status, answer := s.request(http.MethodPost, s.URL()+"/sessions/"+player.SessionID+"/leave", `{"playerId":"a"}`)
	require.Equal(t, http.StatusNoContent, status, answer)
	s.playUntil(func() bool { return player.Err() != nil })
	s.playUntil(func() bool { return s.metric("tickwire_sessions") == 0 })
	_, answer = s.request(http.MethodGet, s.URL()+"/sessions/"+player.SessionID, "")
	assert.Contains(t, answer, `"live":false`)
}

func TestGameThatFailsToStartKeepsItsPanicFromThePlayer(t *testing.T) {
	s := start(t, ecs.Define("broken", ecs.OnStart(func(*ecs.World) { panic("secret") })), server.Config{})
	var refusal remote.Refusal
	assert.Equal(t, http.StatusServiceUnavailable, s.post("/join", `{"experienceId":"broken","playerId":"a"}`, &refusal))
	assert.Equal(t, "the game failed to start; see the server's log", refusal.Error)
}

func TestExperiencesThatCannotRunAreRefusedAtStart(t *testing.T) {
	game, _ := duel()
	for cause, experience := range map[string]control.Experience{
		`the tier is casual, but game "duel" is competitive`: {ID: "x", Tier: "casual"},
		`runs game "chess"`: {ID: "x", Game: "chess"},
		"gaol":              {ID: "x", Settings: map[string]any{"gaol": 1}},
	} {
		_, err := server.Listen(game, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort, Experiences: []control.Experience{experience}})
		assert.ErrorContains(t, err, cause)
	}
}

func TestSecretsAreKeptAndNeverMixed(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	read := func() control.Secret {
		require.NoError(t, server.WriteSecrets(dir))
		secret, err := control.ReadSecret(filepath.Join(dir, server.ClusterSecret))
		require.NoError(t, err)
		return secret
	}
	first := read()
	assert.Equal(t, first, read())
	require.NoError(t, os.Rename(filepath.Join(dir, server.EdgeSecret), filepath.Join(other, server.EdgeSecret)))
	assert.ErrorContains(t, server.WriteSecrets(other), "belongs to another cluster")
}

func TestAReplacedClientCannotDisturbTheNewOne(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	gateway := remote.Gateway{URL: s.URL()}
	old, err := s.join("a")
	require.NoError(t, err)
	newer := s.seat("a")

	assert.ErrorContains(t, gateway.Leave(t.Context(), old.SessionID, old.ResumeToken), "a newer join has taken this seat")
	_, err = gateway.Resume(t.Context(), old.SessionID, old.ResumeToken)
	assert.ErrorContains(t, err, "a newer join has taken this seat")
	assert.EqualValues(t, 1, s.metric("tickwire_players"))

	resumed, err := gateway.Resume(t.Context(), newer.SessionID, newer.Reply.ResumeToken)
	require.NoError(t, err)
	assert.NoError(t, gateway.Leave(t.Context(), resumed.SessionID, resumed.ResumeToken))
	assert.Zero(t, s.metric("tickwire_players"))
}
