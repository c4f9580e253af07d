package control_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

var duel = control.Experience{Mode: control.Queue, MaxPlayers: 2}

func TestAQueuePacksPartiesIntoTeams(t *testing.T) {
	simulate(t, control.Experience{Mode: control.Queue, MaxPlayers: 6, Teams: 2}, func(t *testing.T, w *world) {
		w.server("eu", 2)
		tickets := slices.Concat(w.party("a"), w.party("b1", "b2"), w.party("c1", "c2", "c3"))
		assert.Equal(t, control.ForMatch, tickets[0].For)
		require.Len(t, w.placed(1, tickets...), 6)
		teams := map[uint8][]string{}
		for _, member := range w.spec(w.poll(tickets[0]).Session).Roster {
			teams[member.Team] = append(teams[member.Team], member.Player)
			assert.Equal(t, w.seat(member.Player).Party, member.Party)
		}
		assert.ElementsMatch(t, []string{"c1", "c2", "c3"}, teams[1])
		assert.ElementsMatch(t, []string{"a", "b1", "b2"}, teams[2])
		assert.ErrorContains(t, w.refusal("d", with("e", "f", "g")), "at most 3")
	})
}

func TestTheSkillWindowWidens(t *testing.T) {
	simulate(t, duel, func(t *testing.T, w *world) {
		w.server("eu", 2)
		low, high := w.wait("low", skill(1000)), w.wait("high", skill(1310))
		x, y := w.wait("x", skill(5000)), w.wait("y", skill(5100))
		assert.Equal(t, []string{"x", "y"}, w.placed(1, low, high, x, y))
		assert.Empty(t, w.placed(9, low, high))
		assert.Len(t, w.placed(1, low, high), 2)
	})
}

func TestAQueueStartsShortHandedAfterItsDeadline(t *testing.T) {
	arena := control.Experience{Mode: control.Queue, MaxPlayers: 10, Teams: 2, MinPlayers: 2, StartAfter: control.Duration(5 * time.Second)}
	simulate(t, arena, func(t *testing.T, w *world) {
		w.server("eu", 2)
		a, b := w.wait("a"), w.wait("b")
		assert.Empty(t, w.placed(4, a, b))
		assert.Len(t, w.placed(2, a, b), 2)
		assert.Empty(t, w.placed(40, w.party("c", "d")...), "one party has nobody to play against")
	})
}

func TestAMatchGoesWhereItsP95IsLowest(t *testing.T) {
	simulate(t, control.Experience{Mode: control.Queue, MaxPlayers: 20}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		// By the mean, the median and the worst, eu would win.
		first := w.wait("worst", pings(100, 140))
		w.wait("second worst", pings(100, 50))
		for i := range 18 {
			w.wait(fmt.Sprint(i), pings(10, 50))
		}
		w.pass(time.Second)
		assert.Equal(t, "us", w.spec(w.poll(first).Session).Region)
	})
}

func TestAFullRegionHoldsUpOnlyItsOwnMatches(t *testing.T) {
	simulate(t, duel, func(t *testing.T, w *world) {
		w.server("us", 1)
		tickets := []*control.Ticket{w.wait("eu1", pings(10, 200)), w.wait("us1", pings(200, 10)), w.wait("eu2", pings(10, 200)), w.wait("us2", pings(200, 10))}
		assert.Equal(t, []string{"us1", "us2"}, w.placed(1, tickets...))
		w.server("eu", 1)
		assert.Len(t, w.placed(1, tickets...), 4)
	})
}

func TestThoseWhoHaveGoneLeaveTheQueue(t *testing.T) {
	simulate(t, duel, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.wait("gone")
		w.pass(31 * time.Second)
		assert.Empty(t, w.line(""))
		assert.Empty(t, w.placed(1, w.wait("a")))
	})
}
