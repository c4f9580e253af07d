package arena

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

func TestACareerGrowsByKillsWinsAndPurchases(t *testing.T) {
	m, ann, bob := duel(t)
	*ecs.Get[Health](m.World(), bob.Seat().Controls()) = Health{lastBlow: Kill{By: 1, Victim: 2}}
	systems.ReplicaNamed[Round](m.World(), "round").Write(m.World()).SecondsLeft = 2
	require.NoError(t, m.Purchase("guest:ann", systems.Purchase{Receipt: "a", Item: "coins", Quantity: 500}))
	require.Error(t, m.Purchase("guest:ann", systems.Purchase{Receipt: "b", Item: "hat"}))
	m.Run(3 * time.Second)
	assert.Equal(t, Career{Kills: 1, Wins: 1, Coins: 500 + killCoins}, *careerOf(m.World(), 1))
	assert.Equal(t, Career{Deaths: 1}, *careerOf(m.World(), 2))
	assert.EqualValues(t, 500+killCoins, replicaAt[Wallet](ann, WalletName(1)).Coins)
	assert.Equal(t, map[string]Result{"round-1": {1, "guest:ann", 1}}, sessiontest.Posted[Result](m))
}

func TestCopyingChangedCareersAllocatesNothing(t *testing.T) {
	m := newMelee(t, 100, 0)
	var snapshot ecs.Snapshot
	require.Zero(t, testing.AllocsPerRun(20, func() {
		careerOf(m.World, 7).Kills++
		m.Copy(&snapshot)
	}))
}

// BenchmarkCopyWithCareers copies a world of 100 after one kill, and after a change to every career.
func BenchmarkCopyWithCareers(b *testing.B) {
	for name, changed := range map[string]ecs.SeatID{"two": 2, "all": 100} {
		b.Run(name, func(b *testing.B) {
			m := newMelee(b, 100, 0)
			var snapshot ecs.Snapshot
			for b.Loop() {
				for seat := range changed {
					careerOf(m.World, seat+1).Kills++
				}
				m.Copy(&snapshot)
			}
		})
	}
}
