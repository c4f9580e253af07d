package arena

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// mash plays one tick in which everyone presses keys that depend on the tick alone.
func mash(w *ecs.World) {
	for seat := range w.Seats() {
		keys := rand.New(rand.NewPCG(w.Tick()/20, uint64(seat.ID())))
		if in := ecs.Get[Input](w, seat.Controls()); in != nil {
			*in = Input{Forward: 1, Yaw: keys.Float32() * 6, Pitch: -keys.Float32() / 8, Jump: keys.IntN(4) == 0, Rifle: true, Rocket: keys.IntN(2) == 0}
		}
	}
	w.Step()
}

func TestAMatchRestoredEverySecondHasTheHashOfAnUninterruptedOne(t *testing.T) {
	steady, broken := ecs.NewWorld(Game, ecs.Settings{Seed: 1}), ecs.NewWorld(Game, ecs.Settings{Seed: 1})
	for _, w := range []*ecs.World{steady, broken} {
		for i := range 100 {
			_, err := w.Join(fmt.Sprint("player", i))
			require.NoError(t, err)
		}
		*ecs.Get[Pos](w, w.Seat(1).Controls()) = Pos{Z: 6}
	}
	var snapshot ecs.Snapshot
	var ghosts, onHill int
	for range 20 {
		for range second {
			mash(steady)
			mash(broken)
			broken.Copy(&snapshot)
		}
		var err error
		broken, err = ecs.Restore(Game, snapshot.Save(nil))
		require.NoError(t, err)
		require.Equal(t, sha256.Sum256(steady.Save(nil)), sha256.Sum256(broken.Save(nil)), "at tick %d", steady.Tick())
		ghosts, onHill = ghosts+ecs.Count(broken, ecs.With[Ghost]()), onHill+len(systems.InZone(broken, "hill"))
	}
	assert.Positive(t, ghosts, "players died")
	assert.Positive(t, onHill)
}
