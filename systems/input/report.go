package input

import (
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// SubTicks is the parts of a tick in which arrival times are reported.
	SubTicks = 16
	// MaxLost is the most packets in a row whose loss the repeats cover.
	MaxLost = packetsRepeated
	// MaxReportBits is the size of the largest report section.
	MaxReportBits = stream.TagBits + 5 + 4*65
)

// Report tells a client what became of its inputs.
type Report struct {
	// Applied is the tick of the last input that the server applied, or zero.
	Applied uint64
	// Tick is the newest input of the tardiest recent packet, or zero if none
	// came; Arrival is where the server's clock then stood, in [SubTicks].
	Tick, Arrival uint64
	// Lost is the most packets in a row that have gone missing since the last report, up to [MaxLost].
	Lost int
	// Overruled is the tick at which the server last changed, by its own will,
	// what the client predicts of the entity that it controls; zero if that was long ago.
	Overruled uint64
	// Complete says that, with this packet, the client has this frame's state of all that it predicts.
	Complete bool
}

// Write writes a whole section, in a snapshot of the given tick.
func (r Report) Write(w *codec.Writer, tick uint64) {
	stream.WriteTag(w, stream.InputReport)
	writePast(w, r.Applied, tick)
	writePast(w, r.Overruled, tick)
	w.Bool(r.Complete)
	if w.Bool(r.Tick != 0); r.Tick != 0 {
		stream.WriteSigned(w, int32(r.Tick-tick))
		stream.WriteSigned(w, int32(tick*SubTicks-r.Arrival))
		w.Gamma(uint32(r.Lost))
	}
}

// ReadReport reads a section that follows its tag.
func ReadReport(r *codec.Reader, tick uint64) (report Report) {
	report.Applied, report.Overruled, report.Complete = readPast(r, tick), readPast(r, tick), r.Bool()
	if r.Bool() {
		report.Tick = tick + uint64(stream.ReadSigned(r))
		report.Arrival = tick*SubTicks - uint64(stream.ReadSigned(r))
		report.Lost = int(min(r.Gamma(), MaxLost))
	}
	return report
}

// writePast writes a tick that is zero for none, and otherwise no later than now.
func writePast(w *codec.Writer, past, now uint64) {
	if past == 0 {
		w.Gamma(0)
	} else {
		w.Gamma(uint32(now-past) + 1)
	}
}

func readPast(r *codec.Reader, now uint64) uint64 {
	if behind := uint64(r.Gamma()); behind != 0 {
		return now - (behind - 1)
	}
	return 0
}
