package ecs

// OnDisconnect declares a function that runs when a player's connection is lost,
// also by a restore. The seat is held for a minute; then [OnResume] or [OnLeave] has run.
func OnDisconnect(hook func(*World, *Seat)) Option {
	return func(g *Game) error {
		g.onDisconnect = append(g.onDisconnect, hook)
		return needHook("OnDisconnect", hook != nil)
	}
}

// OnResume declares a function that runs when a disconnected player is back in its seat.
func OnResume(hook func(*World, *Seat)) Option {
	return func(g *Game) error {
		g.onResume = append(g.onResume, hook)
		return needHook("OnResume", hook != nil)
	}
}

// Connected reports whether the seat's player is there, and not being waited for.
func (s *Seat) Connected() bool { return !s.away }

// SetConnected runs the [OnDisconnect] or the [OnResume] hooks, if that is a
// change. A session calls it, between ticks.
func (w *World) SetConnected(s *Seat, connected bool) {
	if s.away != connected {
		return
	}
	if s.away = !connected; connected {
		w.note(EntryResume, s.id)
		w.runHooks(w.game.onResume, s)
	} else {
		w.note(EntryDisconnect, s.id)
		w.runHooks(w.game.onDisconnect, s)
	}
}
