package audit_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/audit"
)

var quiet = slog.New(slog.DiscardHandler)

func TestALineOfVersionOneKeepsTextAsText(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1.jsonl")
	require.NoError(t, err)
	entry := audit.Entry{
		Version: 1, Time: time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC), Kind: "chat", Session: "s", Tick: 7, Player: "guest:åsa", Name: "all",
		Text: "\"}\n{\x1b[2J\u009b\u202e\U000e0001<b>", Outcome: "blocked",
	}
	assert.Equal(t, string(fixture), string(entry.Line()))
	var read audit.Entry
	require.NoError(t, json.Unmarshal(fixture, &read))
	assert.Equal(t, entry, read)
}

func TestTheLogKeepsToItsSize(t *testing.T) {
	const limit = 64 << 10
	dir := t.TempDir()
	log := audit.Open(dir, limit, quiet)
	for tick := range uint64(100) {
		log.Add(audit.Entry{Tick: tick + 1, Text: strings.Repeat("x", 1000)})
	}
	require.NoError(t, log.Close())
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	var all []byte
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		all = append(all, text...)
	}
	assert.LessOrEqual(t, len(all), limit)
	assert.Contains(t, string(all), `"tick":100,`)
	assert.Zero(t, log.Dropped.Get())
}

func TestWhatCannotBeWrittenIsCounted(t *testing.T) {
	notADirectory := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notADirectory, nil, 0o600))
	log := audit.Open(notADirectory, 1<<20, quiet)
	log.Add(audit.Entry{})
	require.NoError(t, log.Close())
	log.Add(audit.Entry{})
	assert.EqualValues(t, 2, log.Dropped.Get())
}
