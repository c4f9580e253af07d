package governor_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/netio/trace"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

var tracePath = flag.String("link", "", "the absolute `path` of a link trace to play, in place of a generated one")

// generateTrace writes a minute of a link that hovers at the Strained limit, and is twice cut off.
func generateTrace(t *testing.T) string {
	random, text := rand.New(rand.NewPCG(1, 1)), []byte("t_ms,rtt_ms,lost\n")
	for second := range 60 {
		lost := 0.01
		if second == 20 || second == 50 {
			lost = 1
		}
		text = fmt.Appendf(text, "%d,%d,%g\n", 1000*second, 100+random.IntN(40), lost)
	}
	path := filepath.Join(t.TempDir(), "link.csv")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// playTrace has one arena player of eight on a trace, from its first row to its last, and returns its tier changes.
func playTrace(t *testing.T, path string, promotion int) uint64 {
	rows, err := trace.ReadFile(path, "t_ms")
	require.NoError(t, err)
	length := time.Duration((rows[len(rows)-1].Values[0] - rows[0].Values[0]) * float64(ms))

	m := sessiontest.New(t, arena.Game.With(systems.Governor(governor.Config{Promotion: promotion})), sessiontest.Config{Seed: 1, Seats: 8})
	for range 8 {
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(time.Second)
	p, began := m.Players()[0], m.Now()
	p.SetLink(path)
	var spent [governor.Tiers]time.Duration
	for m.Now()-began < length && p.Err() == nil {
		m.Step()
		spent[p.Stats().Tier] += m.Period
	}
	changes := m.Session().Stats().Links.Changes
	t.Logf("Promotion %d: %d tier changes and %d desyncs in %.0f of %.0f s; %.0f s good, %.0f s strained, %.0f s poor",
		promotion, changes, p.Stats().Desyncs, (m.Now() - began).Seconds(), length.Seconds(), spent[0].Seconds(), spent[1].Seconds(), spent[2].Seconds())
	requireInSync(t, p)
	return changes
}

func TestATracePlaysThrough(t *testing.T) {
	t.Parallel()
	path := *tracePath
	if path == "" {
		path = generateTrace(t)
	}
	damped, undamped := playTrace(t, path, 3), playTrace(t, path, 1)
	if *tracePath == "" {
		assert.Less(t, damped, undamped)
	}
}
