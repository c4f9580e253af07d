package browser_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
)

func TestHiddenTabKeepsItsSeatAndReturnsInSync(t *testing.T) {
	r := newRig(t)
	r.set("Run", 1)
	r.set("Yaw", 1)
	r.run(time.Second)
	r.Release()
	r.hidden = true
	r.run(2 * time.Minute)
	assert.Zero(t, truth[Input](r).Run)
	assert.InDelta(t, 1, truth[Input](r).Yaw, 0.01)
	assert.Zero(t, r.news, "nobody asked for any")

	r.hidden = false
	r.run(time.Millisecond)
	assert.Equal(t, browser.Playing, r.status())
	assert.InDelta(t, truth[Pos](r).X, r.mine("Pos", "X"), 0.001)
	assert.InDelta(t, 3*123, r.drifter(r.frame), 0.5)
	assert.Zero(t, r.Stats().Desyncs)
}

func TestSilenceLosesTheConnectionButNotTheSeat(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.Subscribe("Note"))
	me, before := r.me(), r.Stats()
	r.cut = true
	r.run(300 * time.Millisecond)
	assert.Equal(t, browser.Playing, r.status())
	r.run(20 * time.Second)
	assert.Equal(t, browser.Reconnecting, r.status())

	require.True(t, r.WantsToken())
	r.join(r.Resume)
	assert.EqualValues(t, 1, r.Stats().Resumes)
	require.NoError(t, r.Player.Send("Note", map[string]any{"Text": "back"}))
	r.run(time.Second)
	assert.Equal(t, me, r.me())
	assert.Len(t, r.news.Events, 1)
	assert.Greater(t, r.Stats().BytesIn, 2*before.BytesIn, "2 s and then 3 s of play")
}

func TestOwnStallIsNotSilence(t *testing.T) {
	r := newRig(t)
	r.Poll(r.now + 5*time.Second)
	assert.Equal(t, browser.Playing, r.status())
}

func TestCloseGivesUpTheSeatThroughAnyDelay(t *testing.T) {
	r := newRig(t)
	r.SetLink(link.Spec{RTT: 5 * time.Second})
	r.Close(r.now)
	r.hidden = true
	r.run(200 * time.Millisecond)
	assert.Equal(t, browser.Refused, r.status())
	assert.Zero(t, ecs.Count(r.world, ecs.With[Input]()))
}

func TestStatsFollowTheLink(t *testing.T) {
	r := newRig(t)
	r.SetLink(link.Spec{RTT: 100 * time.Millisecond, Loss: 0.2})
	var mean float64
	for range 30 {
		r.run(time.Second)
		mean += r.Stats().Loss / 30
	}
	assert.InDelta(t, 0.2, mean, 0.06)
	assert.InDelta(t, 120, r.Stats().RttMs, 20)
	r.SetLink(link.Spec{})
	r.run(10 * time.Second)
	assert.Less(t, r.Stats().Loss, 0.01)
}
