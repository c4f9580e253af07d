package fleet_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
)

const (
	launchSeats = 100
	// keepAlive is how often a waiting player asks after its ticket.
	keepAlive = 25 * time.Second
)

// launch is a rush on one region, with joins at random times. Each player connects as soon as it is placed, and stays.
type launch struct {
	joins    int
	over     time.Duration
	calendar bool
}

// rush is a launch under way.
type rush struct {
	*world
	placer *control.Placer
	// line holds those who wait in the order of their joins, and due in the order of their next polls.
	line, due []*waiter
	waits     []time.Duration
}

type waiter struct {
	player, ticket string
	since, polled  time.Time
	seated         bool
}

// run checks that every player got one seat in a full session, and returns their waits in order.
func (l launch) run(tb testing.TB) (waits []time.Duration, processes int) {
	r := &rush{world: newWorld(tb)}
	r.slots, r.bootTime = 10, 20*time.Second
	start := r.now.Add(time.Minute)
	if l.calendar {
		r.pool.Launches = []fleet.Launch{{At: start, Sessions: l.joins / launchSeats, Lead: control.Duration(30 * time.Second)}}
	}
	var err error
	r.placer, err = control.NewPlacer(control.Config{
		Registry: r.registry, Allocator: r.manage(r.world), Regions: []control.Region{{Name: "eu"}}, Now: r.clock, Logger: quiet,
		Experiences: []control.Experience{{ID: "arena", Game: "game", MaxPlayers: launchSeats}},
	})
	require.NoError(tb, err)
	arrivals, random := make([]int, l.over/tick), rand.New(rand.NewPCG(1, 2))
	for range l.joins {
		arrivals[random.IntN(len(arrivals))]++
	}
	for r.now.Before(start) {
		r.step()
	}
	player := 0
	for _, count := range arrivals {
		for range count {
			player++
			r.join(strconv.Itoa(player))
		}
		r.step()
	}
	for deadline := r.now.Add(l.over + 5*time.Minute); len(r.line) > 0 && r.now.Before(deadline); {
		r.step()
	}
	require.Zero(tb, l.joins-len(r.waits), "players with no seat")
	for _, m := range r.matches {
		require.Len(tb, m.seated, launchSeats, "a session is overbooked, or was passed over")
	}
	slices.Sort(r.waits)
	return r.waits, len(r.living())
}

func (r *rush) join(player string) {
	placement, err := r.placer.Join(r.tb.Context(), control.Join{Experience: "arena", Player: control.Player{ID: player}})
	require.NoError(r.tb, err)
	if w := (&waiter{player: player, since: r.now, polled: r.now}); !r.connect(w, placement) {
		w.ticket, r.line, r.due = placement.Ticket.ID, append(r.line, w), append(r.due, w)
	}
}

// step is one tick. Polling the head of the line stands in for the gateway's push.
func (r *rush) step() {
	r.pass(tick)
	r.placer.Dispatch(r.tb.Context())
	for len(r.line) > 0 && r.poll(r.line[0]) {
		r.line = r.line[1:]
	}
	for ; len(r.due) > 0 && r.now.Sub(r.due[0].polled) >= keepAlive; r.due = r.due[1:] {
		if w := r.due[0]; !r.poll(w) {
			w.polled, r.due = r.now, append(r.due, w)
		}
	}
}

func (r *rush) poll(w *waiter) (seated bool) {
	if w.seated {
		return true
	}
	placement, err := r.placer.Poll(r.tb.Context(), w.player, w.ticket)
	require.NoError(r.tb, err)
	return r.connect(w, placement)
}

func (r *rush) connect(w *waiter, placement control.Placement) (seated bool) {
	if w.seated = placement.Session != nil; w.seated {
		m := r.matches[placement.Session.ID]
		m.seated, m.spent[w.player] = append(m.seated, w.player), time.Duration(placement.Until.UnixNano())
		r.waits = append(r.waits, r.now.Sub(w.since))
	}
	return w.seated
}

func TestALaunchInTheCalendarMakesNobodyWait(t *testing.T) {
	waits, _ := launch{joins: 5000, over: 10 * time.Second, calendar: true}.run(t)
	assert.Zero(t, slices.Max(waits))
}

func TestAnUnplannedLaunchSeatsEveryoneInTheEnd(t *testing.T) {
	waits, _ := launch{joins: 1200, over: 2 * time.Second}.run(t)
	assert.Zero(t, waits[0])
	assert.InDelta(t, 20, slices.Max(waits).Seconds(), 2, "the last wait for one boot")
}

// BenchmarkLaunch takes minutes. Its waits are in virtual time.
func BenchmarkLaunch(b *testing.B) {
	for _, name := range []string{"calendar", "unplanned"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				waits, processes := launch{joins: 1_000_000, over: 10 * time.Minute, calendar: name == "calendar"}.run(b)
				atOnce, _ := slices.BinarySearch(waits, tick)
				b.ReportMetric(100*float64(len(waits)-atOnce)/float64(len(waits)), "%-waited")
				for _, percent := range []int{50, 95, 100} {
					b.ReportMetric(waits[(len(waits)-1)*percent/100].Seconds(), "s-p"+strconv.Itoa(percent))
				}
				b.ReportMetric(float64(processes), "processes")
			}
		})
	}
}
