package moderation_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	Say struct {
		Text string `net:"len=40"`
	}
	Spend struct{ Coins uint8 }
	// Log is what got past moderation.
	Log struct {
		Lines []string
		Spent int
	}
)

func manners(w *ecs.World, from *ecs.Seat, line *moderation.Line) bool {
	switch line.Text = strings.ReplaceAll(line.Text, "darn", "****"); line.Text {
	case "spam":
		moderation.Mute(w, from, 2*time.Second, "spam")
	case "threat":
		moderation.Ban(w, from, time.Hour, "threats")
	default:
		return true
	}
	return false
}

var parlour = ecs.Define("parlour",
	ecs.Data[Log](nil), moderation.Chat(), moderation.Chat(manners),
	ecs.ClientEvent(func(w *ecs.World, from *ecs.Seat, say Say) {
		if text, ok := moderation.Screen(w, from, "all", say.Text); ok {
			ecs.DataOf[Log](w).Lines = append(ecs.DataOf[Log](w).Lines, text)
		}
	}, ecs.Guard[Say]{PerSecond: 100, Open: true}),
	ecs.ClientEvent(func(w *ecs.World, _ *ecs.Seat, s Spend) { ecs.DataOf[Log](w).Spent += int(s.Coins) }, ecs.Guard[Spend]{PerSecond: 100, Open: true}),
)

type table struct {
	*sessiontest.Match
	ann     *sessiontest.Player
	records []moderation.Record
}

func sit(t *testing.T, game *ecs.Game) *table {
	m := &table{Match: sessiontest.New(t, game, sessiontest.Config{})}
	moderation.Watch(m.World(), func(r moderation.Record) { m.records = append(m.records, r) })
	m.ann = m.JoinAs("ann", game, client.Bot{})
	m.RunUntil(time.Second, m.ann.Joined)
	return m
}

func send[T any](t *testing.T, m *table, events ...T) {
	for _, event := range events {
		require.NoError(t, client.Send(m.ann.Client, event))
	}
	m.Run(time.Second / 4)
}

func (m *table) outcomes() (all []string) {
	for _, r := range m.records {
		all = append(all, strings.TrimSpace(r.Kind+" "+r.Outcome)+": "+r.Text)
	}
	return all
}

func TestChatIsFilteredLoggedAndReplayed(t *testing.T) {
	m := sit(t, parlour)
	recording := m.Record()
	send(t, m, Say{" hi "}, Say{"darn it"}, Say{"\x1b[2J"}, Say{"spam"}, Say{"sorry"})
	m.Run(2 * time.Second)
	send(t, m, Say{"back"}, Say{"threat"})

	assert.Equal(t, []string{"hi", "**** it", "back"}, ecs.DataOf[Log](m.World()).Lines)
	assert.Equal(t, []string{
		"chat passed:  hi ", "chat changed: darn it", "chat blocked: \x1b[2J", "mute: spam", "chat blocked: spam", "chat muted: sorry",
		"chat passed: back", "ban: threats", "chat blocked: threat",
	}, m.outcomes())
	assert.ErrorIs(t, m.ann.Err(), transport.Kicked)
	recording.Verify()
}

func TestAMuteOutlastsARestoreAndALeave(t *testing.T) {
	m := sit(t, parlour)
	moderation.Mute(m.World(), m.ann.Seat(), time.Minute, "")
	moderation.Mute(m.World(), m.ann.Seat(), time.Second, "a shorter one changes nothing")

	w, err := ecs.Restore(parlour, m.World().Save(nil))
	require.NoError(t, err)
	w.Leave(moderation.SeatOf(w, "ann"))
	bob, _ := w.Join("bob")
	ann, _ := w.Join("ann")
	assert.InDelta(t, time.Minute, moderation.MutedFor(w, ann), float64(time.Second))
	assert.Zero(t, moderation.MutedFor(w, bob), "who has her old seat")
	moderation.Unmute(w, ann)
	assert.Zero(t, moderation.MutedFor(w, ann))
}

func TestAServersMuteIsReplayed(t *testing.T) {
	m := sit(t, parlour)
	recording := m.Record()
	moderation.SyncMute(m.World(), m.ann.Seat(), moderation.Forever)
	send(t, m, Say{"one"})
	moderation.SyncMute(m.World(), m.ann.Seat(), 0)
	send(t, m, Say{"two"})
	assert.Equal(t, []string{"two"}, ecs.DataOf[Log](m.World()).Lines)
	recording.Verify()
}

func TestEveryActionPassesTheFilterAndIsLogged(t *testing.T) {
	game := parlour.With(moderation.LogActions(), moderation.FilterActions(func(_ *ecs.World, _ *ecs.Seat, event any) bool {
		spend, ok := event.(*Spend)
		if ok {
			spend.Coins = min(spend.Coins, 10)
		}
		return ok
	}))
	require.Equal(t, parlour.Schema(), game.Schema())
	m := sit(t, game)
	recording := m.Record()
	send(t, m, Spend{3}, Spend{200})
	send(t, m, Say{"hi"})
	assert.Equal(t, Log{Spent: 13}, *ecs.DataOf[Log](m.World()))
	assert.Equal(t, []string{`action passed: {"Coins":3}`, `action passed: {"Coins":200}`, `action blocked: {"Text":"hi"}`}, m.outcomes())
	recording.Verify()
}

func TestScreeningAllocatesNothing(t *testing.T) {
	w := ecs.NewWorld(parlour, ecs.Settings{})
	ann, _ := w.Join("ann")
	assert.Zero(t, testing.AllocsPerRun(10, func() { moderation.Screen(w, ann, "all", "hello") }))
}

func TestMisuseSaysWhatToDo(t *testing.T) {
	w := ecs.NewWorld(ecs.Define("silent"), ecs.Settings{})
	ann, _ := w.Join("ann")
	assert.PanicsWithValue(t, "moderation: the game has no chat; declare it with moderation.Chat()", func() { moderation.Screen(w, ann, "", "hi") })
	assert.Panics(t, func() { moderation.Ban(w, ann, 0, "") })
	assert.PanicsWithValue(t, "moderation: the game cannot ban; declare it with moderation.Bans()", func() { moderation.Ban(w, ann, time.Hour, "") })
	assert.Panics(t, func() { ecs.Define("loose", moderation.Plausible(moderation.Limits{Accuracy: 90})) })
}
