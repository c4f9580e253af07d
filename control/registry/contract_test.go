package registry_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

var ctx = context.Background()

func unique() string { return rand.Text() }

func TestContractOnMemory(t *testing.T) { keepsContract(t, registry.NewMemory(time.Now)) }

func TestContractOnRedis(t *testing.T) {
	t.Parallel()
	r := registrytest.Open(t, registrytest.Start(t).URL)
	keepsContract(t, r)
	agreesWithMemory(t, r)
}

func TestContractOnRedisCluster(t *testing.T) {
	t.Parallel()
	cluster := registrytest.StartCluster(t)
	r := registrytest.Open(t, cluster.URL)
	keepsContract(t, r)
	agreesWithMemory(t, r)
	for _, node := range cluster.Nodes {
		assert.Positive(t, node.Do("dbsize"), "keys spread over the nodes")
	}
}

// subject is a registry with a pool, and a name for a key or a list, that no other test uses.
type subject struct {
	registry.Registry
	*testing.T
	name string
	pool registry.Pool
	now  time.Time
}

func keepsContract(t *testing.T, r registry.Registry) {
	for name, clause := range map[string]func(*subject){
		"a swap needs the old value":              swaps,
		"values lapse":                            valuesLapse,
		"lists keep their order":                  listsKeepOrder,
		"the fullest session with room is taken":  takesFullest,
		"a seat is counted once":                  countsOnce,
		"reservations lapse or are spent":         reservationsEnd,
		"closed, unlisted and silent sessions":    refusesSessions,
		"only an empty session is removed":        removesEmpty,
		"simultaneous reservations overbook none": neverOverbooks,
		"a session may be very large":             holdsThousands,
	} {
		t.Run(name, func(t *testing.T) {
			name := unique()
			clause(&subject{r, t, name, registry.Pool{Experience: name, Region: "eu", Version: "1"}, time.Now().Truncate(time.Second)})
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *subject) report(session string, seats int, seated ...string) registry.Report {
	return registry.Report{Pool: s.pool, Session: session, Record: session, Seats: seats, Seated: seated, Joinable: true, Listed: true, Until: s.now.Add(time.Minute)}
}

func (s *subject) publish(report registry.Report) registry.Published {
	return must(s.Publish(ctx, s.now, report))
}

func (s *subject) reserve(session string, players ...string) string {
	return must(s.Reserve(ctx, s.now, registry.Request{Pool: s.pool, Session: session, Players: players, Until: s.now.Add(30 * time.Second)}))
}

func (s *subject) holds(session, player string) bool {
	return must(s.Reserve(ctx, s.now, registry.Request{Pool: s.pool, Session: session, Players: []string{player}, Until: s.now, OnlyIfHeld: true})) != ""
}

func swaps(s *subject) {
	assert.Empty(s, must(s.Swap(ctx, s.name, "", "a", time.Hour)))
	assert.Equal(s, "a", must(s.Swap(ctx, s.name, "", "b", time.Hour)))
	assert.Equal(s, "a", must(s.Swap(ctx, s.name, "a", "c", time.Hour)))
	assert.Equal(s, "c", must(s.Swap(ctx, s.name, "c", "", 0)))
	assert.Empty(s, must(s.Get(ctx, s.name)))
}

func valuesLapse(s *subject) {
	const brief = 20 * time.Millisecond
	must(s.Swap(ctx, s.name+"swapped", "", "v", brief))
	require.NoError(s, s.Renew(ctx, map[string]string{s.name + "renewed": "v", s.name + "kept": "v"}, brief))
	require.NoError(s, s.Renew(ctx, map[string]string{s.name + "kept": "w"}, time.Hour))
	time.Sleep(2 * brief) // Redis keeps its own clock
	assert.Empty(s, must(s.Get(ctx, s.name+"swapped")))
	assert.Empty(s, must(s.Get(ctx, s.name+"renewed")))
	assert.Equal(s, "w", must(s.Get(ctx, s.name+"kept")))
}

func listsKeepOrder(s *subject) {
	for _, item := range []registry.Item{{ID: "z", Value: "1"}, {ID: "y", Value: "2"}, {ID: "x", Value: "3"}, {ID: "z", Value: "4"}} {
		require.NoError(s, s.Put(ctx, s.name, item))
	}
	assert.Equal(s, []registry.Item{{ID: "z", Value: "4"}, {ID: "y", Value: "2"}}, must(s.Items(ctx, s.name, 2)))
	require.NoError(s, s.Drop(ctx, s.name, "z", "y", "unknown"))
	require.NoError(s, s.Put(ctx, s.name, registry.Item{ID: "y", Value: "5"}))
	assert.Equal(s, []registry.Item{{ID: "x", Value: "3"}, {ID: "y", Value: "5"}}, must(s.Items(ctx, s.name, 9)))
}

func takesFullest(s *subject) {
	assert.Empty(s, s.reserve("", "a"))
	s.publish(s.report("empty2", 3))
	s.publish(s.report("empty1", 3))
	s.publish(s.report("fuller", 3, "x", "y"))
	assert.Empty(s, s.reserve("", "a", "b", "c", "d"))
	assert.Equal(s, "empty1", s.reserve("", "a", "b", "c"))
	assert.Empty(s, s.reserve("fuller", "d", "e"))
	assert.Equal(s, "fuller", s.reserve("", "f"), "a refused party took no seat")
	assert.Equal(s, "empty2", s.reserve("", "g"))
}

func countsOnce(s *subject) {
	s.publish(s.report("s", 2, "a"))
	assert.Equal(s, "s", s.reserve("s", "a", "b"))
	assert.Equal(s, "s", s.reserve("s", "b"))
	assert.Equal(s, 2, s.publish(s.report("s", 2, "a", "b")).Taken)
	require.NoError(s, s.Vacate(ctx, s.pool, "s", "a"))
	assert.False(s, s.holds("s", "a"))
	assert.Equal(s, "s", s.reserve("", "c"))
	assert.Empty(s, s.reserve("", "d"))
}

func reservationsEnd(s *subject) {
	report := s.report("s", 3)
	s.publish(report)
	s.reserve("s", "lapses", "spent", "extended")
	first := s.now.Add(30 * time.Second)
	s.now = s.now.Add(time.Second)
	s.reserve("s", "extended")
	report.Spent = map[string]time.Time{"spent": first, "extended": first}
	assert.Equal(s, 2, s.publish(report).Taken)
	s.now = first.Add(-time.Millisecond)
	assert.True(s, s.holds("s", "lapses"))
	s.now = first
	assert.False(s, s.holds("s", "lapses"))
	assert.True(s, s.holds("s", "extended"))
}

func refusesSessions(s *subject) {
	closed, unlisted, silent := s.report("closed", 9, "x"), s.report("unlisted", 9), s.report("silent", 9, "y")
	closed.Joinable, unlisted.Listed, silent.Until = false, false, s.now
	for _, report := range []registry.Report{closed, unlisted, silent} {
		s.publish(report)
	}
	assert.Empty(s, s.reserve("", "a"))
	assert.Empty(s, s.reserve("closed", "a"))
	assert.Equal(s, "closed", s.reserve("closed", "x"))
	assert.Equal(s, "unlisted", s.reserve("unlisted", "a"))
	assert.False(s, s.holds("silent", "y"))
}

func removesEmpty(s *subject) {
	report := s.report("s", 2)
	assert.Equal(s, registry.Published{New: true}, s.publish(report))
	s.reserve("", "a")
	report.RemoveIfEmpty = true
	assert.Equal(s, registry.Published{Taken: 1}, s.publish(report))
	s.now = s.now.Add(30 * time.Second)
	assert.Equal(s, registry.Published{Removed: true}, s.publish(report))
	assert.Empty(s, s.reserve("s", "a"))
	assert.True(s, s.publish(s.report("s", 2)).New)
	require.NoError(s, s.Remove(ctx, s.pool, "s"))
	assert.Empty(s, s.reserve("", "a"))
}

func neverOverbooks(s *subject) {
	s.publish(s.report("s", 101))
	var seats atomic.Int32
	var pairs sync.WaitGroup
	for i := range 200 {
		pairs.Go(func() {
			if s.reserve("", fmt.Sprint("a", i), fmt.Sprint("b", i)) != "" {
				seats.Add(2)
			}
		})
	}
	pairs.Wait()
	assert.EqualValues(s, 100, seats.Load())
	assert.Equal(s, 100, s.publish(s.report("s", 101)).Taken)
}

func holdsThousands(s *subject) {
	report := s.report("s", 10_000)
	for i := range 9_999 {
		report.Seated = append(report.Seated, fmt.Sprint(i))
	}
	assert.Equal(s, 9_999, s.publish(report).Taken)
	assert.True(s, s.holds("s", "9998"))
}
