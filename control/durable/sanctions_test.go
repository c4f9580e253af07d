package durable_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/systems/moderation"
)

// sanctionsAt returns what a new process knows.
func sanctionsAt(t *testing.T, address string) *durable.Sanctions {
	db, err := durable.Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s, err := db.Sanctions(t.Context(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return s
}

func ban(player string, length time.Duration) durable.Sanction {
	return durable.NewSanction(moderation.KindBan, player, "'); --\x00\xff", length)
}

func isBanned(s *durable.Sanctions, player string) bool {
	_, banned := s.Find(moderation.KindBan, player)
	return banned
}

func TestSanctionsReachOtherProcessesAndEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	here, there := sanctionsAt(t, path), sanctionsAt(t, path)
	lapsed := ban("cat", time.Minute)
	lapsed.Since, lapsed.Until = lapsed.Since.Add(-time.Hour), lapsed.Until.Add(-time.Hour)
	want := []durable.Sanction{ban("ann", moderation.Forever), ban("bob", time.Hour)}
	require.NoError(t, here.Sync(t.Context(), want[0], want[1], lapsed, durable.NewSanction(moderation.KindMute, "dan", "", time.Hour)))
	require.NoError(t, there.Sync(t.Context()))
	assert.Equal(t, want, there.List(moderation.KindBan))

	require.NoError(t, there.Sync(t.Context(), ban("ann", 0)))
	require.NoError(t, here.Sync(t.Context()))
	assert.False(t, isBanned(here, "ann"))
	assert.Equal(t, want[1:], sanctionsAt(t, path).List(moderation.KindBan))
}

func TestBansHoldWhileTheDatabaseIsDown(t *testing.T) {
	const many = 510 // more than one read returns
	postgres := tooltest.Postgres(t)
	s := sanctionsAt(t, postgres.URL)
	for i := range many {
		require.NoError(t, s.Sync(t.Context(), ban(fmt.Sprint(i), time.Hour)))
	}
	postgres.Stop()
	require.True(t, s.Queue(ban("bob", time.Hour)))
	require.Error(t, s.Sync(t.Context(), ban("0", 0)))
	assert.True(t, isBanned(s, "0") && isBanned(s, "bob"))
	assert.False(t, isBanned(s, "cat"))

	postgres.Start()
	require.Eventually(t, func() bool { return s.Sync(t.Context()) == nil }, time.Minute, 10*time.Millisecond)
	assert.Len(t, sanctionsAt(t, postgres.URL).List(moderation.KindBan), many+1)
}
