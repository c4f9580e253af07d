package bus_test

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/bus"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/control/registry/registrytest"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
)

type (
	note  struct{ Text string }
	probe struct{ Nonce string }
)

var quiet = slog.New(slog.DiscardHandler)

// member is a session on a bus.
type member struct {
	*bus.Port
	t      *testing.T
	world  *ecs.World
	heard  []string
	probed string
}

func attach(t *testing.T, b *bus.Bus, id string) *member {
	m := &member{t: t}
	game := ecs.Define("game",
		systems.Topic(func(_ *ecs.World, from string, n note) { m.heard = append(m.heard, from+" "+n.Text) }),
		systems.Topic(func(_ *ecs.World, _ string, p probe) { m.probed = p.Nonce }))
	s, err := session.NewHost(session.Config{Logger: quiet}).Open(id, game, ecs.Settings{})
	require.NoError(t, err)
	m.Port, m.world = b.Attach(s), s.World()
	return m
}

func (m *member) say(text string) { require.NoError(m.t, systems.Publish(m.world, note{text})) }

func (m *member) until(done func() bool) {
	for began := time.Now(); !done(); time.Sleep(time.Millisecond) {
		require.Less(m.t, time.Since(began), 30*time.Second)
		m.Tick()
	}
}

// reach waits until what one member publishes gets to another.
func (m *member) reach(other *member) {
	nonce := rand.Text()
	other.until(func() bool {
		m.Tick()
		require.NoError(m.t, systems.Publish(m.world, probe{nonce}))
		return other.probed == nonce
	})
}

func bridged(t *testing.T, url, game string, set *metrics.Set) *bus.Bus {
	client, err := registry.Connect(url)
	require.NoError(t, err)
	b, running := bus.New(set), new(sync.WaitGroup)
	run := b.Bridge(client, game, quiet)
	running.Go(func() { run(t.Context()) })
	t.Cleanup(func() { running.Wait(); _ = client.Close() })
	return b
}

func contract(t *testing.T, first, second *bus.Bus) {
	a, b := attach(t, first, "a"), attach(t, second, "b")
	a.reach(b)
	var want []string
	for i := range 300 {
		a.Tick()
		a.say(fmt.Sprint(i))
		want = append(want, fmt.Sprint("a ", i))
	}
	b.until(func() bool { return len(b.heard) >= len(want) })
	assert.Equal(t, want, b.heard, "each once, in order")

	b.reach(a)
	b.say("<é>\n")
	a.until(func() bool { return len(a.heard) > len(want) })
	assert.Equal(t, append(want, "b <é>\n"), a.heard, "a publisher hears itself once")

	assert.ErrorContains(t, systems.Publish(a.world, note{strings.Repeat("x", 4096)}), "over the limit of 4096")
	late := attach(t, second, "late")
	b.until(func() bool { return len(b.heard) > len(want) })
	b.Close()
	a.say("last")
	late.until(func() bool { return len(late.heard) > 0 })
	b.Tick()
	assert.Equal(t, []string{"a last"}, late.heard, "nothing is kept for latecomers")
	assert.NotContains(t, b.heard, "a last")
}

func TestInOneProcess(t *testing.T) {
	b := bus.New(metrics.NewSet())
	contract(t, b, b)
}

func TestThroughRedis(t *testing.T) {
	t.Parallel()
	url := registrytest.Start(t).URL
	stranger := attach(t, bridged(t, url, "other", metrics.NewSet()), "stranger")
	contract(t, bridged(t, url, "game", metrics.NewSet()), bridged(t, url, "game", metrics.NewSet()))
	stranger.Tick()
	assert.Empty(t, stranger.heard, "games do not hear each other")
}

func TestAnOutageLosesOnlyWhatIsSentAwayMeanwhile(t *testing.T) {
	t.Parallel()
	redis, set := registrytest.Start(t), metrics.NewSet()
	a, b := attach(t, bridged(t, redis.URL, "game", set), "a"), attach(t, bridged(t, redis.URL, "game", metrics.NewSet()), "b")
	a.reach(b)
	redis.Kill()
	a.say("during")
	a.until(func() bool {
		return len(a.heard) > 0 && set.GetOrCreateCounter(`tickwire_bus_dropped_total{cause="redis"}`).Get() > 0
	})
	redis.Restart()
	a.reach(b)
	redis.Do("publish", "tickwire:bus:game", "junk")
	redis.Do("publish", "tickwire:bus:game", `{"version":1,"origin":"x","messages":[
		{"topic":"newer","from":"c","value":1},{"topic":"note","from":"c","value":1},{"topic":"note","from":"c","value":{"Text":"version 1"}}]}`)
	b.until(func() bool { return len(b.heard) > 0 && b.heard[len(b.heard)-1] == "c version 1" })
	assert.Subset(t, []string{"a during", "c version 1"}, b.heard)
}

func TestFloodsAreDroppedAndCounted(t *testing.T) {
	set := metrics.NewSet()
	b := bus.New(set)
	b.Bridge(nil, "game", quiet) // never run, as if Redis had hung
	loud, stalled := attach(t, b, "loud"), attach(t, b, "stalled")
	for range 100 {
		for range 70 {
			loud.say("x")
		}
		loud.Tick()
	}
	for cause, want := range map[string]uint64{"rate": 600, "inbox": 6400 - 1024, "redis": 6400 - 4096} {
		assert.Equal(t, want, set.GetOrCreateCounter(`tickwire_bus_dropped_total{cause="`+cause+`"}`).Get(), cause)
	}
	stalled.Tick()
	assert.Len(t, stalled.heard, 64)
	assert.Len(t, loud.heard, 6400)
}
