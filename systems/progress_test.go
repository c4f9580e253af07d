package systems_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

type Locker struct {
	Level int
	Luck  float64
	Items map[string]int
	Keys  int `json:",omitempty"`
}

type Visit struct{ Level int }

var lockers = ecs.Define("lockers",
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
		_ = systems.Post(w, seat.Player(), Visit{systems.ProgressOf[Locker](w, seat).Level})
	}),
	systems.Progress(Locker{Level: 1, Items: map[string]int{"stick": 1}, Keys: 3}),
	systems.Outbox[Visit](),
	systems.OnPurchase(func(w *ecs.World, seat *ecs.Seat, p systems.Purchase) error {
		locker := systems.ProgressOf[Locker](w, seat)
		switch locker.Items[p.Item] += p.Quantity; p.Item {
		case "moon":
			return errors.New("not for sale")
		case "scroll":
			locker.Items[strings.Repeat("x", progress.MaxBytes)] = 1
		}
		return nil
	}),
)

func seatedWith(t *testing.T, stored string) (*sessiontest.Match, *sessiontest.Player) {
	m := sessiontest.New(t, lockers, sessiontest.Config{Link: "rtt=40ms,loss=5%"})
	m.SetProgress("p1", json.RawMessage(stored))
	p := m.Join(client.Bot{})
	m.RunUntil(5*time.Second, p.Joined)
	return m, p
}

func TestStoredProgressOutlivesOtherBuilds(t *testing.T) {
	m, p := seatedWith(t, `{"Items":{},"Pets":["cat"]}`)
	locker := systems.ProgressOf[Locker](m.World(), p.Seat())
	assert.Equal(t, Locker{Level: 1, Items: map[string]int{}}, *locker, "a new field starts as declared, and what was spent stays spent")
	locker.Level = 2
	assert.Contains(t, string(m.World().Save(nil)), `{"Pets":["cat"],"Level":2,"Luck":0,"Items":{}}`)
}

func TestProgressIsThereAtTheJoinAndAfterALeave(t *testing.T) {
	m, p := seatedWith(t, `{"Level":7}`)
	systems.ProgressOf[Locker](m.World(), p.Seat()).Level++
	p.Leave()
	m.Run(time.Second)
	assert.Equal(t, map[string]Visit{"p1": {7}}, sessiontest.Posted[Visit](m))
	p = m.JoinAs("p1", lockers, client.Bot{})
	m.RunUntil(5*time.Second, p.Joined)
	assert.Equal(t, 8, systems.ProgressOf[Locker](m.World(), p.Seat()).Level)
}

func TestPurchasesAreConfirmedOnceAndReplay(t *testing.T) {
	m, p := seatedWith(t, `{}`)
	recording := m.Record()
	var told []systems.Purchased
	client.On(p.Client, func(e systems.Purchased) { told = append(told, e) })
	require.NoError(t, m.Purchase("p1", systems.Purchase{Receipt: "a", Item: "hat", Quantity: 2}))
	require.NoError(t, m.Purchase("p1", systems.Purchase{Receipt: "a", Item: "hat", Quantity: 2}))
	require.EqualError(t, m.Purchase("p1", systems.Purchase{Receipt: "b", Item: "moon"}), "not for sale")
	require.ErrorContains(t, m.Purchase("p1", systems.Purchase{Receipt: "c", Item: "scroll"}), "must stay under 65536")
	m.Run(2 * time.Second)
	recording.Verify()
	assert.Equal(t, []systems.Purchased{{Receipt: "a", Item: "hat", Granted: true}, {Receipt: "b", Item: "moon"}}, told)
	assert.Equal(t, map[string]int{"stick": 1, "hat": 2}, systems.ProgressOf[Locker](m.World(), p.Seat()).Items)
}

func TestAConfirmationWaitsForTheCommitAndThePlayer(t *testing.T) {
	m, p := seatedWith(t, `{}`)
	w, told := m.World(), 0
	client.On(p.Client, func(systems.Purchased) { told++ })
	require.NoError(t, progress.Offer.Deliver(w, progress.Order{Player: "p1", Purchase: systems.Purchase{Receipt: "a", Item: "hat"}}))
	require.NoError(t, progress.Cut.Deliver(w, 1))
	m.Run(time.Second)
	w.SetConnected(p.Seat(), false)
	require.NoError(t, progress.Saved.Deliver(w, 1))
	m.Run(time.Second)
	assert.Zero(t, told)
	w.SetConnected(p.Seat(), true)
	m.Run(time.Second)
	assert.Equal(t, 1, told)
}

func TestProgressThatCannotBeSavedIsUndoneAndReported(t *testing.T) {
	m, p := seatedWith(t, `{"Level":7}`)
	var fault error
	progress.Of(m.World()).OnFault = func(_ string, err error) { fault = err }
	systems.ProgressOf[Locker](m.World(), p.Seat()).Luck = math.NaN()
	_, err := ecs.Restore(lockers, m.World().Save(nil))
	require.NoError(t, err)
	require.NoError(t, progress.Cut.Deliver(m.World(), 1))
	require.ErrorContains(t, fault, "NaN")
	assert.Zero(t, systems.ProgressOf[Locker](m.World(), p.Seat()).Luck)
}

func TestTheOutboxIsBounded(t *testing.T) {
	w := ecs.NewWorld(lockers, ecs.Settings{})
	require.ErrorContains(t, systems.Post(w, "a\x00", Visit{}), "control characters")
	for i := range progress.MaxEntries {
		require.NoError(t, systems.Post(w, strconv.Itoa(i), Visit{}))
	}
	assert.ErrorIs(t, systems.Post(w, "more", Visit{}), progress.ErrOutboxFull)
}

func TestBadProgressIsRefusedAtDefine(t *testing.T) {
	for cause, option := range map[string]ecs.Option{
		"must be a struct":       systems.Progress(3),
		"secret is not exported": systems.Progress(struct{ secret int }{1}),
		"unsupported type":       systems.Progress(struct{ C chan int }{}),
		"has one Progress":       ecs.Options(systems.Progress(Locker{}), systems.Progress(Visit{})),
		"needs Progress":         systems.OnPurchase(func(*ecs.World, *ecs.Seat, systems.Purchase) error { return nil }),
		"a name of its own":      systems.Outbox[[]int](),
	} {
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), cause) }()
			ecs.Define("bad", option)
		}()
	}
}

func ExampleProgress() {
	type Career struct{ Matches int }
	game := ecs.Define("careers",
		systems.Progress(Career{}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
			career := systems.ProgressOf[Career](w, seat)
			career.Matches++
			fmt.Println(seat.Player(), "plays match", career.Matches)
		}),
	)
	w := ecs.NewWorld(game, ecs.Settings{})
	seat, _ := w.Join("ann")
	w.Leave(seat)
	_, _ = w.Join("ann")
	// Output:
	// ann plays match 1
	// ann plays match 2
}
