package replica_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/systems"
)

func TestCallbacksRunInOrderAfterEverythingIsCommitted(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	a, b, p := systems.NewReplica(w, "a", score{1, 1}), systems.NewReplica(w, "b", score{}), join(m)
	var log []string
	var other *client.Replica[score]
	client.Listen(p.Client, "b", func(r *client.Replica[score]) { other = r })
	client.Listen(p.Client, "a", func(r *client.Replica[score]) {
		log = append(log, "found")
		r.OnChange = func(field string, old *score) { log = append(log, fmt.Sprint(field, *old, r.Value, other.Value)) }
		r.OnBatch = func(fields []string, _ *score) { log = append(log, fmt.Sprint(fields)) }
		r.OnRemove = func() { log = append(log, fmt.Sprint("removed ", r.Removed)) }
	})
	*a.Write(w), *b.Write(w) = score{2, 3}, score{4, 5}
	m.Run(settle)
	a.Destroy(w)
	systems.NewReplica(w, "a", score{})
	m.Run(settle)
	assert.Equal(t, []string{"found", "Red{1 1} {2 3} {4 5}", "Blue{1 1} {2 3} {4 5}", "[Red Blue]", "removed true", "found"}, log)
}

func TestALateListenerGetsThePresentState(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	p := join(m)
	for i := range 200 {
		systems.NewReplica(w, strconv.Itoa(i), score{Blue: 9})
	}
	for range 100 {
		systems.ReplicaNamed[score](w, "0").Write(w).Red++
		m.Run(2 * frame)
	}
	m.Run(settle)
	assert.Equal(t, []string{"found {100 9}"}, *watch(p, "0"))
	assert.Panics(t, func() { watch(p, "0") })
}

func TestStoppingAffectsOnlyLaterReplicas(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	r, p := systems.NewReplica(w, "s", score{}), join(m)
	var found []*client.Replica[score]
	client.Listen(p.Client, "s", func(r *client.Replica[score]) { found = append(found, r) })()
	r.Write(w).Red++
	m.Run(settle)
	r.Destroy(w)
	systems.NewReplica(w, "s", score{})
	m.Run(settle)
	require.Len(t, found, 1)
	assert.Equal(t, score{Red: 1}, found[0].Value)
}

func TestClosingInACallbackStopsTheRest(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	r, p, calls := systems.NewReplica(w, "s", score{}), join(m), 0
	client.Listen(p.Client, "s", func(r *client.Replica[score]) {
		r.OnChange = func(string, *score) { calls++; p.Leave() }
		r.OnBatch = func([]string, *score) { calls++ }
	})
	*r.Write(w) = score{1, 1}
	m.Run(settle)
	assert.Equal(t, 1, calls)
}
