package session

import (
	"reflect"
	"time"

	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replication"
)

// Stats counts what a session has done since it opened.
type Stats struct {
	// Players counts those connected, and Held the seats that wait for theirs.
	Players, Held int
	Ticks         uint64
	// BytesOut includes IP and UDP headers.
	BytesOut uint64
	// Resyncs counts the times that a client reported a failed checksum.
	Resyncs  uint64
	Inputs   input.Stats
	Entities replication.Stats
	Events   events.Stats
	Links    governor.Stats
	// Replicating is the time spent on acks, quantizing, interest, encoding and
	// sealing. It is zero without a [Config.Stopwatch].
	Replicating time.Duration
}

// countInputs adds a player's inputs, which it counts for itself while it is seated.
func (s *Stats) countInputs(p *player) {
	total, own := &s.Inputs, &p.inputStats
	total.Applied += own.Applied
	total.Late += own.Late
	total.Early += own.Early
	total.Lost += own.Lost
	total.Rejected += own.Rejected
	total.Corrected += own.Corrected
}

// Add sums another session's counts into s.
func (s *Stats) Add(other Stats) { sum(reflect.ValueOf(s).Elem(), reflect.ValueOf(other)) }

func sum(total, part reflect.Value) {
	switch {
	case total.CanInt():
		total.SetInt(total.Int() + part.Int())
	case total.CanUint():
		total.SetUint(total.Uint() + part.Uint())
	default:
		for i := range total.NumField() {
			sum(total.Field(i), part.Field(i))
		}
	}
}
