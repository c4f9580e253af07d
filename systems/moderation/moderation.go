// Package moderation lets a game filter and log what players say and do, and
// mute, kick and ban them. It holds no word list and no policy.
//
// A world only reports what happened, as a [Record]. The server writes those to
// its audit log, and keeps mutes and bans in its database. docs/moderation.md is the guide.
package moderation

import (
	"errors"
	"math"
	"runtime"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// served is false in a browser, whose build leaves out all that it guards.
const served = runtime.GOOS != "js"

// Forever is the length of a mute or a ban that has no end.
const Forever time.Duration = math.MaxInt64

// The kinds of [Record] that a world makes.
const (
	KindChat   = "chat"
	KindAction = "action"
	KindMute   = "mute"
	KindUnmute = "unmute"
	KindKick   = "kick"
	KindBan    = "ban"
)

// Record is one thing that a player said or did, or that was done to it.
type Record struct {
	Kind, Player string
	// Name is a line's channel, or an action's type.
	Name string
	// Text is a line as the player wrote it, an action as JSON, or a sanction's reason.
	Text string
	// Outcome is what became of a line or an action: "passed", "changed", "blocked" or "muted".
	Outcome string
	// For is the length of a mute or a ban.
	For time.Duration
}

type watcher struct{ tell func(Record) }

func watcherOf(w *ecs.World) *watcher {
	return ecs.StateOf(w, func(*ecs.World) *watcher { return new(watcher) })
}

// Watch sets the function that is told of a world's records, on the tick. A server sets it, and so may a test.
func Watch(w *ecs.World, tell func(Record)) { watcherOf(w).tell = tell }

func report(w *ecs.World, r Record) {
	if tell := watcherOf(w).tell; tell != nil {
		tell(r)
	}
}

// Kick is [ecs.Seat.Kick] with a reason for the audit log. The player may join again.
func Kick(w *ecs.World, seat *ecs.Seat, reason string) {
	if !seat.Kicked() {
		seat.Kick()
		report(w, Record{Kind: KindKick, Player: seat.Player(), Text: reason})
	}
}

// Limits is the most that an honest player keeps up. The consumer of telemetry flags those who pass it.
type Limits struct {
	// Speed is in the position's units a second, for most of five seconds. Zero leaves speed unchecked.
	Speed float32 `json:"speed,omitempty"`
	// Accuracy is the share of 60 noted shots in a row that hit; 0.95 by default. 1 leaves it unchecked.
	Accuracy float32 `json:"accuracy,omitempty"`
}

// Check reports limits that mean nothing.
func (l Limits) Check() error {
	if l.Speed >= 0 && l.Speed <= math.MaxFloat32 && l.Accuracy >= 0 && l.Accuracy <= 1 {
		return nil
	}
	return errors.New("a plausible speed is zero or more, and a plausible accuracy is a share from 0 to 1")
}

// Plausible declares a game's [Limits].
func Plausible(limits Limits) ecs.Option {
	return func(g *ecs.Game) error {
		if !served {
			return nil
		}
		*ecs.Extension[Limits](g) = limits
		return limits.Check()
	}
}
