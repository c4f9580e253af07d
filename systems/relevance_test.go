package systems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type (
	banner  struct{}
	carried struct{ By ecs.Entity }
	cloak   struct{ On bool }
)

const faraway = 5000

func TestAlwaysReachesEveryoneAtTheOutermostRate(t *testing.T) {
	m, p := start(t, ecs.Component[banner](), systems.Interest[position](), systems.Always[banner]())
	far, near := m.World().Spawn(position{X: faraway}, banner{}, restless{}), m.World().Spawn(position{}, banner{}, restless{})
	m.Run(settle)
	counts := updates(m, p, 2*time.Second)
	assert.InDelta(t, 10, counts[far], 1)
	assert.InDelta(t, 40, counts[near], 1)
}

func TestOwnedAndPlacelessEntitiesAreInView(t *testing.T) {
	m, owner := start(t, ecs.Component[banner](), systems.Interest[position]())
	other := join(m)
	owned, placeless := m.World().Spawn(position{X: faraway}, ecs.Owner{Seat: owner.Seat().ID()}), m.World().Spawn(banner{})
	m.Run(settle)
	assert.True(t, sees(owner, owned))
	assert.False(t, sees(other, owned))
	assert.True(t, sees(other, placeless))
}

func TestPrivateEntitiesReachOnlyTheirOwners(t *testing.T) {
	m, owner := start(t, ecs.Component[banner](), systems.Interest[position](), systems.Private[banner]())
	other := join(m)
	e := m.World().Spawn(position{}, ecs.Owner{Seat: owner.Seat().ID()})
	seenBy := func() [2]bool {
		m.Run(settle)
		return [2]bool{sees(owner, e), sees(other, e)}
	}
	assert.Equal(t, [2]bool{true, true}, seenBy())
	ecs.Add(m.World(), e, banner{})
	assert.Equal(t, [2]bool{true, false}, seenBy())
}

func TestAlwaysToTeamFollowsTheTeams(t *testing.T) {
	m, red := start(t, ecs.Component[banner](), systems.Interest[position](), systems.AlwaysToTeam[banner]())
	blue, loner := join(m), join(m)
	red.Seat().Team, blue.Seat().Team = 1, 2
	e := m.World().Spawn(position{X: faraway}, banner{})
	seenBy := func() [3]bool {
		m.Run(settle)
		return [3]bool{sees(red, e), sees(blue, e), sees(loner, e)}
	}
	assert.Equal(t, [3]bool{}, seenBy(), "having no team is not a team")
	ecs.Add(m.World(), e, ecs.Team(1))
	assert.Equal(t, [3]bool{true, false, false}, seenBy())
	red.Seat().Team, blue.Seat().Team = 2, 1
	assert.Equal(t, [3]bool{false, true, false}, seenBy())
	assert.Equal(t, ecs.Team(1), blue.View().Team())
	moveTo(m, e, 10)
	assert.Equal(t, [3]bool{true, true, true}, seenBy())
}

func carrying() ecs.Option {
	return ecs.Options(ecs.Component[carried](), systems.Interest[position](), systems.FollowOwner(func(c carried) ecs.Entity { return c.By }))
}

func TestAFollowerIsSeenWhenAndAsOftenAsItsLeader(t *testing.T) {
	m, p := start(t, carrying())
	w := m.World()
	holder := w.Spawn(position{})
	for range 200 { // so that the follower is on another page
		w.Spawn(position{X: faraway})
	}
	rifle := w.Spawn(position{X: faraway}, carried{holder})
	scope := w.Spawn(position{X: 1}, carried{rifle}, restless{})
	for _, leg := range []struct {
		x  float32
		hz int
	}{{10, 20}, {100, 5}, {faraway, 0}, {10, 20}, {faraway, 0}} {
		moveTo(m, holder, leg.x)
		m.Run(settle)
		assert.InDelta(t, 2*leg.hz, updates(m, p, 2*time.Second)[scope], 1, "holder at %g m", leg.x)
		assert.Equal(t, leg.hz > 0, sees(p, rifle), "holder at %g m", leg.x)
	}
	w.Despawn(rifle)
	m.Run(settle)
	assert.True(t, sees(p, scope), "without a leader, its own position counts")
}

