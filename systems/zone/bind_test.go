package zone_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// threeZones has a player in each of the zones "0", "1" and "2", and a replica whose Interest is the first player.
func threeZones(t *testing.T) (*sessiontest.Match, systems.Replica[loot]) {
	m, w := start(t, systems.Replicated(systems.Delivery[loot]{
		Poll: systems.Manual, Interest: func(_ *ecs.World, viewer *ecs.Seat, _ string, _ *loot) bool { return viewer.ID() == 1 },
	}))
	for i := range 3 {
		p := m.Join(client.Bot{})
		m.RunUntil(time.Second, p.Joined)
		ecs.Get[place](w, p.Seat().Controls()).X = float32(10 * i)
		systems.SetZone(w, strconv.Itoa(i), systems.SphereShape(ecs.Vec3{X: float32(10 * i)}, 1))
	}
	return m, systems.NewReplica(w, "loot", loot{})
}

// holders returns the players who have the replica after the next snapshot.
func holders(m *sessiontest.Match) (players []int) {
	m.Run(4 * m.Period)
	for i, p := range m.Players() {
		if len(p.Replicas()) > 0 && p.Err() == nil {
			players = append(players, i)
		}
	}
	return players
}

func TestBindsStackAndUnbindInAnyOrder(t *testing.T) {
	m, r := threeZones(t)
	w := m.World()
	lower := r.Bind(w, "1")
	assert.Equal(t, []int{1}, holders(m))
	upper := r.Bind(w, "2")
	assert.Equal(t, []int{2}, holders(m))
	upper.Unbind(w)
	assert.Equal(t, []int{1}, holders(m))
	upper = r.Bind(w, "2")
	lower.Unbind(w)
	lower.Unbind(w)
	assert.Equal(t, []int{2}, holders(m))
	upper.Unbind(w)
	assert.Equal(t, []int{0}, holders(m))
	last := r.Bind(w, "1")
	r.Destroy(w)
	last.Unbind(w)
	assert.Empty(t, holders(m))
}

func TestABoundReplicaFollowsWhoIsInside(t *testing.T) {
	m, r := threeZones(t)
	w, first, second := m.World(), m.Players()[0], m.Players()[1]
	r.Bind(w, "1")
	ecs.Get[place](w, first.Seat().Controls()).X = 10
	assert.Equal(t, []int{0, 1}, holders(m))
	ecs.Get[place](w, first.Seat().Controls()).X = 5
	assert.Equal(t, []int{1}, holders(m))

	first.Seat().Follow(second.Seat().Controls())
	assert.Equal(t, []int{1}, holders(m), "the controlled entity decides")
	first.Seat().Control(0)
	assert.Equal(t, []int{0, 1}, holders(m), "or else the viewpoint")

	second.Leave()
	m.Run(time.Second)
	m.RunUntil(time.Second, m.Join(client.Bot{}).Joined)
	assert.Empty(t, holders(m), "the seat's next holder is outside")
}
