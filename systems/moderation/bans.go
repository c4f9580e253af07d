package moderation

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
)

// Sanctioned is the kind of the outbox's entries that are bans and mutes, and the message by which a server adds one.
const Sanctioned = "moderation.sanction"

type banRules struct{ declared bool }

// Bans declares that a game bans players, so that its saves hold each ban until the database does. [Chat] includes it.
func Bans() ecs.Option {
	return func(g *ecs.Game) error {
		if rules := ecs.Extension[banRules](g); served && !rules.declared {
			rules.declared = true
			g.Finally(func(g *ecs.Game) error { return progress.Declare(g, func(*progress.Rules) error { return nil }) })
			return ecs.Outside(Sanctioned, func(w *ecs.World, e progress.Entry) {
				_ = progress.Of(w).Add(Sanctioned, e.Key, e.Value) // if the outbox is full, the server still has it
			})(g)
		}
		return nil
	}
}

// Ban kicks a player, and keeps it out of every session for a time, or [Forever]. The player is shown the reason.
// It panics unless the time is above zero, and the game declares [Bans] or [Chat].
func Ban(w *ecs.World, seat *ecs.Seat, length time.Duration, reason string) {
	switch {
	case length <= 0:
		panic("moderation: Ban needs a length above zero, or moderation.Forever")
	case served && !ecs.Extension[banRules](w.Game()).declared:
		panic("moderation: the game cannot ban; declare it with moderation.Bans()")
	}
	seat.Kick()
	report(w, Record{Kind: KindBan, Player: seat.Player(), Text: reason, For: length})
}
