package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

func readConfig(t *testing.T, text string) (server.Config, error) {
	path := filepath.Join(t.TempDir(), "server.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return server.ReadConfig(path)
}

func TestConfigIsReadAsEditorsSaveIt(t *testing.T) {
	for _, text := range []string{"seats=8", "\ufeffseats = 8\r\n", "\xff\xfes\x00e\x00a\x00t\x00s\x00=\x008\x00"} {
		config, err := readConfig(t, text)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, server.Config{Seats: 8}, config)
	}
}

func TestBadConfigFileIsNamedWithItsLine(t *testing.T) {
	for cause, text := range map[string]string{
		`line 2: unknown key "seat"`:    "# ours\nseat = 8",
		"line 1:\n1| seats = \"eight\"": `seats = "eight"`,
		"line 2:":                       "seats = 8\nhttp = 127.0.0.1:80",
		"is over 1048576 bytes":         strings.Repeat("#", 1<<20+1),
	} {
		_, err := readConfig(t, text)
		assert.ErrorContains(t, err, "server.toml "+cause)
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for cause, config := range map[string]server.Config{
		"seats is -1":                  {Seats: -1},
		"seats is 70000":               {Seats: 70_000},
		"checkpoint_every and":         {Recovery: server.Recovery{CheckpointEvery: 5}},
		"max_sessions is -1":           {MaxSessions: -1},
		`public_udp is "play.example"`: {PublicUDP: "play.example"},
		`public_udp is ":7777"`:        {PublicUDP: ":7777"},
	} {
		_, err := server.Listen(arena.Game, config)
		assert.ErrorContains(t, err, cause)
	}
}

func TestPortInUseIsNamed(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	reply, err := s.join("a")
	require.NoError(t, err)
	taken := strings.TrimPrefix(s.URL(), "http://")
	for cause, config := range map[string]server.Config{
		"^http: .*" + taken:         {HTTP: taken, Admin: anyPort, UDP: anyPort},
		"^admin: .*" + taken:        {HTTP: anyPort, Admin: taken, UDP: anyPort},
		"^udp: .*" + reply.EdgeAddr: {HTTP: anyPort, Admin: anyPort, UDP: reply.EdgeAddr},
	} {
		_, err := server.Listen(arena.Game, config)
		require.Error(t, err)
		assert.Regexp(t, cause, err.Error())
	}
}
