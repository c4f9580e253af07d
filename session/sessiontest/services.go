package sessiontest

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/tickwire/tickwire/systems/leaderboard"
	"github.com/tickwire/tickwire/systems/teleport"
)

// standings ranks the scores that this match has submitted.
func (m *Match) standings(_ context.Context, _ string, query leaderboard.StandingsQuery) (s leaderboard.Standings, _ error) {
	m.commit()
	points, counted := map[string]int64{}, map[string]bool{}
	for _, e := range m.posted {
		if e.Kind != leaderboard.Kind || counted[e.Key] {
			continue
		}
		score := decode[leaderboard.Score](m, e.Value)
		switch old, known := points[score.Player]; {
		case score.Board != query.Board:
		case !known, query.Keep == leaderboard.Sum:
			points[score.Player] += score.Points
		case (score.Points > old) == (query.Keep == leaderboard.Highest):
			points[score.Player] = score.Points
		}
		counted[e.Key] = true
	}
	for player, total := range points {
		s.Top = append(s.Top, leaderboard.Standing{Player: player, Points: total})
	}
	slices.SortFunc(s.Top, func(a, b leaderboard.Standing) int {
		order := cmp.Compare(b.Points, a.Points)
		if query.Keep == leaderboard.Lowest {
			order = -order
		}
		return cmp.Or(order, cmp.Compare(a.Player, b.Player))
	})
	s.Rank()
	if at := slices.IndexFunc(s.Top, func(place leaderboard.Standing) bool { return place.Player == query.Player }); at >= 0 {
		s.Own = s.Top[at]
	}
	s.Top = s.Top[:min(query.Top, len(s.Top))]
	return s, nil
}

// teleport always finds room. There is nowhere to follow to, so the players' clients end as if they had left.
func (m *Match) teleport(_ context.Context, _ string, trip teleport.Trip) (teleport.Destination, error) {
	for _, player := range trip.Players {
		m.session.Evict(m.now, player, m.now+tokenLife)
	}
	return teleport.Destination{Experience: cmp.Or(trip.To.Experience, m.game.Name()), Session: cmp.Or(trip.To.Session, "elsewhere")}, nil
}

func decode[T any](m *Match, text []byte) (value T) {
	m.t.Helper()
	m.check(json.Unmarshal(text, &value))
	return value
}
