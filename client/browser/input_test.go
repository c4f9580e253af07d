package browser_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/browser"
)

func TestPulseFiresOnceAndOtherFieldsHold(t *testing.T) {
	r := newRig(t)
	r.set("Run", -1)
	r.set("Jump", 1)
	r.set("Jump", 0)
	r.run(time.Second)
	assert.EqualValues(t, 1, truth[Kit](r).Jumps)
	assert.Equal(t, Input{Run: -1}, *truth[Input](r))
}

func TestBadInputIsNamed(t *testing.T) {
	p := browser.NewPlayer(game, 0, nil)
	assert.Equal(t, []browser.InputField{{"Run", "int8", false}, {"Yaw", "float32", false}, {"Jump", "bool", true}}, p.InputFields())
	assert.ErrorContains(t, p.SetInput("run", 1), `has no field "run"`)
	assert.ErrorContains(t, p.SetInput("Run", 0.5), "Run is of type int8, which cannot hold 0.5")
	assert.ErrorContains(t, p.SetInput("Run", 200), "cannot hold 200")
	assert.ErrorContains(t, p.SetInput("Yaw", math.NaN()), "cannot hold NaN")
}
