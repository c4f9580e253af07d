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

var linkOf = [governor.Tiers]string{"rtt=40ms", "rtt=160ms", "rtt=300ms"}

// updates plays for a span, and returns when each noisy entity changed for a player.
func updates(m *sessiontest.Match, p *sessiontest.Player, span time.Duration) map[ecs.Entity][]time.Duration {
	times, last := map[ecs.Entity][]time.Duration{}, map[ecs.Entity]noise{}
	for end := m.Now() + span; m.Now() < end; m.Step() {
		ecs.Each(p.View().Latest(), func(e ecs.Entity, n *noise) {
			if was, known := last[e]; known && was != *n {
				times[e] = append(times[e], m.Now())
			}
			last[e] = *n
		})
	}
	return times
}

func TestADivisorSlowsOnlyTheOuterRings(t *testing.T) {
	for divisor := 1; divisor <= 8; divisor++ {
		m, p := start(t, linkOf[governor.Poor], systems.Interest[position](), systems.Governor(governor.Config{Divisors: [...]int{1, 1, divisor}}))
		near, far := m.World().Spawn(position{X: 10}, noise{}), m.World().Spawn(position{X: 100}, noise{})
		m.Run(3 * time.Second)
		times := updates(m, p, 16*time.Second)
		assert.InDelta(t, 16*20, len(times[p.Seat().Controls()]), 1)
		assert.InDelta(t, 16*20, len(times[near]), 1)
		assert.InDelta(t, 16*5/divisor, len(times[far]), 1, "divided by %d", divisor)
	}
}

func TestAPromotionOpensNoLongerGap(t *testing.T) {
	for wait := range time.Duration(4) {
		m, p := start(t, linkOf[governor.Poor], systems.Interest[position](), systems.Governor(governor.Config{Window: 1, Promotion: 1}))
		m.Run(2*time.Second + wait*200*ms)
		far := m.World().Spawn(position{X: 100}, noise{})
		m.Run(2 * time.Second)
		p.SetLink(linkOf[governor.Strained])
		times := updates(m, p, 5*time.Second)[far]
		require.Equal(t, governor.Strained, p.Stats().Tier)
		require.Greater(t, len(times), 5)
		for i := range times[1:] {
			assert.Less(t, times[i+1]-times[i], 850*ms)
		}
	}
}

func TestViewersTakeDifferentTurns(t *testing.T) {
	m, first := start(t, linkOf[governor.Strained], systems.Interest[position]())
	second := m.Join(client.Bot{})
	m.Run(3 * time.Second)
	far := m.World().Spawn(position{X: 100}, noise{})
	m.Run(time.Second)
	for range 60 {
		m.Step()
		require.NotEqual(t, *ecs.Get[noise](first.View().Latest(), far), *ecs.Get[noise](second.View().Latest(), far))
	}
}

func TestADivisorShrinksTheBudgetButNotTheRateOfThePlayersOwnEntity(t *testing.T) {
	for tier, limit := range [...]float64{20_000, 13_333, 8000} {
		m, p := startCrowded(t, linkOf[tier])
		m.Run(3 * time.Second)
		rate := sendingRate(m, 5*time.Second)
		assert.Less(t, rate, limit)
		assert.Greater(t, rate, 0.75*limit)
		assert.InDelta(t, 100, len(updates(m, p, 5*time.Second)[p.Seat().Controls()]), 1)
	}
}

func TestOnlyLowEventsAreShedAndOnlyForPoorLinks(t *testing.T) {
	type (
		spark struct{ N uint8 }
		alarm struct{ N uint8 }
	)
	m := sessiontest.New(t, field(ecs.Event[spark](ecs.Low), ecs.Event[alarm](ecs.High)), sessiontest.Config{})
	var sparks, alarms [governor.Tiers]int
	for tier, link := range linkOf {
		p := m.Join(client.Bot{})
		p.SetLink(link)
		client.On(p.Client, func(spark) { sparks[tier]++ })
		client.On(p.Client, func(alarm) { alarms[tier]++ })
	}
	m.Run(4 * time.Second)
	ecs.Emit(m.World(), spark{})
	ecs.Emit(m.World(), spark{}, ecs.Only(m.Players()[governor.Poor].Seat()))
	ecs.Emit(m.World(), alarm{})
	m.Run(time.Second)
	assert.Equal(t, [...]int{1, 1, 0}, sparks)
	assert.Equal(t, [...]int{1, 1, 1}, alarms)
	assert.EqualValues(t, 2, m.Session().Stats().Events.Shed)
}
