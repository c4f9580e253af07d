package session_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	site struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64"`
	}
	static struct{ Loud, Quiet uint16 }
	purse  struct{ Coins uint8 }
	cipher struct{ Code uint8 }
	escort struct{ Leader ecs.Entity }
	beacon struct{}
	cloak  struct{}
	foe    struct{}
	ally   struct{}
	notice struct{ Number uint32 }
)

// survey is a game with every rule of interest. Its players stand at the origin, with a wall to their west.
func survey(options ...ecs.Option) *ecs.Game {
	wall := systems.Box{Min: ecs.Vec3{X: -6, Y: -20}, Max: ecs.Vec3{X: -5, Y: 20}}
	return ecs.Define("survey",
		ecs.Component[site](), ecs.Component[static](), ecs.Component[escort](),
		ecs.Component[purse](ecs.OwnerOnly), ecs.Component[cipher](ecs.TeamOnly),
		ecs.Component[beacon](), ecs.Component[cloak](), ecs.Component[foe](), ecs.Component[ally](),
		systems.Interest[site](systems.Ring{Radius: 20, Hz: 20}, systems.Ring{Radius: 100, Hz: 2}),
		systems.Always[beacon](), systems.AlwaysToTeam[ally](),
		systems.FollowOwner(func(e escort) ecs.Entity { return e.Leader }),
		systems.Filter(func(*ecs.World, *ecs.Seat, ecs.Entity, cloak) bool { return false }),
		systems.LineOfSight[foe]([]systems.Box{wall}, systems.Sight{Speed: 1}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
			seat.Team = 1
			seat.Control(w.Spawn(site{}, purse{7}, cipher{3}))
		}),
		ecs.Server(crackle), ecs.Options(options...),
	)
}

func crackle(w *ecs.World) {
	ecs.Each(w, func(_ ecs.Entity, s *static) { s.Loud = uint16(w.Rand().Uint32()) })
}

func inspect(m *sessiontest.Match, p *sessiontest.Player, e ecs.Entity) *session.Inspection {
	return m.Session().Inspect(m.Now(), session.Focus{Player: p.Seat().Player(), Entity: e.Index()})
}

func TestAnInspectionSaysWhyEachEntityIsSentOrNot(t *testing.T) {
	m := sessiontest.New(t, survey(), sessiontest.Config{})
	p, w := m.Join(client.Bot{}), m.World()
	m.Run(time.Second)
	near, distant := w.Spawn(site{X: 3, Y: 4}), w.Spawn(site{X: 300})
	cases := []struct {
		entity       ecs.Entity
		reason       interest.Reason
		sent         bool
		ring, period int
	}{
		{p.Seat().Controls(), interest.Owner, true, 1, 1},
		{near, interest.InRing, true, 1, 1},
		{w.Spawn(site{X: 50}), interest.InRing, true, 2, 10},
		{w.Spawn(static{}), interest.Unplaced, true, 0, 1},
		{w.Spawn(site{X: 300}, beacon{}), interest.Always, true, 0, 10},
		{w.Spawn(site{X: 300}, ally{}, ecs.Team(1)), interest.AlwaysToTeam, true, 0, 10},
		{w.Spawn(escort{near}), interest.Follows, true, 0, 1},
		{distant, interest.OutOfRange, false, 0, 10},
		{w.Spawn(site{X: 300}, ally{}, ecs.Team(2)), interest.OutOfRange, false, 0, 10},
		{w.Spawn(site{X: 1}, cloak{}), interest.Filtered, false, 1, 1},
		{w.Spawn(site{X: -9}, foe{}), interest.Occluded, false, 1, 1},
		{w.Spawn(escort{distant}), interest.LeaderUnseen, false, 0, 10},
		{w.Spawn(purse{}), interest.NothingShown, false, 0, 1},
	}
	assert.Equal(t, interest.Unchecked, inspect(m, p, near).Entities[0].Standing.Reason, "before its first frame")
	m.Run(time.Second)

	for _, c := range cases {
		got := inspect(m, p, c.entity).Entities[0]
		require.Equal(t, c.entity, got.Entity)
		s := got.Standing
		assert.Equal(t, []any{c.reason, c.sent, c.ring, c.period}, []any{s.Reason, s.Held, s.Ring, s.Period})
		assert.Equal(t, c.sent, p.View().Latest().Alive(c.entity), "the client agrees: %s", c.reason)
	}
	assert.InDelta(t, 5, inspect(m, p, near).Entities[0].Standing.Distance, 1e-6)
	assert.Equal(t, 7, inspect(m, p, 0).View.Visible)
}

