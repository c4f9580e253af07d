// Package simtest plays seeded matches in virtual time, through every fault that a session must
// survive, and checks what must hold throughout. docs/testing.md describes it.
package simtest

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/session/sessiontest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first match's seed; each further match takes the next")
	total     = flag.Duration("time", 6*time.Minute, "the virtual time to play in all")
	length    = flag.Duration("match", 3*time.Minute, "the virtual time of one match")
	history   = flag.Int("history", 20, "how many of the last happenings a failure lists")
)

func TestSimulation(t *testing.T) {
	var played time.Duration
	counts := map[string]int{}
	for seed := *firstSeed; played < *total; seed++ {
		before := played
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s := newSim(t, seed, counts)
			defer func() { played += s.elapsed() }()
			s.play(min(*length, *total-played))
		})
		if played == before { // as under -failfast
			break
		}
	}
	t.Logf("%v of virtual time: %v", played.Round(time.Second), counts)
}

func TestASeedRepeatsExactly(t *testing.T) {
	outcome := func() []any {
		s := newSim(t, *firstSeed, map[string]int{})
		s.play(time.Second)
		return []any{s.happenings, s.counts, s.Session().Stats().BytesOut, s.World().Save(nil)}
	}
	first := outcome()
	assert.Equal(t, first, outcome())
}

// sim is one match. It is outside the world, so no restore sets it back.
type sim struct {
	*sessiontest.Match
	t             *testing.T
	random        *rand.Rand
	seats, crates int
	still         bool // the game and the honest players change nothing

	visitors []*visitor // who have yet to go
	cheaters []*cheater
	visits   []*visitor // all that there have been
	people   [names]person
	serial   uint32 // the newest stamp

	checkpoints [2][]byte     // the newest first
	uptime      time.Duration // for which a server has ticked
	restoredAt  time.Duration // in uptime
	backAt      time.Duration // when the crashed server is replaced; zero while one runs

	began      time.Duration
	happenings []string
	counts     map[string]int
}

func newSim(t *testing.T, seed uint64, counts map[string]int) *sim {
	s := &sim{t: t, random: rand.New(rand.NewPCG(seed, 0)), counts: counts}
	s.seats, s.crates = pick(s, 4, 8, 12), pick(s, 10, 40, 150)
	s.Match = sessiontest.New(t, s.define(), sessiontest.Config{Seed: seed, Seats: s.seats, Logger: slog.New(slog.DiscardHandler)})
	s.began = s.Now()
	s.checkpoints = [2][]byte{s.Checkpoint(), s.Checkpoint()}
	t.Cleanup(func() {
		if until := s.elapsed().Truncate(time.Second) + time.Second; t.Failed() {
			t.Logf("seed %d failed at %v, after:\n%s\nrepeat it with: go test ./internal/simtest -run Simulation -seed %d -time %v -match %v",
				seed, s.elapsed(), strings.Join(s.happenings[max(len(s.happenings)-*history, 0):], "\n"), seed, until, until)
		}
	})
	return s
}

// play runs whole rounds, so that a longer match starts as a shorter one of its seed does.
func (s *sim) play(d time.Duration) {
	for range s.seats - 1 {
		s.join()
	}
	for s.elapsed() < d {
		s.storm()
		s.calm()
	}
}

// run plays on for a while, and checks after every tick.
func (s *sim) run(d time.Duration) {
	for end := s.Now() + d; s.Now() < end; {
		for _, c := range s.cheaters {
			c.act()
		}
		s.Step()
		s.tendVisitors()
		if s.backAt == 0 {
			s.uptime += s.Period
			s.checkSeats()
		} else if s.Now() >= s.backAt {
			s.restore()
		}
	}
}

func (s *sim) elapsed() time.Duration { return s.Now() - s.began }

// happen counts something, and notes it for the report of a failure.
func (s *sim) happen(what string, details ...any) {
	s.counts[what]++
	s.happenings = append(s.happenings, fmt.Sprintf("%10v %s %v", s.elapsed().Round(time.Millisecond), what, details))
}

func (s *sim) expect(holds bool, format string, args ...any) {
	if !holds {
		s.t.Fatalf(format, args...)
	}
}

func (s *sim) upTo(d time.Duration) time.Duration { return time.Duration(s.random.Int64N(int64(d))) }

func pick[T any](s *sim, choices ...T) T { return choices[s.random.IntN(len(choices))] }
