package control

import (
	"context"
	"maps"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// departedTime outlasts the time for which a resume token can vouch for a seat that a checkpoint lacks.
const departedTime = 2 * (ReservationTime + 2*ResumeTime)

// departedKey holds when a player last gave up or lost a seat in a session.
func departedKey(session, player string) string { return "departed:{" + session + "}:" + player }

// Roll tells the registry who has gone from one session, so that a restore
// brings nobody back who left, was kicked or lapsed. The zero value is ready.
type Roll struct {
	seated map[string]bool // nil before the first call; false for a player whose departure is recorded
	spent  map[string]time.Duration
}

// Call takes a census: who is seated, and who has lately used a token. The first
// call returns those of the seated who have departed, or sat down elsewhere, since
// the session's checkpoint. The caller is to evict them.
func (l *Roll) Call(ctx context.Context, r registry.Registry, now time.Time, session string, seated []string, spent map[string]time.Duration) (gone []string, _ error) {
	present, news := make(map[string]bool, len(seated)), map[string]string{}
	for _, player := range seated {
		if present[player] = true; l.seated == nil {
			if left, err := hasLeft(ctx, r, session, player); err != nil {
				return nil, err
			} else if left {
				gone = append(gone, player)
			}
		} else if !l.seated[player] || spent[player] > l.spent[player] { // some leave and return between two calls
			news[departedKey(session, player)] = ""
		}
	}
	for player, was := range l.seated {
		if was && !present[player] {
			news[departedKey(session, player)] = Encode(now)
		}
	}
	for player := range spent { // some come and go between two calls
		if !present[player] {
			// Whoever had gone before a checkpoint may have come back since.
			if _, known := l.seated[player]; !known && l.seated != nil {
				news[departedKey(session, player)] = Encode(now)
			}
			present[player] = false
		}
	}
	if len(news) > 0 {
		if err := r.Renew(ctx, news, departedTime); err != nil {
			return nil, err
		}
	}
	l.seated, l.spent = present, maps.Clone(spent)
	return gone, nil
}

func hasLeft(ctx context.Context, r registry.Registry, session, player string) (bool, error) {
	var c claim
	text, err := r.Get(ctx, ClaimKey(player))
	if Decode(text, &c); err != nil || c.elsewhere(session) || c.arriving(session) {
		return c.elsewhere(session), err
	}
	departed, err := r.Get(ctx, departedKey(session, player))
	return departed != "", err
}
