// Package input carries a player's inputs to the server: one for every tick,
// each sent three times so that a lost packet loses none.
package input

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// packetsRepeated is how many earlier packets' inputs each packet repeats.
	packetsRepeated = 2
	maxPerPacket    = (1 + packetsRepeated) * ecs.MaxTicksPerInput
	// ringTicks is how many ticks of input each side keeps.
	ringTicks = 128
	// SubTicks is the parts of a tick in which arrival times are reported.
	SubTicks = 16
	// MaxReportBits is the size of the largest report section.
	MaxReportBits = stream.TagBits + 2 + 3*65
)

// ring holds the inputs of recent ticks as lanes.
type ring struct {
	plan  *wire.Plan
	ticks [ringTicks]uint64
	lanes []int32
}

// A game with no input still sends packets, for their acks and to keep time.
var noInput = &wire.Plan{}

func newRing(game *ecs.Game) ring {
	plan := noInput
	if game.Input() != nil {
		plan = game.Input().Plan
	}
	return ring{plan: plan, lanes: make([]int32, ringTicks*len(plan.Lanes))}
}

func (r *ring) has(tick uint64) bool { return r.ticks[tick%ringTicks] == tick && tick != 0 }

func (r *ring) at(tick uint64) []int32 {
	return r.lanes[int(tick%ringTicks)*len(r.plan.Lanes):][:len(r.plan.Lanes)]
}

func (r *ring) claim(tick uint64) []int32 {
	r.ticks[tick%ringTicks] = tick
	return r.at(tick)
}

// Inputs go newest first, and each is coded against the up to three that
// follow it in time. predictors is indexed by how many of those there are.
var predictors = [...]codec.Predictor{
	1: codec.NewPredictor(codec.Ages{1}),
	2: codec.NewPredictor(codec.Ages{1, 2}),
	3: codec.NewPredictor(codec.Ages{1, 2, 3}),
}

// window is the input being coded and the three coded before it.
type window[T any] struct {
	now   []T
	base  [3][]T
	depth int
}

func newWindow[T any](lanes int) window[T] {
	blank := make([]T, lanes)
	return window[T]{now: blank, base: [3][]T{slices.Clone(blank), slices.Clone(blank), slices.Clone(blank)}}
}

// slide makes the input just coded the newest baseline.
func (w *window[T]) slide() {
	w.now, w.base = w.base[2], [3][]T{w.now, w.base[0], w.base[1]}
	w.depth = min(w.depth+1, len(w.base))
}

func (w *window[T]) baselines() (*codec.Predictor, [3][]T) {
	return &predictors[w.depth], [3][]T{w.base[0], w.base[min(1, w.depth-1)], w.base[w.depth-1]}
}

// Report tells a client what became of its inputs.
type Report struct {
	// Applied is the tick of the last input that the server applied, or zero.
	Applied uint64
	// Tick is the newest input of the tardiest recent packet, or zero if none
	// came; Arrival is where the server's clock then stood, in [SubTicks].
	Tick, Arrival uint64
	// Lost says that a packet has gone missing since the last report.
	Lost bool
}

// Write writes a whole section, in a snapshot of the given tick.
func (r Report) Write(w *codec.Writer, tick uint64) {
	stream.WriteTag(w, stream.InputReport)
	if r.Applied == 0 {
		w.Gamma(0)
	} else {
		w.Gamma(uint32(tick-r.Applied) + 1)
	}
	if w.Bool(r.Tick != 0); r.Tick != 0 {
		stream.WriteSigned(w, int32(r.Tick-tick))
		stream.WriteSigned(w, int32(tick*SubTicks-r.Arrival))
		w.Bool(r.Lost)
	}
}

// ReadReport reads a section that follows its tag.
func ReadReport(r *codec.Reader, tick uint64) (report Report) {
	if behind := uint64(r.Gamma()); behind != 0 {
		report.Applied = tick - (behind - 1)
	}
	if r.Bool() {
		report.Tick = tick + uint64(stream.ReadSigned(r))
		report.Arrival = tick*SubTicks - uint64(stream.ReadSigned(r))
		report.Lost = r.Bool()
	}
	return report
}
