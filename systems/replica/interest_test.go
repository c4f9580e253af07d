package replica_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestInterestIsAskedWhenItsPolicySays(t *testing.T) {
	for name, c := range map[string]struct {
		poll  time.Duration
		nudge func(*ecs.World, systems.Replica[score], *ecs.Seat)
	}{
		"poll":       {},
		"slow poll":  {poll: 400 * time.Millisecond},
		"invalidate": {systems.Manual, func(w *ecs.World, r systems.Replica[score], _ *ecs.Seat) { r.Invalidate(w) }},
		"refresh":    {systems.Manual, func(w *ecs.World, _ systems.Replica[score], s *ecs.Seat) { systems.Refresh(w, s) }},
		"resync":     {systems.Manual, func(w *ecs.World, _ systems.Replica[score], s *ecs.Seat) { systems.Resync(w, s) }},
	} {
		t.Run(name, func(t *testing.T) {
			asked := 0
			m, w := start(t, "", systems.Replicated(rule{Poll: c.poll, Interest: func(_ *ecs.World, viewer *ecs.Seat, _ string, _ *score) bool {
				asked++
				return viewer.Team == 1
			}}))
			r, p := systems.NewReplica(w, "s", score{Red: 3}), join(m)
			log := watch(p, "s")
			for _, team := range []ecs.Team{1, 0, 1} {
				p.Seat().Team, asked = team, 0
				if m.Run(2 * time.Second); c.nudge == nil {
					assert.EqualValues(t, 2*time.Second/cmp.Or(c.poll, 2*frame), asked)
					continue
				}
				assert.Zero(t, asked)
				c.nudge(w, r, p.Seat())
				m.Run(2 * frame)
			}
			assert.Equal(t, []string{"found {3 0}", "removed", "found {3 0}"}, *log)
		})
	}
}

func TestAResyncKeepsTheClientsHandle(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	r, p := systems.NewReplica(w, "s", score{1, 2}), join(m)
	log, before := watch(p, "s"), replica.Of(w).Encodings()
	systems.Resync(w, p.Seat())
	m.Run(settle)
	assert.Equal(t, before+1, replica.Of(w).Encodings())
	r.Write(w).Red = 0
	systems.Resync(w, p.Seat())
	m.Run(settle)
	assert.Equal(t, []string{"found {1 2}", "{0 2}"}, *log)
}

func TestANewerConnectionGetsEverythingAfresh(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	r, old := systems.NewReplica(w, "s", score{1, 2}), join(m)
	newer := m.JoinAs("p1", w.Game(), client.Bot{})
	m.Run(settle)
	r.Write(w).Red++
	m.Run(settle)
	assert.ErrorIs(t, old.Err(), transport.Replaced)
	assert.Equal(t, score{2, 2}, valueOf[score](newer, "s"))
}

func TestAnInterestFunctionMayChangeReplicas(t *testing.T) {
	type place struct{ X, Y float32 }
	type self = systems.Replica[score]
	for name, c := range map[string]struct {
		act  func(*ecs.World, self, *ecs.Seat)
		want []string
	}{
		"invalidate": {func(w *ecs.World, r self, _ *ecs.Seat) { r.Invalidate(w) }, []string{"a", "b"}},
		"refresh":    {func(w *ecs.World, _ self, s *ecs.Seat) { systems.Refresh(w, s) }, []string{"a", "b"}},
		"destroy":    {func(w *ecs.World, r self, _ *ecs.Seat) { r.Destroy(w) }, []string{"b"}},
		"bind":       {func(w *ecs.World, r self, _ *ecs.Seat) { r.Bind(w, "elsewhere") }, []string{"b"}},
		"unbind":     {func(w *ecs.World, r self, _ *ecs.Seat) { r.Bind(w, "elsewhere").Unbind(w) }, []string{"a", "b"}},
		"emit":       {func(w *ecs.World, _ self, s *ecs.Seat) { ecs.Emit(w, score{}, ecs.Only(s)) }, []string{"a", "b"}},
		"replace": {func(w *ecs.World, r self, _ *ecs.Seat) {
			r.Destroy(w)
			systems.NewReplica(w, "c", score{})
		}, []string{"b", "c"}},
	} {
		t.Run(name, func(t *testing.T) {
			m, w := start(t, "", ecs.Component[place](), systems.Zones[place](), ecs.Event[score](),
				systems.Replicated(rule{Interest: func(w *ecs.World, viewer *ecs.Seat, name string, _ *score) bool {
					if name == "a" {
						c.act(w, systems.ReplicaNamed[score](w, name), viewer)
					}
					return true
				}}))
			p := join(m)
			log := watch(p, "a")
			systems.NewReplica(w, "a", score{})
			systems.NewReplica(w, "b", score{})
			m.Run(settle)
			assert.Equal(t, c.want, slices.Sorted(maps.Keys(p.Replicas())))
			assert.Equal(t, c.want[0] == "a", len(*log) > 0)
		})
	}
}
