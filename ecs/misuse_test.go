package ecs_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

func TestUseWhileTheTickSleepsIsLoggedWithItsStack(t *testing.T) {
	var log strings.Builder
	asleep, w := false, ecs.NewWorld(ecs.Define("shared"), ecs.Settings{})
	w.Raw().Host(slog.New(slog.NewTextHandler(&log, nil)), func() bool { return asleep })
	w.Spawn()
	assert.Empty(t, log.String())

	asleep = true
	w.Spawn()
	assert.Regexp(t, "another goroutine.*stack=.*"+t.Name(), log.String())
}
