package input

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// ringTicks is how many ticks of input a client keeps.
const ringTicks = 128

// History is a client's recent inputs, quantized as the server will get them.
type History struct {
	// Thorough repeats as many inputs as a server takes, for one that may have missed them.
	Thorough bool

	layout    layout
	ticks     [ringTicks]uint64
	lanes     []int32
	rates     ecs.Rates
	cooldowns cooldowns
	newest    uint64
	perPacket int
	window    window[wire.Row]
}

// NewHistory returns an empty history.
func NewHistory(game *ecs.Game) *History {
	h := &History{layout: newLayout(game), rates: game.Rates(), perPacket: (1 + packetsRepeated) * game.Rates().TicksPerInput()}
	h.window, h.cooldowns = newWindow[wire.Row](len(h.layout.format)), make(cooldowns, len(h.layout.input.Fields))
	h.lanes = make([]int32, ringTicks*len(h.layout.format))
	return h
}

func (h *History) has(tick uint64) bool { return h.ticks[tick%ringTicks] == tick && tick != 0 }

func (h *History) at(tick uint64) []int32 {
	return h.lanes[int(tick%ringTicks)*len(h.layout.format):][:len(h.layout.format)]
}

// Record stores the input for a tick, which becomes the newest.
func (h *History) Record(tick uint64, value []byte, stamp Stamp) {
	if tick != h.newest+1 {
		h.ticks = [ringTicks]uint64{}
	}
	h.newest, h.ticks[tick%ringTicks] = tick, tick
	lanes := h.at(tick)
	copy(lanes, h.layout.neutral)
	h.layout.input.Quantize(lanes, value)
	h.layout.stamp.Quantize(h.layout.stamp.of(lanes), wire.Bytes(&stamp))
	h.cooldowns.enforce(&h.layout, h.rates, tick, lanes)
}

// Claim adds an entity's ClientOwned components to the newest input.
func (h *History) Claim(w *ecs.World, e ecs.Entity) {
	for _, claim := range h.layout.claims {
		if value := w.Raw().Peek(e, claim.component); value != nil {
			claim.Quantize(claim.of(h.at(h.newest)), value)
		}
	}
}

// Load puts a tick's input in value. A tick that has none gets the zero input.
func (h *History) Load(tick uint64, value []byte) {
	lanes := h.layout.neutral
	if h.has(tick) {
		lanes = h.at(tick)
	}
	h.layout.input.Dequantize(value, lanes)
}

// Write ends a payload with the newest inputs: as many as are to be repeated and fit.
func (h *History) Write(w *codec.Writer) {
	lanes := h.layout.format
	room := 8*transport.MaxPayload - w.Len() - stream.TagBits - 32
	repeated := h.perPacket
	if h.Thorough {
		repeated = maxPerPacket
	}
	count, most := 0, min(repeated, room/max(codec.MaxBits(lanes), 1))
	for count < most && h.has(h.newest-uint64(count)) {
		count++
	}
	stream.WriteTag(w, stream.Inputs)
	stream.WriteCounter(w, h.newest)
	w.Gamma(uint32(count))
	h.window.depth = 0
	for i := range uint64(count) {
		for lane, value := range h.at(h.newest - i) {
			h.window.now[lane][0] = value
		}
		if i == 0 {
			w.Full(lanes, h.window.now, 0)
		} else {
			predictor, base := h.window.baselines()
			w.Delta(lanes, predictor, h.window.now, base, 0)
		}
		h.window.slide()
	}
}
