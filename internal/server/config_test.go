package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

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
