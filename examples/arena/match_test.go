package arena

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// duel is a match of ann and bob, who stand still beside the hill.
func duel(t *testing.T) (m *sessiontest.Match, ann, bob *sessiontest.Player) {
	m = sessiontest.New(t, Game, sessiontest.Config{Seed: 1})
	for i, name := range []string{"guest:ann", "bob"} {
		p := m.JoinAs(name, Game, client.Bot{})
		m.RunUntil(time.Second, p.Joined)
		*ecs.Get[Pos](m.World(), p.Seat().Controls()) = Pos{X: float32(15 + 10*i), Z: 1}
	}
	m.Run(time.Second)
	return m, m.Players()[0], m.Players()[1]
}

func replicaAt[T any](p *sessiontest.Player, name string) T {
	value, _ := client.ReplicaOf[T](p.Client, name)
	return value
}

func TestAKillReachesTheFeedTheBoardAndOneWallet(t *testing.T) {
	m, ann, bob := duel(t)
	var feed []Kill
	client.On(bob.Client, func(kill Kill) { feed = append(feed, kill) })
	*ecs.Get[Health](m.World(), bob.Seat().Controls()) = Health{lastBlow: Kill{By: 1, Victim: 2}}
	m.Run(time.Second)
	assert.Equal(t, []Kill{{By: 1, Victim: 2}}, feed)
	assert.Equal(t, []Row{{"ann", 1, 0}, {"bob", 0, 1}}, replicaAt[Scoreboard](bob, "scoreboard").Rows)
	assert.Equal(t, Wallet{1, killCoins}, replicaAt[Wallet](ann, WalletName(1)))
	assert.NotContains(t, bob.Replicas(), WalletName(1))

	ann.Leave()
	m.Run(time.Second)
	assert.Equal(t, []Row{{}, {"bob", 0, 1}}, replicaAt[Scoreboard](bob, "scoreboard").Rows)
}

func TestARoundEndsWithAWinnerAndAClearBoard(t *testing.T) {
	m, ann, _ := duel(t)
	award(m.World(), 2, 4, 0)
	systems.ReplicaNamed[Round](m.World(), "round").Write(m.World()).SecondsLeft = 1
	m.Run(2 * time.Second)
	assert.Equal(t, Round{2, roundSeconds - 1, "bob"}, replicaAt[Round](ann, "round"))
	assert.Equal(t, []Row{{Name: "ann"}, {Name: "bob"}}, replicaAt[Scoreboard](ann, "scoreboard").Rows)
}

func TestChatIsTidiedAndLimited(t *testing.T) {
	m, ann, bob := duel(t)
	var lines []Said
	client.On(bob.Client, func(line Said) { lines = append(lines, line) })
	for _, text := range []string{" ", "\x1b[2J", " hello "} {
		require.NoError(t, client.Send(ann.Client, Say{text}))
	}
	assert.Error(t, client.Send(ann.Client, Say{"a fourth"}))
	m.Run(time.Second)
	assert.Equal(t, []Said{{1, "hello"}}, lines)
}

func TestHoldingTheHillScoresAndOnlyThoseOnItKnow(t *testing.T) {
	m, ann, bob := duel(t)
	me := ann.Seat().Controls()
	*ecs.Get[Pos](m.World(), me) = Pos{Z: 6}
	m.Run(captureSeconds * time.Second / 2)
	assert.Equal(t, me, replicaAt[Capture](ann, "capture").Holder)
	assert.InDelta(t, 0.5, replicaAt[Capture](ann, "capture").Progress, 0.12)
	assert.NotContains(t, bob.Replicas(), "capture")

	m.Run(captureSeconds*time.Second/2 + time.Second)
	assert.EqualValues(t, capturePoints, replicaAt[Scoreboard](bob, "scoreboard").Rows[0].Points)
	assert.EqualValues(t, captureCoins, replicaAt[Wallet](ann, WalletName(1)).Coins)

	*ecs.Get[Pos](m.World(), me) = Pos{X: 15, Z: 1}
	m.Run(time.Second)
	assert.NotContains(t, ann.Replicas(), "capture")
	assert.Zero(t, *captureOf(m.World()))
}