func TestAFollowerComesIntoViewAsTheViewerNearsItsRestingLeader(t *testing.T) {
	m, p := start(t, carrying())
	holder := m.World().Spawn(position{X: faraway})
	for range 200 {
		m.World().Spawn(position{X: -faraway})
	}
	rifle := m.World().Spawn(carried{holder})
	for _, x := range []float32{0, faraway, 0} {
		moveTo(m, p.Seat().Controls(), x)
		m.Run(settle)
		assert.Equal(t, x == faraway, sees(p, rifle), "viewer at %g m", x)
	}
}

func TestFollowersInACircleGoByTheirPositions(t *testing.T) {
	m, p := start(t, carrying())
	near := m.World().Spawn(position{})
	far := m.World().Spawn(position{X: faraway}, carried{near})
	ecs.Add(m.World(), near, carried{far})
	m.Run(settle)
	assert.True(t, sees(p, near))
	assert.False(t, sees(p, far))
}

func TestAFilterHidesAnEntityAndItsFollowersFromAllButItsOwner(t *testing.T) {
	var detector *ecs.Seat
	m, spy := start(t, carrying(), ecs.Component[cloak](),
		systems.Filter(func(_ *ecs.World, viewer *ecs.Seat, _ ecs.Entity, c cloak) bool { return !c.On || viewer == detector }),
	)
	guard, body := join(m), spy.Seat().Controls()
	knife := m.World().Spawn(position{}, carried{body})
	expect := func(guardSees bool) {
		t.Helper()
		m.Run(settle)
		assert.Equal(t, [4]bool{true, true, guardSees, guardSees}, [4]bool{sees(spy, body), sees(spy, knife), sees(guard, body), sees(guard, knife)})
	}
	ecs.Add(m.World(), body, cloak{})
	expect(true)
	ecs.Add(m.World(), body, cloak{On: true})
	expect(false)
	detector = guard.Seat() // nothing in the world changes
	expect(true)
	detector = nil
	expect(false)
}

func TestASpectatorSeesFromWhatItFollows(t *testing.T) {
	type ammo struct{ Rounds uint8 }
	m, star := start(t, ecs.Component[ammo](ecs.OwnerOnly), systems.Interest[position]())
	fan, body := join(m), star.Seat().Controls()
	moveTo(m, body, faraway)
	ecs.Add(m.World(), body, ammo{3})
	here, there := m.World().Spawn(position{X: 1}), m.World().Spawn(position{X: faraway + 1})

	fan.Seat().Follow(body)
	m.Run(settle)
	assert.Equal(t, body, fan.View().Viewpoint())
	assert.Equal(t, [2]bool{false, true}, [2]bool{sees(fan, here), sees(fan, there)})
	assert.False(t, ecs.Has[ammo](fan.View().Latest(), body))

	fan.Seat().Follow(0)
	m.Run(settle)
	assert.Equal(t, fan.Seat().Controls(), fan.View().Viewpoint())
	assert.Equal(t, [2]bool{true, false}, [2]bool{sees(fan, here), sees(fan, there)})
}

func TestASeatThatControlsNothingSeesOnlyWhatAllSee(t *testing.T) {
	game := ecs.Define("lobby", ecs.Component[position](), ecs.Component[banner](), systems.Interest[position](), systems.Always[banner]())
	m := sessiontest.New(t, game, sessiontest.Config{})
	rock, always := m.World().Spawn(position{}), m.World().Spawn(position{}, banner{})
	p := join(m)
	m.Run(settle)
	assert.Zero(t, p.View().Me())
	assert.Equal(t, [2]bool{false, true}, [2]bool{sees(p, rock), sees(p, always)})

	body := m.World().Spawn(position{})
	p.Seat().Control(body)
	m.Run(settle)
	assert.Equal(t, body, p.View().Me())

	m.World().Despawn(body)
	m.Run(settle)
	assert.Zero(t, p.View().Me())
	assert.True(t, sees(p, rock), "a dead player still sees where it fell")
}
