package replay

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/replica"
)

// redo does what an entry noted, and reports whether it is well formed.
func (p *Player) redo(e Entry) bool {
	w := p.world
	switch e.Kind {
	case ecs.EntryStep:
		w.Step()
		if ticks := uint64(p.game.Rates().TicksPerFrame()); w.Tick()%ticks == 0 {
			replica.Of(w).Prepare(w.Tick() / ticks) // with no viewers, it only empties the service's lists
		}
	case ecs.EntryAdmit:
		return w.Raw().RedoAdmit(e.Data)
	case ecs.EntryDeliver:
		return w.Raw().RedoDeliver(e.Data)
	case ecs.EntrySeen, ecs.EntryShot: // answers that nothing asked for, and outcomes
	default:
		// A run that has gone another way may lack the seat, and its hashes will say so.
		seat := w.Seat(e.Seat)
		return seat == nil || p.redoFor(seat, e)
	}
	return true
}

func (p *Player) redoFor(seat *ecs.Seat, e Entry) bool {
	switch w := p.world; e.Kind {
	case ecs.EntryLeave:
		w.Leave(seat)
	case ecs.EntryDisconnect, ecs.EntryResume:
		w.SetConnected(seat, e.Kind == ecs.EntryResume)
	case ecs.EntryKick:
		seat.Kick()
	case ecs.EntryEvent:
		return events.Redo(w, seat, e.Data)
	case ecs.EntryLink, ecs.EntryTier:
		return governor.Of(w).Redo(seat, e.Kind, e.Data)
	default:
		return p.inputs.Redo(w, seat, e.Kind, e.Lanes)
	}
	return true
}

// recall answers a rewind query from the recording. It never reads past what the running code noted.
func (p *Player) recall() []byte {
	for p.reader.peek() == ecs.EntryShot {
		p.reader.Next()
	}
	if p.reader.peek() != ecs.EntrySeen {
		return nil
	}
	entry, _ := p.reader.Next()
	return entry.Data
}
