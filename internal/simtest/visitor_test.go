package simtest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/transport"
)

// cheaters is how many of the names, the last ones, belong to them.
const cheaters = 3

// person is what is known of one player, over all its visits.
type person struct {
	visits  int
	present int           // its clients that may still send
	goneAt  time.Duration // in uptime, when the last of them went
	heldAt  time.Duration // in uptime, since when its seat is held; or zero
	told    uint32        // the number of its newest note
	// rights holds, as boardNames does, the newest stamp while it was in the vault or on each team.
	rights [teams + 1]uint32
}

// visitor is an honest client, from its join until it goes.
type visitor struct {
	*sessiontest.Player
	who    uint8
	visit  uint32
	held   stick
	wakeAt time.Duration

	snapshots uint64
	heardAt   time.Duration // when the newest of them came

	resets   uint32
	said     uint32 // words since the last reset
	handled  word   // the last that the server took
	noted    uint32 // the number of the last note
	inStep   bool   // a note has come since the last reset
	receipts map[string]bool
}

func (v *visitor) String() string { return fmt.Sprintf("%s#%d", nameOf(v.who), v.visit) }

// join may choose a player who is here already, as from a second device.
func (s *sim) join() {
	v := &visitor{who: uint8(s.random.IntN(min(2*s.seats, names-cheaters))), visit: uint32(len(s.visits)), receipts: map[string]bool{}}
	v.Player = s.JoinAs(nameOf(v.who), s.World().Game(), client.BotOf(func(view *client.View) stick { return s.steer(v, view) }))
	v.OnReset = func() {
		s.happen("reset", v)
		v.resets, v.said, v.inStep = v.resets+1, 0, false
		clear(v.receipts)
	}
	client.On(v.Client, func(n note) { s.read(v, n) })
	client.On(v.Client, func(p systems.Purchased) {
		s.expect(!v.receipts[p.Receipt], "delivery: %v is told twice of purchase %q", v, p.Receipt)
		v.receipts[p.Receipt] = true
	})
	path := pick(s, links...)
	v.SetLink(path)
	s.happen("join", v, path)
	s.visitors, s.visits = append(s.visitors, v), append(s.visits, v)
	s.people[v.who].visits++
	s.people[v.who].present++
}

func (s *sim) steer(v *visitor, view *client.View) stick {
	if s.still {
		return stick{}
	}
	random := view.Rand()
	if random.IntN(30) == 0 {
		v.held = stick{X: int8(random.IntN(3) - 1), Y: int8(random.IntN(3) - 1)}
	}
	if random.IntN(15) == 0 {
		s.say(v)
	}
	v.held.Drop = random.IntN(300) == 0
	return v.held
}

// dismiss stops a client for good, without a word to the server.
func (s *sim) dismiss(v *visitor) {
	v.Paused = true
	v.Tap = func([]byte) bool { return false }
	s.visitors = slices.DeleteFunc(slices.Clone(s.visitors), func(other *visitor) bool { return other == v })
	s.depart(v.who)
}

func (s *sim) depart(who uint8) {
	s.people[who].present--
	s.people[who].goneAt = s.uptime
}

func (s *sim) tendVisitors() {
	for _, v := range s.visitors {
		v.Paused = s.Now() < v.wakeAt
		if stats := v.Stats(); stats.Snapshots != v.snapshots {
			if v.snapshots = stats.Snapshots; s.Now() > v.wakeAt+time.Second { // what waited through a stall is old
				v.heardAt = s.Now()
			}
			if stats.Desyncs > 0 {
				s.t.Fatalf("convergence: %v has failed a checksum", v)
			}
			s.checkSecrets(v)
		}
		if err := v.Err(); err != nil {
			s.happen("closed", v, err)
			s.expect(s.excuses(v, err), "seats: %v lost its seat %v after its last snapshot: %v", v, s.Now()-v.heardAt, err)
			s.dismiss(v)
		}
	}
}

// excuses reports whether an honest client may end in this way.
func (s *sim) excuses(v *visitor, err error) bool {
	why, _ := errors.AsType[transport.Reason](err)
	shared := s.people[v.who].visits > 1 // another of its clients may have taken the seat, and left it
	switch why {
	case transport.Replaced, transport.TokenExpired:
		return shared
	case transport.SessionFull: // a checkpoint may be full without a player who joined after it
		return !v.Joined() || s.justRestored()
	case transport.TimedOut, transport.SeatLost:
		return !v.Joined() || shared && why == transport.SeatLost || s.Now()-v.heardAt > session.HoldTime-slack
	default:
		return false
	}
}
