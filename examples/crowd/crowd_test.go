package crowd_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func poses(w *ecs.World) (all []crowd.Pose) {
	ecs.Each(w, func(_ ecs.Entity, pose *crowd.Pose) { all = append(all, *pose) })
	return all
}

func TestPosesAdvanceEveryThirdTick(t *testing.T) {
	motion := crowd.Generate(1)
	w := ecs.NewWorld(crowd.New(motion), ecs.Settings{Seats: 20})
	for tick := range 10 {
		want := make([]crowd.Pose, 20)
		for entity := range want {
			want[entity] = motion.Pose(entity, tick/3)
		}
		require.Equal(t, want, poses(w), "tick %d", tick)
		w.Step()
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() { w.Step(); w.Step(); w.Step() }))
}

func TestAClientWithoutTheMotionSeesEveryone(t *testing.T) {
	m := sessiontest.New(t, crowd.New(crowd.Generate(1)), sessiontest.Config{Seed: 1})
	p := m.JoinAs("watcher", crowd.New(new(crowd.Motion)), client.BotOf(crowd.Bot))
	m.Run(3 * time.Second)
	m.RunUntil(time.Second, func() bool { return m.World().Tick()%3 == 2 }) // the newest frame has arrived

	seen := p.View().Latest()
	require.Equal(t, 100, ecs.Count(seen))
	ecs.Each(m.World(), func(e ecs.Entity, want *crowd.Pose) {
		got, _ := ecs.Read[crowd.Pose](seen, e)
		assert.InDeltaSlice(t, []float32{want.X, want.Y, want.Z}, []float32{got.X, got.Y, got.Z}, 1.0/128)
	})
	assert.Zero(t, p.View().Me())
	assert.Zero(t, p.Stats().Desyncs)
	assert.Positive(t, m.Session().Stats().Inputs.Applied)
}
