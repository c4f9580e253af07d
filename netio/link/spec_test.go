package link_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/link"
)

const ms = time.Millisecond

func parse(t testing.TB, text string) link.Spec {
	t.Helper()
	var spec link.Spec
	require.NoError(t, spec.UnmarshalText([]byte(text)))
	return spec
}

func TestSettingsParseAndPrint(t *testing.T) {
	for text, want := range map[string]link.Spec{
		"":                            {},
		"rtt=0,loss=0":                {},
		"rtt=60ms,jitter=5ms,loss=1%": {RTT: 60 * ms, Jitter: 5 * ms, Loss: 0.01},
		" Dup = 7 % , reorder=100%":   {Dup: 0.07, Reorder: 1},
		"rtt=20ms..0.2s":              {RTT: 20 * ms, MaxRTT: 200 * ms},
		"rate=4KB/s":                  {Rate: 4000},
		"rate=256kbit/s":              {Rate: 32_000},
		"rate=1.5 Mbps":               {Rate: 187_500},
	} {
		spec := parse(t, text)
		assert.Equal(t, want, spec, text)
		printed, err := spec.MarshalText()
		require.NoError(t, err)
		assert.Equal(t, want, parse(t, string(printed)), text)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"rtt=60ms,ping=1ms": `"ping=1ms": want one of rtt,`,
		"rtt=60":            `"rtt=60": want a duration with its unit`,
		"jitter=-1ms":       `"jitter=-1ms"`,
		"rtt=1000h":         `"rtt=1000h"`,
		"rtt=9ms..2ms":      "lower end first",
		"rtt=1ms,rtt=2ms":   "rtt is given twice",
		"loss=1":            `"loss=1": want a percentage`,
		"loss=101%":         `"loss=101%"`,
		"dup=NaN%":          `"dup=NaN%"`,
		"rate=4kb/s":        `"rate=4kb/s": want a rate`,
		"rate=0KB/s":        `"rate=0KB/s"`,
		"60ms":              "neither settings such as rtt=60ms,loss=1% nor a trace: open 60ms",
	} {
		_, err := link.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestClientsSpreadOverARange(t *testing.T) {
	spec := parse(t, "rtt=20ms..200ms,loss=2%")
	for i, rtt := range []time.Duration{20 * ms, 80 * ms, 140 * ms, 200 * ms} {
		assert.Equal(t, link.Spec{RTT: rtt, Loss: 0.02}, spec.Client(i, 4))
	}
	assert.Equal(t, 20*ms, spec.Client(0, 1).RTT)
	assert.Equal(t, 60*ms, parse(t, "rtt=60ms").Client(3, 4).RTT)
}
