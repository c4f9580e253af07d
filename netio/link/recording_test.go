package link_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/link"
)

func writeTrace(t *testing.T, rows string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "speed=90.csv")
	require.NoError(t, os.WriteFile(path, []byte("t_ms,rtt_ms,lost\n"+rows), 0o600))
	return path
}

func TestTraceLoopsFromEachClientsOffset(t *testing.T) {
	path := writeTrace(t, "5000,20,0\n6000,-1,1\n7000,80,0\n")
	spec := parse(t, path)
	assert.Equal(t, path, spec.String())

	numbers, delays := play(link.NewPipe(spec.Client(0, 3), 1), 8, 500*ms)
	assert.Equal(t, []int{0, 1, 4, 5, 6, 7}, numbers)
	assert.Equal(t, []time.Duration{10 * ms, 10 * ms, 40 * ms, 40 * ms, 10 * ms, 10 * ms}, delays)

	numbers, delays = play(link.NewPipe(spec.Client(2, 3), 1), 3, time.Second)
	assert.Equal(t, []int{0, 1}, numbers)
	assert.Equal(t, []time.Duration{40 * ms, 10 * ms}, delays)
}

func TestTraceOfOneRowIsConstant(t *testing.T) {
	_, delays := play(pipe(t, writeTrace(t, "0,50,0\n")), 2, time.Hour)
	assert.Equal(t, []time.Duration{25 * ms, 25 * ms}, delays)
}

func TestBadTraceRowsAreNamed(t *testing.T) {
	for rows, want := range map[string]string{
		"5,1,0\n4,1,0\n":     "line 3, column t_ms: 4 is earlier",
		"0,1,0\n1e300,1,0\n": "line 3, column t_ms: 1e+300 is more than a year",
		"0,-3,0\n":           "line 2, column rtt_ms: -3",
		"0,3,50\n":           "line 2, column lost: 50",
		"0,slow,0\n":         `line 2, column rtt_ms: "slow"`,
	} {
		path := writeTrace(t, rows)
		_, err := link.Parse(path)
		assert.ErrorContains(t, err, path+": "+want)
	}
}
