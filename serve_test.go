package tickwire_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
)

func TestServeReturnsWhenItsContextEnds(t *testing.T) {
	const anyPort = "127.0.0.1:0"
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	config := tickwire.Config{
		HTTP: anyPort, UDP: anyPort, Admin: anyPort,
		Data: filepath.Join(t.TempDir(), "data"), Logger: slog.New(slog.DiscardHandler),
	}
	assert.NoError(t, tickwire.Serve(ctx, Game, config))
	assert.DirExists(t, config.Data)

	config.Seats = -1
	assert.ErrorContains(t, tickwire.Serve(ctx, Game, config), "seats is -1")
}
