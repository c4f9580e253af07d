package sessiontest

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/rewind"
)

const (
	byClient = iota
	byServer
)

// shots holds both sides' verdicts on the shots that a game notes.
type shots map[shot][2]verdict

type shot struct {
	tick    uint64
	shooter ecs.Entity
}

type verdict struct {
	victim ecs.Entity
	// ended says, of a client's verdict, that the server no longer had the victim when it judged.
	ended bool
}

func (s *shots) note(noted rewind.Shot, side int) {
	if *s == nil {
		*s = shots{}
	}
	key := shot{noted.Tick, noted.Shooter}
	verdicts := (*s)[key]
	verdicts[side] = verdict{victim: noted.Victim}
	(*s)[key] = verdicts
}

// Shots compares the two sides' verdicts on the shots that a game has noted with systems.NoteShot.
type Shots struct {
	// Scored counts the shots that either side scored as a hit, and Agreed those in which both hit the same entity.
	Scored, Agreed int
	// Moot counts, apart from those, the shots that the server could not have agreed with: their
	// shooter, or the victim on its screen, had died before the shot's tick.
	Moot int
}

// Agreement returns the share of the scored shots that both sides agreed on, or 1 if there were none.
func (s Shots) Agreement() float64 {
	if s.Scored == 0 {
		return 1
	}
	return float64(s.Agreed) / float64(s.Scored)
}

// Shots tallies the shots whose ticks have run since the last call.
func (m *Match) Shots() (tally Shots) {
	for key, verdicts := range m.shots {
		if key.tick > m.World().Tick() {
			continue
		}
		delete(m.shots, key)
		switch client, server := verdicts[byClient], verdicts[byServer]; {
		case client.victim == 0 && server.victim == 0:
		case client.ended:
			tally.Moot++
		case client.victim == server.victim:
			tally.Scored++
			tally.Agreed++
		default:
			tally.Scored++
		}
	}
	return tally
}

// mourn notes, before a tick, which of its shots are by or at the dead.
func (m *Match) mourn() {
	w := m.World()
	for _, p := range m.players {
		for len(p.shots) > 0 && p.shots[0].tick <= w.Tick()+1 {
			key := p.shots[0]
			if verdicts, pending := m.shots[key]; pending {
				victim := verdicts[byClient].victim
				verdicts[byClient].ended = !w.Alive(key.shooter) || victim != 0 && !w.Alive(victim)
				m.shots[key] = verdicts
			}
			p.shots = p.shots[1:]
		}
	}
}
