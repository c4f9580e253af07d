package browser_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/netio/link"
)

func TestFrameHasAColumnForEachFieldThatTravels(t *testing.T) {
	r := newRig(t)
	var names []string
	for _, column := range r.Columns() {
		names = append(names, column.Component+"."+column.Name)
	}
	assert.Equal(t, []string{
		".ids", ".origins", "Owner.has", "Owner.Seat", "Pos.has", "Pos.X",
		"Kit.has", "Kit.Jumps", "Kit.Slots[0].Count", "Kit.Slots[1].Count", "Kit.Friend", "Drifter.has",
	}, names)

	kit := truth[Kit](r)
	kit.Jumps, kit.Slots[1].Count, kit.Friend = -300, 7, r.me()
	for range 20 { // more than a stride
		r.world.Spawn(Pos{X: 5})
	}
	r.run(time.Second)
	assert.Len(t, r.column(r.frame, "", "ids"), 22)
	assert.Equal(t, []float64{-300, 0, 7, float64(r.me()), 0}, []float64{
		r.mine("Kit", "Jumps"), r.mine("Kit", "Slots[0].Count"), r.mine("Kit", "Slots[1].Count"), r.mine("Kit", "Friend"), r.mine("Drifter", "has"),
	})
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	r := newRig(t)
	r.Watch("score")
	assert.Zero(t, testing.AllocsPerRun(10, func() { r.Frame(r.now) }))
}

func TestPredictionCanBeTurnedOff(t *testing.T) {
	for _, off := range []bool{false, true} {
		r := newRig(t)
		r.SetLink(link.Spec{RTT: 200 * time.Millisecond})
		r.SetDebug(client.Debug{NoPrediction: off})
		r.run(3 * time.Second)
		r.set("Run", 1)
		r.run(100 * time.Millisecond)
		assert.Equal(t, off, r.mine("Pos", "X") == 0, "within the round trip")
		r.run(time.Second)
		assert.Greater(t, r.mine("Pos", "X"), 4.0)
	}
}

func TestInterpolationCanBeTurnedOffAndOn(t *testing.T) {
	r := newRig(t)
	movesASecond := func(off bool) (moves int) {
		r.SetDebug(client.Debug{NoInterpolation: off})
		r.run(200 * time.Millisecond)
		for range 60 {
			before := r.drifter(r.frame)
			if r.run(time.Millisecond); r.drifter(r.frame) != before {
				moves++
			}
		}
		return moves
	}
	assert.Equal(t, 20, movesASecond(true))
	assert.InDelta(t, r.drifter(r.Latest()), r.drifter(r.frame), 0.001)
	assert.Equal(t, 60, movesASecond(false))
	assert.Less(t, r.drifter(r.frame), r.drifter(r.Latest())-0.1)
}
