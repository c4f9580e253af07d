package session_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

func TestCodeBetweenTicksAnswersForItsOwnFaults(t *testing.T) {
	host := session.NewHost(session.Config{Logger: slog.New(slog.DiscardHandler)})
	s, err := host.Open("match", ecs.Define("plain"), ecs.Settings{})
	require.NoError(t, err)
	s.Do(func() { assert.Same(t, s, host.Running(), "a hang here is blamed on it") })
	assert.Empty(t, host.Running())

	s.Do(func() { panic("on purpose") })
	_, err = s.Ended()
	assert.ErrorContains(t, err, "on purpose")
}
