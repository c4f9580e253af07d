package systems_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestABadOptionNamesItsCause(t *testing.T) {
	type undeclared struct{ X, Y float32 }
	rings := func(radii ...float32) (list []systems.Ring) {
		for _, radius := range radii {
			list = append(list, systems.Ring{Radius: radius, Hz: 5})
		}
		return list
	}
	interest := systems.Interest[position]
	for name, c := range map[string]struct {
		option ecs.Option
		cause  string
	}{
		"small budget":    {systems.Budget(2999), "2999"},
		"two interests":   {ecs.Options(interest(), interest()), "one Interest"},
		"five rings":      {interest(rings(1, 2, 3, 4, 5)...), "1 to 4 rings"},
		"outside in":      {interest(rings(20, 10)...), "Radius:10"},
		"no radius":       {interest(rings(0)...), "Radius:0"},
		"NaN radius":      {interest(rings(float32(math.NaN()))...), "Radius:NaN"},
		"no rate":         {interest(systems.Ring{Radius: 1}), "Hz:0"},
		"not a position":  {systems.Interest[restless](), "restless"},
		"kind alone":      {systems.InterestOf[restless](rings(1)...), "needs an Interest"},
		"kind, no rings":  {ecs.Options(interest(), systems.InterestOf[restless]()), "restless"},
		"Interest of":     {systems.Interest[undeclared](), "undeclared"},
		"Always of":       {systems.Always[undeclared](), "undeclared"},
		"AlwaysToTeam of": {systems.AlwaysToTeam[undeclared](), "undeclared"},
		"FollowOwner of":  {systems.FollowOwner(func(undeclared) ecs.Entity { return 0 }), "undeclared"},
		"Weight of":       {systems.Weight(func(undeclared) float32 { return 1 }), "undeclared"},
		"Filter of":       {systems.Filter(func(*ecs.World, *ecs.Seat, ecs.Entity, undeclared) bool { return true }), "undeclared"},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), c.cause) }()
			field(c.option)
		})
	}
}
