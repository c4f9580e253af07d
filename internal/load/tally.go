package load

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/systems/governor"
)

// tally watches a run's clients.
type tally struct {
	watched []*watch
	started time.Duration
	running bool
}

type watch struct {
	client *client.Client
	start  client.Stats
	// recent holds the byte count at each arrival of the last second, and the one before.
	recent []reading
	peak   uint64
}

type reading struct {
	at    time.Duration
	bytes uint64
}

func (t *tally) add(c *client.Client) {
	t.watched = append(t.watched, &watch{client: c, recent: []reading{{}}})
}

// settled reports whether every client has joined or failed to.
func (t *tally) settled() bool {
	for _, w := range t.watched {
		if !w.client.Joined() && w.client.Err() == nil {
			return false
		}
	}
	return true
}

// count returns how many clients are playing, and the error of one that is not.
func (t *tally) count() (playing int, err error) {
	for _, w := range t.watched {
		if w.client.Err() != nil {
			err = w.client.Err()
		} else if w.client.Joined() {
			playing++
		}
	}
	return playing, err
}

// finished reports whether the game has ended the match of every client, but for any that were lost before.
func (t *tally) finished() bool {
	return t.outcome() != "" && !slices.ContainsFunc(t.watched, func(w *watch) bool { return w.client.Outcome() == "" && w.client.Err() == nil })
}

// outcome returns how a client's match has ended, or "" if none has.
func (t *tally) outcome() string {
	for _, w := range t.watched {
		if outcome := w.client.Outcome(); outcome != "" {
			return outcome
		}
	}
	return ""
}

// start begins the time that rates cover.
func (t *tally) start(now time.Duration) {
	t.started, t.running = now, true
	for _, w := range t.watched {
		w.start = w.client.Stats()
	}
}

// sample keeps each client's busiest second, over a sliding window.
func (t *tally) sample(now time.Duration) {
	for _, w := range t.watched {
		bytes := w.client.Stats().BytesIn
		if bytes == w.recent[len(w.recent)-1].bytes {
			continue
		}
		w.recent = append(w.recent, reading{now, bytes})
		for w.recent[1].at <= now-time.Second {
			w.recent = w.recent[1:]
		}
		w.peak = max(w.peak, bytes-w.recent[0].bytes)
	}
}

func (t *tally) report(now time.Duration) (r Report) {
	if t.running {
		r.Seconds = (now - t.started).Seconds()
	}
	for _, w := range t.watched {
		if w.client.Err() != nil && w.client.Outcome() == "" {
			r.Disconnects++
		}
		if !w.client.Joined() {
			continue
		}
		stats := w.client.Stats()
		r.Joined++
		if w.client.Err() == nil {
			*[...]*int{&r.Tiers.Good, &r.Tiers.Strained, &r.Tiers.Poor}[min(stats.Tier, governor.Poor)]++
		}
		if stats.Resumes > 0 && w.client.State() == client.Playing {
			r.Resumed++
		}
		r.ResumeMillis, r.LostTicks = max(r.ResumeMillis, 1000*stats.LongestSilence.Seconds()), max(r.LostTicks, stats.MostTicksLost)
		r.Desyncs += stats.Desyncs
		r.DownBytes += float64(stats.BytesIn - w.start.BytesIn)
		r.UpBytes += float64(stats.BytesOut - w.start.BytesOut)
		r.Corrections += float64(stats.Corrections - w.start.Corrections)
		r.DownBytesPeak = max(r.DownBytesPeak, w.peak)
		r.RTTMillis += 1000 * stats.RTT.Seconds()
	}
	clients := float64(r.Joined)
	r.Corrections = ratio(r.Corrections, clients*r.Seconds/60)
	r.DownBytes, r.UpBytes, r.RTTMillis = ratio(r.DownBytes, clients*r.Seconds), ratio(r.UpBytes, clients*r.Seconds), ratio(r.RTTMillis, clients)
	return r
}
