package fuzz

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

// FuzzStoredProgress loads any row that passes the check. What the world writes back must load as the same value.
func FuzzStoredProgress(f *testing.F) {
	type locker struct {
		Level int
		Items map[string]int
	}
	game := ecs.Define("lockers", systems.Progress(locker{Level: 1}))
	for _, seed := range []string{``, `null`, `[]`, `{"level":2,"Items":{"a":1},"Gone":[{}]}`, `{"Level":"x"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		if !json.Valid([]byte(stored)) && stored != "" || progress.RulesOf(game).Shape.Check([]byte(stored)) != nil {
			return
		}
		w := ecs.NewWorld(game, ecs.Settings{})
		require.NoError(t, progress.Load.Deliver(w, progress.Row{Player: "p", Data: stored}))
		seat, err := w.Join("p")
		require.NoError(t, err)
		want := *systems.ProgressOf[locker](w, seat)
		w, err = ecs.Restore(game, w.Save(nil))
		require.NoError(t, err)
		require.Equal(t, want, *systems.ProgressOf[locker](w, w.Seat(seat.ID())))
	})
}
