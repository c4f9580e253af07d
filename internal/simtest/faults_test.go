package simtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/systems"
)

var links = []string{
	"", "rtt=30ms", "rtt=80ms,jitter=10ms,loss=2%", "rtt=150ms,jitter=40ms,loss=10%,dup=5%,reorder=10%",
	"rtt=60ms,dup=30%,reorder=40%", "rtt=400ms,jitter=100ms,loss=30%", "rtt=1200ms", "rtt=50ms,rate=3KB/s",
}

// storm is a spell of faults. Some have no crash, which would give every held seat more time.
func (s *sim) storm() {
	crashes, pace := s.random.IntN(3) > 0, pick(s, 400*time.Millisecond, 2*time.Second, 2*time.Second)
	s.happen("storm")
	for end := s.Now() + 10*time.Second + s.upTo(100*time.Second); s.Now() < end || s.backAt != 0; s.run(s.upTo(pace)) {
		switch roll := s.random.IntN(100); {
		case roll < 18:
			s.join()
		case roll < 22:
			s.cheat()
		case roll < 68:
			if len(s.visitors) > 0 {
				s.trouble(pick(s, s.visitors...))
			}
		case s.backAt != 0:
		case roll < 86:
			s.happen("checkpoint")
			s.checkpoints = [2][]byte{s.Checkpoint(), s.checkpoints[0]}
		case roll < 93:
			s.migrate(s.upTo(pick(s, 250*time.Millisecond, 250*time.Millisecond, 2*time.Second)))
		case roll < 96:
			s.Period = s.World().Game().Rates().Tick() * pick[time.Duration](s, 2, 2, 3, 5) / 2
			s.happen("tick period", s.Period)
		case crashes:
			s.Crash()
			s.backAt = s.Now() + s.upTo(pick(s, time.Second, 15*time.Second))
			s.happen("crash")
		}
	}
}

func (s *sim) trouble(v *visitor) {
	switch roll := s.random.IntN(100); {
	case roll < 35:
		path := pick(s, links...)
		s.happen("link", v, path)
		v.SetLink(path)
	case roll < 50:
		d := s.upTo(pick(s, time.Second, 15*time.Second, 80*time.Second))
		s.happen("outage", v, d)
		v.Outage(d)
	case roll < 58:
		d := s.upTo(pick(s, time.Second, 15*time.Second))
		s.happen("stall", v, d)
		v.Paused, v.wakeAt = true, s.Now()+d
	case roll < 66:
		s.happen("roam", v)
		v.Roam()
	case roll < 76:
		s.happen("leave", v)
		v.Leave()
		s.dismiss(v)
	case roll < 80:
		s.happen("vanish", v)
		s.dismiss(v)
	default:
		s.buy(v)
	}
}

// buy returns the receipt, or "" if the player is not there to be granted anything.
func (s *sim) buy(v *visitor) string {
	if seat := v.Seat(); s.backAt != 0 || seat == nil || !seat.Connected() {
		return ""
	}
	receipt := fmt.Sprint(s.stamp())
	s.happen("purchase", v, receipt)
	err := s.Purchase(nameOf(v.who), systems.Purchase{Receipt: receipt, Item: "gems", Quantity: 1 + s.random.IntN(9)})
	s.expect(err == nil, "progress: %v's purchase fails: %v", v, err)
	return receipt
}

func (s *sim) migrate(pause time.Duration) {
	s.happen("migration", pause)
	s.Migrate(pause)
}

// restore now and then finds the newest checkpoint torn.
func (s *sim) restore() {
	age := pick(s, 0, 0, 0, 1)
	s.happen("restore", age)
	s.checkpoints[0] = s.checkpoints[age]
	s.Restore(s.checkpoints[0])
	s.backAt, s.restoredAt = 0, s.uptime
}

// calm mends every fault but the cheaters. All must then converge, and a migration must disturb nobody.
func (s *sim) calm() {
	s.happen("calm")
	s.Period = s.World().Game().Rates().Tick()
	for _, v := range s.visitors {
		v.SetLink("rtt=40ms")
		v.Outage(0)
		v.wakeAt = min(v.wakeAt, s.Now())
	}
	s.converge()

	before := slices.Clone(s.visitors)
	var resets []uint32
	var receipts []string
	s.run(time.Second)
	for _, v := range before {
		resets, receipts = append(resets, v.resets), append(receipts, s.buy(v))
	}
	s.migrate(s.upTo(250 * time.Millisecond))
	s.run(time.Second)
	s.converge()
	for i, v := range before {
		s.expect(v.Err() == nil && v.resets == resets[i], "delivery: %v lost its connection in a migration: %v", v, v.Err())
		s.expect(v.receipts[receipts[i]], "delivery: %v was not told of purchase %q", v, receipts[i])
	}
}
