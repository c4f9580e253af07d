package governor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/systems/governor"
)

func TestALinkFallsAtOnceAndRisesAfterEnoughBetterGrades(t *testing.T) {
	pings := map[rune]time.Duration{'g': 40 * ms, 's': 160 * ms, 'p': 300 * ms}
	for _, c := range []struct {
		promotion     int
		grades, tiers string
	}{
		{0, "gspggg", "gspppg"},
		{0, "sgsgsggsggg", "ssssssssssg"},
		{0, "pgsgggg", "pppsssg"},
		{0, "sggpggg", "ssspppg"},
		{1, "sgsgpsg", "sgsgpsg"},
	} {
		s, tiers := newScript(t, governor.Config{Window: 1, Promotion: c.promotion}), ""
		for _, grade := range c.grades {
			tier, _ := s.second(pings[grade], 20, 0)
			tiers += tier.String()[:1]
		}
		assert.Equal(t, c.tiers, tiers, "after %s", c.grades)
	}
}
