package events_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/wire/transport"
)

// sendUnchecked sends as a client does that ignores the rate limit.
func sendUnchecked[T any](m *sessiontest.Match, p *sessiontest.Player, event T) error {
	info := *m.World().Game().LookupEvent(reflect.TypeFor[T](), true)
	info.PerSecond, info.Burst = 1e6, 1e6
	return p.SendAny(&info, unsafe.Pointer(&event))
}

func TestAClientKeepsToItsRate(t *testing.T) {
	for _, perSecond := range []float64{1, 1e-12} {
		var got []note
		m := start(t, "", collect(&got, perSecond))
		p := join(m)
		require.NoError(t, client.Send(p.Client, note{}))
		require.ErrorIs(t, client.Send(p.Client, note{}), events.ErrTooFast)
		m.Run(1100 * time.Millisecond)
		assert.Equal(t, perSecond == 1, client.Send(p.Client, note{}) == nil)
		assert.Len(t, got, 1)
	}
}

func TestOverItsRateAReliableEventWaitsAndAnotherIsDropped(t *testing.T) {
	var reliable []note
	var unreliable []spark
	m := start(t, "", collect(&reliable, 5), collect(&unreliable, 5, ecs.High))
	p := join(m)
	for _, n := range notes(30) {
		require.NoError(t, errors.Join(sendUnchecked(m, p, n), sendUnchecked(m, p, spark(n))))
	}
	m.Run(time.Second)
	assert.InDelta(t, 10, len(reliable), 1)
	m.Run(5 * time.Second)
	assert.Equal(t, notes(30), reliable)
	assert.Len(t, unreliable, 10)
	assert.EqualValues(t, 20, m.Session().Stats().Events.Limited)
}

func TestAFloodEndsTheConnection(t *testing.T) {
	var got []blob
	m := start(t, "", collect(&got, 1))
	p := join(m)
	m.RunUntil(20*time.Second, func() bool { return errors.Is(sendUnchecked(m, p, noise(0, 500)), transport.Flooding) })
	assert.Less(t, len(got), 20)
}

func TestAValidatorChangesOrDrops(t *testing.T) {
	type line struct {
		Text string `net:"len=8"`
	}
	var got []line
	m := start(t, "", ecs.ClientEvent(func(_ *ecs.World, _ *ecs.Seat, l line) { got = append(got, l) },
		ecs.Guard[line]{PerSecond: 10, Valid: func(_ *ecs.World, _ *ecs.Seat, l *line) bool {
			l.Text = strings.TrimSpace(l.Text)
			return l.Text != ""
		}}))
	p := join(m)
	require.NoError(t, errors.Join(client.Send(p.Client, line{"  "}), client.Send(p.Client, line{" hi "})))
	assert.ErrorContains(t, client.Send(p.Client, line{"far too long"}), "line.Text")
	assert.ErrorContains(t, client.Send(p.Client, line{"\xff"}), "UTF-8")
	m.Run(settle)
	assert.Equal(t, []line{{"hi"}}, got)
	assert.Equal(t, events.Stats{Handled: 1, Invalid: 1}, m.Session().Stats().Events)
}

func TestDefineNamesWhatIsWrong(t *testing.T) {
	type tree struct {
		Kids []tree `net:"len=2"`
	}
	handle := func(*ecs.World, *ecs.Seat, note) {}
	for want, option := range map[string]ecs.Option{
		"declared twice":          ecs.Options(ecs.Event[note](), ecs.Event[note]()),
		"only one of":             ecs.Event[note](ecs.High, ecs.Low),
		"cannot be Unordered":     ecs.Event[note](ecs.Unordered),
		"only a Reliable":         ecs.Event[blob](ecs.High),
		"must be a struct":        ecs.Event[int32](),
		"needs a greatest length": ecs.Event[struct{ Text string }](),
		"Lookup":                  ecs.Event[struct{ Lookup map[int]int }](),
		"nested more than":        ecs.Event[tree](),
		"needs a handler":         ecs.ClientEvent(nil, ecs.Guard[note]{PerSecond: 1, Open: true}),
		"needs a rate limit":      ecs.ClientEvent(handle, ecs.Guard[note]{Open: true}),
		"or the Open mark":        ecs.ClientEvent(handle, ecs.Guard[note]{PerSecond: 1}),
		"EventLimits":             systems.EventLimits(-1, 0),
	} {
		t.Run(want, func(t *testing.T) {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), want) }()
			ecs.Define("bad", option)
		})
	}
	assert.Panics(t, func() { ecs.Emit(start(t, "").World(), note{}) })
}
