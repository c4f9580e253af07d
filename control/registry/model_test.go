package registry_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/control/registry"
)

// model makes random calls on a registry and on Memory, and compares their answers.
type model struct {
	both []registry.Registry
	// name sets one run's keys apart from another's.
	name string
	now  time.Time
}

var (
	anyPlayer  = rapid.SampledFrom([]string{"a", "b", "c", "d", "{e}", "\x00\xff"})
	anySession = rapid.SampledFrom([]string{"s1", "s2", "s10"})
	anyValue   = rapid.SampledFrom([]string{"", "1", "two"})
	mostly     = rapid.SampledFrom([]bool{true, true, true, false})
)

func agree[T any](t *rapid.T, m *model, call func(registry.Registry) (T, error)) {
	want, err := call(m.both[0])
	require.NoError(t, err)
	got, err := call(m.both[1])
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func (m *model) apply(t *rapid.T, call func(registry.Registry) error) {
	agree(t, m, func(r registry.Registry) (any, error) { return nil, call(r) })
}

func (m *model) pool(t *rapid.T) registry.Pool {
	return registry.Pool{Experience: m.name, Region: rapid.SampledFrom([]string{"eu", "eu", "eu", "us"}).Draw(t, "region")}
}

func (m *model) soon(t *rapid.T) time.Time {
	return m.now.Add(time.Duration(rapid.SampledFrom([]int{8, 4, 2, 1, 0}).Draw(t, "milliseconds")) * time.Millisecond)
}

func (m *model) publish(t *rapid.T) {
	report := registry.Report{
		Pool: m.pool(t), Session: anySession.Draw(t, "session"), Seats: rapid.IntRange(1, 5).Draw(t, "seats"),
		Joinable: mostly.Draw(t, "joinable"), Listed: mostly.Draw(t, "listed"), Until: m.soon(t),
		Seated: rapid.SliceOfN(anyPlayer, 0, 2).Draw(t, "seated"), RemoveIfEmpty: !mostly.Draw(t, "kept"),
		Spent: rapid.MapOfN(anyPlayer, rapid.Custom(m.soon), 0, 2).Draw(t, "spent"),
	}
	report.Record = "record of " + report.Session
	agree(t, m, func(r registry.Registry) (registry.Published, error) { return r.Publish(ctx, m.now, report) })
}

func (m *model) reserve(t *rapid.T) {
	request := registry.Request{
		Pool: m.pool(t), Session: rapid.OneOf(rapid.Just(""), anySession).Draw(t, "session"), Until: m.soon(t),
		Players: rapid.SliceOfN(anyPlayer, 1, 3).Draw(t, "players"), OnlyIfHeld: !mostly.Draw(t, "new seats"),
	}
	agree(t, m, func(r registry.Registry) (string, error) { return r.Reserve(ctx, m.now, request) })
}

func (m *model) seatActions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"publish": m.publish, "publish again": m.publish, "reserve": m.reserve, "reserve again": m.reserve, "reserve more": m.reserve,
		"wait": func(*rapid.T) { m.now = m.now.Add(time.Millisecond) },
		"vacate": func(t *rapid.T) {
			pool, session, player := m.pool(t), anySession.Draw(t, "session"), anyPlayer.Draw(t, "player")
			m.apply(t, func(r registry.Registry) error { return r.Vacate(ctx, pool, session, player) })
		},
		"remove": func(t *rapid.T) {
			pool, session := m.pool(t), anySession.Draw(t, "session")
			m.apply(t, func(r registry.Registry) error { return r.Remove(ctx, pool, session) })
		},
	}
}

func (m *model) valueActions() map[string]func(*rapid.T) {
	key := rapid.Map(anyPlayer, func(player string) string { return m.name + player })
	return map[string]func(*rapid.T){
		"swap": func(t *rapid.T) {
			key, old, value := key.Draw(t, "key"), anyValue.Draw(t, "old"), anyValue.Draw(t, "value")
			agree(t, m, func(r registry.Registry) (string, error) { return r.Swap(ctx, key, old, value, time.Hour) })
			agree(t, m, func(r registry.Registry) (string, error) { return r.Get(ctx, key) })
		},
		"renew": func(t *rapid.T) {
			values := rapid.MapOfN(key, anyValue, 0, 3).Draw(t, "values")
			m.apply(t, func(r registry.Registry) error { return r.Renew(ctx, values, time.Hour) })
		},
		"put": func(t *rapid.T) {
			item := registry.Item{ID: anyPlayer.Draw(t, "id"), Value: anyValue.Draw(t, "value")}
			m.apply(t, func(r registry.Registry) error { return r.Put(ctx, m.name, item) })
		},
		"drop": func(t *rapid.T) {
			ids := rapid.SliceOfN(anyPlayer, 0, 2).Draw(t, "ids")
			m.apply(t, func(r registry.Registry) error { return r.Drop(ctx, m.name, ids...) })
		},
		"items": func(t *rapid.T) {
			limit := rapid.IntRange(0, 7).Draw(t, "limit")
			agree(t, m, func(r registry.Registry) ([]registry.Item, error) { return r.Items(ctx, m.name, limit) })
		},
	}
}

func agreesWithMemory(t *testing.T, r registry.Registry) {
	for name, actions := range map[string]func(*model) map[string]func(*rapid.T){"seats": (*model).seatActions, "values and lists": (*model).valueActions} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			t.Repeat(actions(&model{both: []registry.Registry{registry.NewMemory(time.Now), r}, name: unique(), now: time.Now().Truncate(time.Second)}))
		}))
	}
}
