package sessiontest_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestASeedRepeatsExactly(t *testing.T) {
	play := func(seed uint64) (traffic []byte) {
		m := sessiontest.New(t, ecs.Define("empty"), sessiontest.Config{Seed: seed, Link: "rtt=80ms,jitter=20ms,loss=20%"})
		m.Join(client.Bot{}).Tap = func(datagram []byte) bool {
			traffic = append(traffic, datagram...)
			return true
		}
		m.Run(3 * time.Second)
		return traffic
	}
	first := play(1)
	assert.Equal(t, first, play(1))
	assert.NotEqual(t, first, play(2))
}

// fatal is a test that fails by panicking.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { panic(fmt.Sprintf("failed: "+format, args...)) }

func TestAMatchFailsItsTestWithTheCause(t *testing.T) {
	empty, config := ecs.Define("empty"), sessiontest.Config{Logger: slog.New(slog.DiscardHandler)}
	for cause, play := range map[string]func(){
		"lag":         func() { sessiontest.New(fatal{}, empty, sessiontest.Config{Link: "lag=1s"}) },
		"still false": func() { sessiontest.New(fatal{}, empty, config).RunUntil(time.Second, func() bool { return false }) },
		"boom": func() {
			sessiontest.New(fatal{}, empty.With(ecs.Server(func(*ecs.World) { panic("boom") })), config).Step()
		},
	} {
		t.Run(cause, func(t *testing.T) {
			defer func() { assert.Regexp(t, "^failed: .*"+cause, recover()) }()
			play()
		})
	}
}
