package session_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	rulebook struct {
		Mode  string
		Limit int
	}
	farewell struct {
		Text string `net:"len=20000"`
	}
	result struct{ Winner uint8 }
)

var contest = ecs.Define("contest",
	ecs.MatchSettings(rulebook{Mode: "duel", Limit: 10}), ecs.Event[farewell](),
	systems.Replicated(systems.Delivery[result]{Hz: 1}),
)

func TestSettingsGoOverTheirDefaults(t *testing.T) {
	m := sessiontest.New(t, contest, sessiontest.Config{Settings: `{"Limit": 3}`})
	assert.Equal(t, &rulebook{"duel", 3}, ecs.SettingsOf[rulebook](m.World()))
	assert.ErrorContains(t, contest.CheckSettings(`{"Limt": 3}`), "Limt")
	assert.ErrorContains(t, contest.CheckSettings(`{"Limit": "3"}`), "Limit")
	assert.ErrorContains(t, ecs.Define("plain").CheckSettings(`{"Limit": 3}`), "takes no settings")
}

func TestARosterSeatsOnlyItsPlayersOnTheirTeams(t *testing.T) {
	roster := []ecs.Player{{ID: "ann", Party: "a", Team: 2}, {ID: "bob", Team: 1}}
	m := sessiontest.New(t, contest, sessiontest.Config{Roster: roster})
	ann, stranger := m.JoinAs("ann", contest, client.Bot{}), m.JoinAs("eve", contest, client.Bot{})
	m.Run(time.Second)
	assert.ErrorIs(t, stranger.Err(), transport.NotJoinable)
	assert.Equal(t, []any{"a", ecs.Team(2)}, []any{ann.Seat().Party(), ann.View().Team()})
	assert.Equal(t, roster[1:], slices.Collect(m.World().Expected()))

	restored, err := ecs.Restore(contest, m.World().Save(nil))
	require.NoError(t, err)
	assert.Equal(t, roster[1:], slices.Collect(restored.Expected()))
	assert.Equal(t, "a", restored.Seat(1).Party())
}

func TestAClosedMatchTakesOnlyThoseWhoHaveSeats(t *testing.T) {
	m := sessiontest.New(t, contest, sessiontest.Config{})
	m.RunUntil(time.Second, m.JoinAs("ann", contest, client.Bot{}).Joined)
	m.World().SetJoinable(false)
	again, late := m.JoinAs("ann", contest, client.Bot{}), m.JoinAs("bob", contest, client.Bot{})
	m.Run(time.Second)
	assert.True(t, again.Joined())
	assert.ErrorIs(t, late.Err(), transport.NotJoinable)
	assert.False(t, m.Session().Census().Joinable)

	m.World().SetJoinable(true)
	m.RunUntil(time.Second, m.JoinAs("bob", contest, client.Bot{}).Joined)
}

func TestEndingDeliversTheLastWordsFirst(t *testing.T) {
	m := sessiontest.New(t, contest, sessiontest.Config{Link: "rtt=100ms,loss=10%"})
	p, w := m.Join(client.Bot{}), m.World()
	final := systems.NewReplica(w, "result", result{})
	m.RunUntil(5*time.Second, p.Joined)
	var heard string
	client.On(p.Client, func(f farewell) { heard = f.Text })

	final.Write(w).Winner = 7
	ecs.Emit(w, farewell{strings.Repeat("x", 8000)})
	w.End("time is up")
	m.RunUntil(4*time.Second, func() bool { return p.Err() != nil })
	assert.ErrorIs(t, p.Err(), transport.SessionEnded)
	assert.Len(t, heard, 8000)
	assert.Equal(t, "time is up", p.Outcome())
	last, _ := client.ReplicaOf[result](p.Client, "result")
	assert.EqualValues(t, 7, last.Winner)
	assert.Zero(t, m.Session().Stats().Players)
}

func TestAnEvictedPlayerCannotComeBackOnAnOldToken(t *testing.T) {
	m := sessiontest.New(t, contest, sessiontest.Config{})
	seated := m.JoinAs("ann", contest, client.Bot{})
	m.RunUntil(time.Second, seated.Joined)
	old := m.JoinAs("ann", contest, client.Bot{})
	m.Session().Evict(m.Now(), "ann", m.Now()+time.Minute)
	m.Run(time.Second)
	assert.ErrorIs(t, seated.Err(), transport.Left)
	assert.ErrorIs(t, old.Err(), transport.TokenExpired)
	assert.Empty(t, m.Session().Census().Seated)
	m.RunUntil(time.Second, m.JoinAs("ann", contest, client.Bot{}).Joined)
}

func TestASeatThatGameCodeFreesLosesItsConnection(t *testing.T) {
	m := sessiontest.New(t, contest, sessiontest.Config{})
	p := m.Join(client.Bot{})
	m.RunUntil(time.Second, p.Joined)
	m.World().Leave(p.Seat())
	m.Run(time.Second)
	assert.ErrorIs(t, p.Err(), transport.Kicked)
}
