package wire

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/wire/codec"
)

// GuideBy returns the guide that predicts the plan's fields from their velocities.
func (p *Plan) GuideBy(velocity *Plan, framesPerSecond, ticksPerFrame int) (*codec.Guide, error) {
	unstepped := func(f Field) bool { return f.coding != stepped || !f.IsFloat() }
	if len(p.Fields) != len(velocity.Fields) || slices.ContainsFunc(p.Fields, unstepped) || slices.ContainsFunc(velocity.Fields, unstepped) {
		return nil, fmt.Errorf("%s and its velocity %s must hold only floats with a range and a step, and equally many", p.Name, velocity.Name)
	}
	guide := codec.NewGuide(ticksPerFrame)
	for i := range p.Fields {
		v := &velocity.Fields[i]
		guide.AddAxis(p.Lanes[i], -v.low, v.step/p.Fields[i].step/float64(framesPerSecond))
	}
	return guide, nil
}
