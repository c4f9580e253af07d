// Package link simulates a network path: delay, jitter, loss, duplication,
// reordering, a bottleneck, or the conditions of a recorded trace.
//
// A [Spec] describes the path and a [Pipe] carries one direction of it. The
// caller hands in the time and the seed, so the same code serves real sockets
// and repeatable runs in virtual time.
package link

import (
	"strconv"
	"strings"
	"time"
)

// Spec describes a path. The zero value is a perfect one.
type Spec struct {
	RTT     time.Duration // round trip; each direction takes half
	MaxRTT  time.Duration // if above RTT, the top of a range that Client spreads
	Jitter  time.Duration // each direction's delay varies by up to ±Jitter, keeping order
	Loss    float64       // chance, 0 to 1, that a datagram is lost, in each direction
	Dup     float64       // chance that it arrives twice
	Reorder float64       // chance that it is held 20 to 100 ms, while later ones pass
	Rate    int           // bytes a second in each direction, with 28 a datagram for IP and UDP; 0 is no limit

	recording *recording    // adds its delay and loss to the above
	offset    time.Duration // where in the recording to start
}

// Client returns the path of client i of n, counted from 0. It spreads a range
// of RTTs evenly, ends included, and starts each client elsewhere in a trace.
func (s Spec) Client(i, n int) Spec {
	n = max(n, 1)
	i %= n
	if s.MaxRTT > s.RTT && n > 1 {
		s.RTT += (s.MaxRTT - s.RTT) * time.Duration(i) / time.Duration(n-1)
	}
	s.MaxRTT = 0
	if s.recording != nil {
		s.offset = s.recording.length / time.Duration(n) * time.Duration(i)
	}
	return s
}

// String returns the form that [Parse] reads: empty for a perfect path, and
// the file's path for a trace.
func (s Spec) String() string {
	if s.recording != nil {
		return s.recording.path
	}
	var settings []string
	add := func(set bool, text string) {
		if set {
			settings = append(settings, text)
		}
	}
	rtt := s.RTT.String()
	if s.MaxRTT > s.RTT {
		rtt += ".." + s.MaxRTT.String()
	}
	add(s.RTT > 0 || s.MaxRTT > 0, "rtt="+rtt)
	add(s.Jitter > 0, "jitter="+s.Jitter.String())
	add(s.Loss > 0, "loss="+formatPercent(s.Loss))
	add(s.Dup > 0, "dup="+formatPercent(s.Dup))
	add(s.Reorder > 0, "reorder="+formatPercent(s.Reorder))
	add(s.Rate > 0, "rate="+strconv.FormatFloat(float64(s.Rate)/1000, 'f', -1, 64)+"KB/s")
	return strings.Join(settings, ",")
}

// formatPercent keeps 12 digits, which hides the error of multiplying by 100.
func formatPercent(chance float64) string {
	return strconv.FormatFloat(chance*100, 'g', 12, 64) + "%"
}

// MarshalText returns what [Spec.String] does.
func (s Spec) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [Parse] for flags and configuration files.
func (s *Spec) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*s = parsed
	}
	return err
}
