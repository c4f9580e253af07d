package control_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/control"
)

func matchingBy(matcher func(waiting []*control.Party) []control.Match) func(*control.Config) {
	return func(c *control.Config) {
		c.Matchers = map[string]control.Matcher{"arena": func(_ time.Time, _ control.Experience, waiting []*control.Party) []control.Match {
			return matcher(waiting)
		}}
	}
}

func TestAGameCanMatchInItsOwnWay(t *testing.T) {
	lastAgainstFirst := matchingBy(func(waiting []*control.Party) []control.Match {
		if len(waiting) < 3 {
			return nil
		}
		slices.Reverse(waiting[0].Players)
		return []control.Match{{{waiting[2]}, {waiting[0]}}}
	})
	simulate(t, control.Experience{Mode: control.Queue, Teams: 2}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		tickets := append(w.party("a1", "a2"), w.wait("b"), w.wait("c", skill(9000)))
		require.Equal(t, []string{"a1", "a2", "c"}, w.placed(1, tickets...))
		assert.Equal(t, control.Member{Player: "c", Team: 1}, w.spec(w.seat("c").Session).Roster[0])
	}, lastAgainstFirst)
}

func TestABadMatcherSeatsNobodyAndIsReportedOnce(t *testing.T) {
	for cause, matcher := range map[string]func([]*control.Party) []control.Match{
		"panicked":        func([]*control.Party) []control.Match { panic("oops") },
		"a party twice":   func(p []*control.Party) []control.Match { return []control.Match{{{p[0], p[0]}}} },
		"was not given":   func([]*control.Party) []control.Match { return []control.Match{{{nil}}} },
		"0 players":       func([]*control.Party) []control.Match { return []control.Match{{}} },
		"3 players":       func(p []*control.Party) []control.Match { return []control.Match{{p}} },
		"in 2 teams":      func(p []*control.Party) []control.Match { return []control.Match{{p[:1], p[1:2]}} },
		"share no region": func(p []*control.Party) []control.Match { return []control.Match{{p[1:]}} },
	} {
		simulate(t, duel, func(t *testing.T, w *world) {
			w.server("eu", 3)
			assert.Empty(t, w.placed(2, w.wait("a"), w.wait("b", pings(10, 200)), w.wait("c", pings(200, 10))), cause)
			assert.Equal(t, 1, w.failures.count(cause), cause)
			w.seat("d", inLobby)
		}, matchingBy(matcher))
	}
}

func teamsOf(teams, size int) control.Experience {
	return control.Experience{MaxPlayers: teams * size, MinPlayers: teams * size, Teams: teams, SkillWindow: 100, Regions: []string{"eu"}}
}

func partiesOf(sizes ...int) (parties []*control.Party) {
	for _, size := range sizes {
		parties = append(parties, &control.Party{Players: make([]control.Player, size)})
	}
	return parties
}

func TestAwkwardPartiesStillMakeAMatch(t *testing.T) {
	assert.Len(t, control.MatchBySkill(time.Time{}, teamsOf(2, 6), partiesOf(3, 3, 2, 2, 2)), 1)
	assert.Len(t, control.MatchBySkill(time.Time{}, teamsOf(2, 5), partiesOf(2, 2, 2, 2, 3, 3)), 1)
	assert.Empty(t, control.MatchBySkill(time.Time{}, teamsOf(2, 5), partiesOf(4, 4, 2)))
}

func TestEveryMatchBySkillIsFullAndUsesAPartyOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		teams, size := rapid.IntRange(1, 4).Draw(t, "teams"), rapid.IntRange(1, 6).Draw(t, "size")
		parties := partiesOf(rapid.SliceOfN(rapid.IntRange(1, size), 0, 40).Draw(t, "parties")...)
		for _, party := range parties {
			party.Players[0].Skill = rapid.Float64Range(0, 500).Draw(t, "skill")
		}
		used := map[*control.Party]bool{}
		for _, match := range control.MatchBySkill(time.Time{}, teamsOf(teams, size), parties) {
			require.Len(t, match, teams)
			var skills []float64
			for _, team := range match {
				players := 0
				for _, party := range team {
					require.False(t, used[party])
					used[party], players, skills = true, players+len(party.Players), append(skills, party.Skill())
				}
				require.Equal(t, size, players)
			}
			require.LessOrEqual(t, slices.Max(skills)-slices.Min(skills), 200.001)
		}
	})
}

// BenchmarkMatchBySkill is a round of the longest queue: one that all matches, and one that cannot.
func BenchmarkMatchBySkill(b *testing.B) {
	for _, size := range []int{1, 3} {
		parties := partiesOf(slices.Repeat([]int{size}, 2000)...)
		b.Run(fmt.Sprint("parties of ", size), func(b *testing.B) {
			for b.Loop() {
				control.MatchBySkill(time.Time{}, teamsOf(2, 5), parties)
			}
		})
	}
}
