package cluster_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestAnyGatewayRunsAnySessionAndABanReachesAll(t *testing.T) {
	m := startMatchWith(t, 2, server.Config{Record: true})
	token, err := os.ReadFile(filepath.Join(m.dir, server.AdminTokenFile))
	require.NoError(t, err)
	call := func(method, path, body string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, m.Member("gateway-2").Admin+path, strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		answer, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(answer)
	}

	var found struct{ Session control.Session }
	_, answer := call(http.MethodGet, "/players/guest:p0", "")
	require.NoError(t, json.Unmarshal([]byte(answer), &found))
	_, answer = call(http.MethodGet, "/sessions", "")
	require.Contains(t, answer, `"id":"`+found.Session.ID+`"`)
	session := "/sessions/" + found.Session.ID

	var heard string
	client.On(m.players[0].Client, func(said arena.Said) { heard = said.Text })
	status, answer := call(http.MethodPost, session+"/commands/announce", `{"txet":"hi"}`)
	assert.Equal(t, http.StatusBadRequest, status, answer)
	call(http.MethodPost, session+"/commands/announce", `{"text":"hi"}`)
	m.playUntil(func() bool { return heard == "hi" })
	m.playUntil(func() bool {
		_, answer := call(http.MethodGet, session+"/recording", "")
		return strings.HasPrefix(answer, "TWRP")
	})

	banned := m.players[1]
	m.players = m.players[:1]
	call(http.MethodPut, "/players/guest:p1/ban", `{"reason":"rude"}`)
	m.playUntil(func() bool { banned.Poll(); return banned.Err() != nil })
	assert.ErrorIs(t, banned.Err(), transport.Kicked)
	m.playUntil(func() bool {
		_, err := remote.Join(t.Context(), m.Member("gateway-1").URL, remote.JoinRequest{ExperienceID: "arena", PlayerID: "p1"})
		return err != nil && strings.Contains(err.Error(), "banned: rude")
	})

	status, answer = call(http.MethodDelete, session, "")
	assert.Equal(t, http.StatusNoContent, status, answer)
	status, answer = call(http.MethodGet, session+"/recordings", "")
	assert.Equal(t, http.StatusOK, status, answer)
}