func TestAnInspectionShowsTheValuesThatTheClientHas(t *testing.T) {
	m := sessiontest.New(t, survey(systems.Replicated(systems.Delivery[notice]{})), sessiontest.Config{})
	p, w := m.Join(client.Bot{}), m.World()
	systems.NewReplica(w, "news", notice{42})
	slow := w.Spawn(site{X: 50}, static{}, purse{1}, cipher{2})
	mate := w.Spawn(site{}, purse{1}, cipher{2}, ecs.Team(1))
	m.Run(time.Second)

	names := func(e ecs.Entity) (names []string) {
		for _, value := range inspect(m, p, e).Entities[0].Values {
			names = append(names, value.Layer.Plan.Name)
		}
		return names
	}
	assert.Equal(t, []string{"site", "static"}, names(slow))
	assert.Equal(t, []string{"site", "cipher"}, names(mate))
	assert.Equal(t, []string{"site", "purse", "cipher"}, names(p.Seat().Controls()))
	assert.Equal(t, notice{42}, inspect(m, p, 0).View.Replicas[0].Value)

	oldest := 0
	for range 60 {
		m.Step()
		got := inspect(m, p, slow).Entities[0]
		m.Step() // whatever was on its way arrives
		if w.Tick()%3 == 0 {
			continue // and so did a newer frame
		}
		var sent static
		got.Values[1].Layer.Plan.Dequantize(wire.Bytes(&sent), got.Values[1].Lanes)
		has, _ := ecs.Read[static](p.View().Latest(), slow)
		assert.Equal(t, has, sent)
		oldest = max(oldest, got.Standing.Age)
	}
	assert.Equal(t, 9, oldest, "a ring of 2 Hz is up to nine frames behind")
}

func TestAnInspectionNamesTheBudgetAndStaysBounded(t *testing.T) {
	m := sessiontest.New(t, survey(systems.Budget(3000)), sessiontest.Config{})
	p := m.Join(client.Bot{})
	var last ecs.Entity
	for i := range 100_000 {
		last = m.World().Spawn(site{X: float32(i % 500), Y: 1})
	}
	m.Run(time.Second / 2)

	in := inspect(m, p, last)
	assert.Equal(t, 100_001, in.Population)
	assert.InDelta(t, 20_000, in.View.Visible, 300)
	assert.InDelta(t, 2000, len(in.Entities), 50)
	assert.Equal(t, last, in.Entities[0].Entity, "the picked entity is never sampled away")
	assert.True(t, slices.ContainsFunc(in.Entities, func(s session.Specimen) bool {
		return s.Standing.Visible && s.Standing.Overdue && !s.Standing.Held
	}))
	assert.NotPanics(t, func() { m.Session().Inspect(m.Now(), session.Focus{Player: "nobody", Entity: math.MaxUint32}) })
}

func TestTrafficIsChargedToWhatCausedIt(t *testing.T) {
	watch := func(options ...ecs.Option) (*session.Traffic, int) {
		m := sessiontest.New(t, survey(options...), sessiontest.Config{})
		p := m.Join(client.Bot{})
		for range 200 {
			m.World().Spawn(static{})
		}
		m.Run(5 * time.Second)
		assert.Nil(t, inspect(m, p, 0).Traffic)
		m.Run(2500 * time.Millisecond)
		in := inspect(m, p, 0)
		return in.Traffic, in.Players[0].Throughput
	}
	noise, throughput := watch(systems.Budget(systems.Unlimited))
	assert.InEpsilon(t, throughput, float64(noise.Bits)/8/noise.PlayerTime.Seconds(), 0.06)
	assert.Zero(t, noise.Events+noise.Replicas)
	assert.InDelta(t, 20*8*55, noise.Headers, 20*8*10, "twenty packets")
	fields := noise.Records.Fields()
	require.Len(t, fields, 2)
	assert.Equal(t, replication.FieldBits{Component: "static", Field: "Loud", Bits: fields[0].Bits}, fields[0])
	assert.Greater(t, fields[0].Bits, 16*float64(noise.Records.Records), "noise cannot be compressed")
	assert.Less(t, fields[1].Bits, fields[0].Bits/4)
	assert.InEpsilon(t, noise.Records.Bits, fields[0].Bits+fields[1].Bits, 0.001, "encoding again gives the same bits")

	events, _ := watch(systems.Budget(systems.Unlimited), ecs.Event[notice](ecs.Low), ecs.Server(func(w *ecs.World) { ecs.Emit(w, notice{}) }))
	assert.InDelta(t, 60*38, events.Events, 60*6)
	assert.Zero(t, events.Replicas)

	replicas, _ := watch(systems.Budget(systems.Unlimited), systems.Replicated(systems.Delivery[notice]{}),
		ecs.OnStart(func(w *ecs.World) { systems.NewReplica(w, "news", notice{}) }),
		ecs.Server(func(w *ecs.World) { systems.ReplicaNamed[notice](w, "news").Write(w).Number = w.Rand().Uint32() }))
	assert.Greater(t, replicas.Replicas, uint64(32))
	assert.Zero(t, replicas.Events)
}

