package client

import (
	"math"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// lineTime is the time constant with which a line follows its samples.
	lineTime = 400 * time.Millisecond
	// Samples further off than maxMiss are a spike; so many in a row, a step.
	maxMiss     = 120 * time.Millisecond
	stepSamples = 3
	stepMemory  = 2 * time.Second
	// An overloaded server may tick this slowly, as a share of its nominal rate.
	slowestRate = 0.2
	fastestRate = 1.05
)

// line estimates the server's tick as a function of local time, from noisy
// samples. It is an alpha-beta filter, so it follows the server's real rate.
type line struct {
	nominal   float64 // ticks a second
	rate      float64
	at        time.Duration
	tick      float64
	misses    int
	steppedAt time.Duration
}

func newLine(rates ecs.Rates) line {
	return line{nominal: float64(rates.Simulate), rate: float64(rates.Simulate)}
}

func (l *line) value(at time.Duration) float64 { return l.tick + l.rate*(at-l.at).Seconds() }

func (l *line) reset(at time.Duration, tick float64) { l.at, l.tick, l.misses = at, tick, 0 }

// observe takes in a sample and returns how far above the line it was.
func (l *line) observe(at time.Duration, tick float64) (miss float64) {
	miss = tick - l.value(at)
	if math.Abs(miss) <= maxMiss.Seconds()*l.nominal {
		l.misses = 0
	} else if l.misses++; l.misses < stepSamples {
		return miss
	}
	gain := min(float64(at-l.at)/float64(lineTime), 0.5)
	bounded := min(max(miss, -maxMiss.Seconds()*l.nominal), maxMiss.Seconds()*l.nominal)
	if l.misses > 0 {
		// One step is a stall or a new route. Only one soon after another says that the rate is wrong.
		if at > l.steppedAt+stepMemory {
			gain = 0
		}
		l.steppedAt = at
		l.reset(at, tick)
	} else {
		l.reset(at, l.value(at)+gain*miss)
	}
	// A quarter of the squared gain damps the filter critically.
	l.rate = min(max(l.rate+gain*bounded/(4*lineTime.Seconds()), slowestRate*l.nominal), fastestRate*l.nominal)
	return miss
}
