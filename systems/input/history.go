package input

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// History is a client's recent inputs, quantized as the server will get them.
type History struct {
	ring      ring
	newest    uint64
	perPacket int
	window    window[wire.Row]
}

// NewHistory returns an empty history.
func NewHistory(game *ecs.Game) *History {
	h := &History{ring: newRing(game), perPacket: (1 + packetsRepeated) * game.Rates().TicksPerInput()}
	h.window = newWindow[wire.Row](len(h.ring.plan.Lanes))
	return h
}

// Record stores the input for a tick, which becomes the newest.
func (h *History) Record(tick uint64, value []byte) {
	if tick != h.newest+1 {
		h.ring.ticks = [ringTicks]uint64{}
	}
	h.newest = tick
	h.ring.plan.Quantize(h.ring.claim(tick), value)
}

// Load puts a tick's input in value, and reports whether it is still known.
func (h *History) Load(tick uint64, value []byte) bool {
	if h.ring.has(tick) {
		h.ring.plan.Dequantize(value, h.ring.at(tick))
	}
	return h.ring.has(tick)
}

// Write ends a payload with the newest inputs: as many as are to be repeated and fit.
func (h *History) Write(w *codec.Writer) {
	lanes := h.ring.plan.Lanes
	room := 8*transport.MaxPayload - w.Len() - stream.TagBits - 32
	count, most := 0, min(h.perPacket, room/max(codec.MaxBits(lanes), 1))
	for count < most && h.ring.has(h.newest-uint64(count)) {
		count++
	}
	stream.WriteTag(w, stream.Inputs)
	stream.WriteCounter(w, h.newest)
	w.Gamma(uint32(count))
	h.window.depth = 0
	for i := range uint64(count) {
		for lane, value := range h.ring.at(h.newest - i) {
			h.window.now[lane][0] = value
		}
		if i == 0 {
			w.Full(lanes, h.window.now, 0)
		} else {
			predictor, base := h.window.baselines()
			w.Delta(lanes, predictor, h.window.now, &base, 0)
		}
		h.window.slide()
	}
}
