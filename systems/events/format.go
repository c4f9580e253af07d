// Package events carries typed events between a session and its clients.
package events

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
)

// typeBits is the most that an event's ID takes.
const typeBits = 33

// Limits is the size, in bytes, of the largest reliable event in each direction.
// A zero field takes its default.
type Limits struct{ FromServer, FromClient int }

// LimitsOf returns a game's limits, with defaults filled in.
func LimitsOf(game *ecs.Game) Limits {
	declared := ecs.Extension[Limits](game)
	return Limits{cmp.Or(declared.FromServer, 256<<10), cmp.Or(declared.FromClient, 4<<10)}
}

// backlogOf returns how many bytes of reliable events may wait, given the largest.
func backlogOf(limit int) int { return max(4*limit, 64<<10) }

// arena holds encoded events.
type arena []byte

// encoded is an event's ID and value, in an arena.
type encoded struct{ start, bits int }

func (a *arena) add(info *ecs.EventInfo, value unsafe.Pointer, limit int) (encoded, error) {
	size, err := info.Message.Size(value)
	if err != nil {
		return encoded{}, err
	}
	start := len(*a)
	*a = slices.Grow(*a, (typeBits+size)/8+1+codec.Slack)
	var w codec.Writer
	w.Reset((*a)[start:cap(*a)])
	w.Gamma(uint32(info.ID))
	info.Message.Write(&w, value)
	if len(w.Bytes()) > limit+framing {
		return encoded{}, fmt.Errorf("event %s takes %d bytes, and the limit is %d; see systems.EventLimits", info.Message.Name, len(w.Bytes()), limit)
	}
	*a = (*a)[:start+len(w.Bytes())]
	return encoded{start, w.Len()}, nil
}

// framing lets an event hold as many bytes of content as the limit says, besides its ID and lengths.
const framing = 16

func (a arena) bytes(e encoded) []byte { return a[e.start:][:(e.bits+7)/8] }

// writeUnreliable writes a whole section.
func (a arena) writeUnreliable(w *codec.Writer, e encoded) {
	stream.WriteTag(w, stream.Unreliable)
	w.Splice(a[:cap(a)], 8*e.start, e.bits)
}

func readType(r *codec.Reader, events []ecs.EventInfo, reliable bool) (*ecs.EventInfo, error) {
	if id := r.Gamma(); uint64(id) < uint64(len(events)) && r.Err() == nil && events[id].IsReliable() == reliable {
		return &events[id], nil
	}
	return nil, stream.ErrMalformed
}

// order drops unreliable events that a later one of their type has overtaken. It
// holds the newest packet that carried each.
type order []uint64

func (o order) admits(info *ecs.EventInfo, seq uint64) bool {
	o[info.ID] = max(o[info.ID], seq)
	return seq == o[info.ID] || info.Delivery&ecs.Unordered != 0
}

// allowance is the rate limit of each of a client's events: the time at which
// its bucket will be full again.
type allowance []time.Duration

func (a allowance) take(now time.Duration, info *ecs.EventInfo, burst float64) bool {
	const longest = float64(24 * time.Hour) // so that no rate overflows a Duration
	each := min(float64(time.Second)/info.PerSecond, longest)
	full := max(a[info.ID], now)
	if float64(full-now) > (burst-1)*each {
		return false
	}
	a[info.ID] = full + time.Duration(each)
	return true
}
