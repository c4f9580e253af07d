package governor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

func TestEachLinkGetsItsTier(t *testing.T) {
	for link, tier := range map[string]governor.Tier{
		"rtt=40ms": governor.Good, "rtt=160ms": governor.Strained, "rtt=300ms": governor.Poor, "loss=30%": governor.Poor,
	} {
		m, p := start(t, link)
		m.Run(10 * time.Second)
		for range 30 {
			m.Run(time.Second)
			require.Equal(t, tier, p.Stats().Tier, link)
		}
		requireInSync(t, p)
	}
}

func TestAPoorLinkThatHealsGetsItsTierAndBudgetBack(t *testing.T) {
	for _, link := range []string{"rtt=300ms", "rtt=40ms,loss=30%"} {
		var told []governor.Tier
		m, p := startCrowded(t, "rtt=40ms", systems.OnTier(func(_ *ecs.World, _ *ecs.Seat, tier governor.Tier, link governor.Link) {
			assert.GreaterOrEqual(t, tier, governor.Config{}.Grade(link))
			told = append(told, tier)
		}))
		full := sendingRate(m, 10*time.Second)
		p.SetLink(link)
		m.Run(15 * time.Second)
		require.Equal(t, governor.Poor, p.Stats().Tier, link)
		assert.Equal(t, governor.Poor, told[len(told)-1], link)
		assert.Equal(t, governor.Stats{Poor: 1, Changes: uint64(len(told))}, m.Session().Stats().Links)

		p.SetLink("rtt=40ms")
		m.RunUntil(15*time.Second, func() bool { return p.Stats().Tier == governor.Good })
		assert.Equal(t, governor.Good, told[len(told)-1], link)
		m.Run(2 * time.Second)
		assert.InEpsilon(t, full, sendingRate(m, 2*time.Second), 0.05, link)
		requireInSync(t, p)
	}
}

func TestAGradeChangesNothingInTheWorld(t *testing.T) {
	type stick struct{ X int8 }
	play := func(config governor.Config) (path []position, tier governor.Tier) {
		game := field(systems.Governor(config), ecs.Input[stick](), ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, at *position, s *stick) { at.X += float32(s.X) })
		}))
		m := sessiontest.New(t, game, sessiontest.Config{Link: "rtt=60ms"})
		p := m.Join(client.BotOf(func(v *client.View) stick { return stick{int8(1 + v.Tick()%7)} }))
		m.RunUntil(time.Second, p.Joined)
		for range 600 {
			m.Step()
			path = append(path, *ecs.Get[position](m.World(), p.Seat().Controls()))
		}
		assert.Zero(t, p.Seat().Suspicion)
		return path, p.Stats().Tier
	}
	asGood, good := play(governor.Config{})
	asPoor, poor := play(governor.Config{Poor: governor.Limits{Ping: ms}})
	require.Equal(t, []governor.Tier{governor.Good, governor.Poor}, []governor.Tier{good, poor})
	require.NotZero(t, asGood[len(asGood)-1])
	assert.Equal(t, asGood, asPoor)
}