func TestOnlyAWatchedSessionIsTimed(t *testing.T) {
	var clock, now time.Duration
	readings := 0
	host := session.NewHost(session.Config{Key: transport.Key{1}, Stopwatch: func() time.Duration {
		readings++
		return clock
	}})
	game := ecs.Define("slow", ecs.Server(func(*ecs.World) { clock += time.Millisecond }, func(*ecs.World) { clock += 3 * time.Millisecond }))
	s, err := host.Open("match", game, ecs.Settings{})
	require.NoError(t, err)
	second := func() {
		readings = 0
		for range 60 {
			now += game.Rates().Tick()
			host.Tick(now)
		}
	}
	second()
	unwatched := readings
	assert.LessOrEqual(t, unwatched, 2*20, "only Stats.Replicating is timed")

	s.Inspect(now, session.Focus{})
	second()
	var took []time.Duration
	for _, timing := range s.Inspect(now, session.Focus{}).Timings {
		require.Len(t, timing.Ticks, 60)
		if timing.System {
			took = append(took, timing.Ticks[59])
		} else {
			assert.Zero(t, slices.Max(timing.Ticks), timing.Name)
		}
	}
	assert.Equal(t, []time.Duration{time.Millisecond, 3 * time.Millisecond}, took)

	for range 5 {
		second()
	}
	assert.Equal(t, unwatched, readings, "watching has lapsed")
	assert.Zero(t, testing.AllocsPerRun(2, second))
}

func TestWatchingChangesNothingThatIsSent(t *testing.T) {
	play := func(watched bool) session.Stats {
		m := sessiontest.New(t, survey(systems.Budget(3000)), sessiontest.Config{Seed: 5, Link: "rtt=80ms,loss=10%"})
		p := m.Join(client.Bot{})
		for i := range 150 {
			m.World().Spawn(site{X: float32(i - 30)}, static{}, foe{})
		}
		m.Run(2 * time.Second)
		for range 240 {
			if m.Step(); watched {
				inspect(m, p, 0)
			}
		}
		stats := m.Session().Stats()
		stats.Replicating = 0
		return stats
	}
	assert.Equal(t, play(false), play(true))
}

func TestInputsAreCountedByPlayerAndOutliveThem(t *testing.T) {
	m := sessiontest.New(t, walk(systems.Validate(func(_ *ecs.World, seat *ecs.Seat, _ *stride) bool { return seat.Player() != "cheat" })), sessiontest.Config{})
	m.Join(hiker)
	cheat := m.JoinAs("cheat", m.World().Game(), hiker)
	m.Run(2 * time.Second)

	players := slices.Collect(m.Session().Players())
	assert.Zero(t, players[0].Inputs.Rejected)
	assert.Greater(t, players[1].Inputs.Rejected, uint64(60))
	before := m.Session().Stats().Inputs
	assert.Equal(t, players[0].Inputs.Applied+players[1].Inputs.Applied, before.Applied)

	cheat.Leave()
	m.Run(time.Second)
	assert.InDelta(t, before.Rejected, m.Session().Stats().Inputs.Rejected, 3)
	before = m.Session().Stats().Inputs
	m.Session().End(m.Now(), transport.SessionEnded)
	assert.Equal(t, before, m.Session().Stats().Inputs)
}
