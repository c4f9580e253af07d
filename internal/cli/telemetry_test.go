package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
)

func TestTelemetryPrintsFlags(t *testing.T) {
	const fixture = "../../session/replay/testdata/sprint.twtl"
	run := func(args ...string) (status int, flags string) {
		var out strings.Builder
		status = cli.Run(t.Context(), "game", append([]string{"telemetry"}, args...), &out, io.Discard, cli.Fixed(ecs.Define("any"), client.Bot{}))
		return status, out.String()
	}
	status, flags := run(fixture)
	assert.Zero(t, status)
	assert.Contains(t, flags, `"playerId":"quick","check":"speed"`)
	_, flags = run(fixture, "--max-speed=15")
	assert.NotContains(t, flags, "quick")
	for _, args := range [][]string{{t.TempDir()}, {"telemetry_test.go"}, {fixture, "--max-accuracy=90"}, {fixture, "--kick=somewhere"}} {
		status, _ = run(args...)
		assert.Equal(t, 1, status, args)
	}
}
