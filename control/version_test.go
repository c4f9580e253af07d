package control_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/control"
)

func TestOldMatchesFinishWhileNewOnesStartOnANewBuild(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		old := w.play("a", w.seat("a")).Session
		w.boot("eu", "2", 1)
		w.pass(time.Second)
		assert.Equal(t, "2", w.seat("newest").Session.Version)
		assert.Equal(t, "2", w.seat("new", version("2")).Session.Version)
		assert.Equal(t, old, w.seat("old", version("1")).Session)
		assert.Equal(t, old, w.seat("a").Session)
		err := w.refusal("future", version("3"))
		assert.ErrorIs(t, err, control.ErrConflict)
		assert.ErrorContains(t, err, `version "3"`)
	})
}

func TestDuringARolloutEachRegionUsesItsOwnNewest(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.boot("eu", "2", 1)
		w.server("us", 2)
		assert.Equal(t, "1", w.seat("a", pings(200, 10)).Session.Version)
		o := order("b")
		o.Region = "us"
		_, err := w.Create(w.ctx, o)
		assert.NoError(t, err)
	})
}

func TestAQueueKeepsVersionsApart(t *testing.T) {
	simulate(t, duel, func(t *testing.T, w *world) {
		w.boot("eu", "2", 1)
		w.server("eu", 1)
		assert.Equal(t, []string{"a", "c"}, w.placed(1, w.wait("a", version("2")), w.wait("b", version("1")), w.wait("c", version("2"))))
	})
}
