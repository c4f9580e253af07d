package moderation

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

const (
	muteMessage = "moderation mute"
	// maxMutes is how many a world holds before it forgets those of players who have left.
	maxMutes = 1024
	// drift is how far a mute's end may be from the server's word, since ticks and the wall clock differ.
	drift  = 2 * time.Second
	noTick = math.MaxUint64
)

// mutes is saved with the world. It goes by player, so leaving and joining again does not end one.
type mutes struct{ All []mute }

type mute struct {
	Player string
	Until  uint64 // a tick
}

type muteOrder struct {
	Player string
	For    time.Duration
}

// Mute has [Screen] drop a player's lines, in every session, for a time or [Forever].
// It never shortens a mute. It panics unless the game declares [Chat].
func Mute(w *ecs.World, seat *ecs.Seat, length time.Duration, reason string) {
	if served && length > MutedFor(w, seat) {
		setMute(w, muteOrder{seat.Player(), length})
		report(w, Record{Kind: KindMute, Player: seat.Player(), Text: reason, For: length})
	}
}

// Unmute lifts a player's mute, whoever set it.
func Unmute(w *ecs.World, seat *ecs.Seat) {
	if MutedFor(w, seat) > 0 {
		setMute(w, muteOrder{Player: seat.Player()})
		report(w, Record{Kind: KindUnmute, Player: seat.Player()})
	}
}

// MutedFor returns what is left of a player's mute: zero if it has none, and [Forever] if that has no end.
func MutedFor(w *ecs.World, seat *ecs.Seat) time.Duration {
	if !served {
		return 0
	}
	chatOf(w)
	for _, m := range ecs.DataOf[mutes](w).All {
		switch {
		case m.Player != seat.Player() || m.Until <= w.Tick():
		case m.Until == noTick:
			return Forever
		default:
			return time.Duration(m.Until-w.Tick()) * w.Game().Rates().Tick()
		}
	}
	return 0
}

func setMute(w *ecs.World, order muteOrder) {
	list := ecs.DataOf[mutes](w)
	crowded := len(list.All) >= maxMutes
	list.All = slices.DeleteFunc(list.All, func(m mute) bool {
		return m.Player == order.Player || m.Until <= w.Tick() || crowded && SeatOf(w, m.Player) == nil
	})
	switch {
	case order.For == Forever:
		list.All = append(list.All, mute{order.Player, noTick})
	case order.For > 0:
		list.All = append(list.All, mute{order.Player, w.Tick() + uint64(max(order.For/w.Game().Rates().Tick(), 1))})
	}
}

// SeatOf returns the seat of the player who has an id, or nil.
func SeatOf(w *ecs.World, player string) *ecs.Seat {
	for seat := range w.Seats() {
		if seat.Player() == player {
			return seat
		}
	}
	return nil
}

// SyncMute makes a seat's mute agree with what is left of it in the database. A server calls it, between ticks.
func SyncMute(w *ecs.World, seat *ecs.Seat, left time.Duration) {
	if !ecs.Extension[chatRules](w.Game()).declared {
		return
	}
	if known := MutedFor(w, seat); (known > 0) != (left > 0) || (known-left).Abs() > drift {
		text, _ := json.Marshal(muteOrder{seat.Player(), left}) // always encodes
		_ = w.Deliver(muteMessage, text)                        // Chat has declared it
	}
}
