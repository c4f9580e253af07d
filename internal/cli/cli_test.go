package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
)

func TestLineOfSightIsAFlagOnlyWhereAGameOffersIt(t *testing.T) {
	game := cli.Fixed(ecs.Define("still"), client.Bot{})
	run := func(line string) string {
		var output strings.Builder
		cli.Run(t.Context(), "still", strings.Fields(line), &output, &output, game)
		return output.String()
	}
	assert.Contains(t, run("bench --line-of-sight"), "unknown flag --line-of-sight")

	started := false
	game.LineOfSight = ecs.OnStart(func(*ecs.World) { started = true })
	assert.Contains(t, run("serve --help"), "--line-of-sight")
	assert.Contains(t, run("demo --help"), "--line-of-sight")
	run("bench --players 1 --duration 100ms")
	assert.False(t, started)
	run("bench --players 1 --duration 100ms --line-of-sight")
	assert.True(t, started)
}
