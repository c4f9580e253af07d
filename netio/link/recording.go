package link

import (
	"sort"
	"time"
)

// recording is a link trace. It never changes, so pipes share it.
type recording struct {
	path    string
	samples []sample // by time, the first at 0
	length  time.Duration
}

// sample is the state of a path from one moment until the next sample.
type sample struct {
	from, rtt time.Duration
	loss      float64
}

// at returns the sample in force once elapsed has passed, looping.
func (r *recording) at(elapsed time.Duration) sample {
	elapsed = max(elapsed, 0) % r.length
	next := sort.Search(len(r.samples), func(i int) bool { return r.samples[i].from > elapsed })
	return r.samples[next-1]
}
