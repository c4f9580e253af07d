package session

import (
	"iter"
	"math/bits"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/wire"
)

// An inspection lists at most so many entities of the picked player's view, so
// many of the rest of the world, and the values of so many.
const (
	maxInView  = 1024
	maxInWorld = 1024
	maxValued  = 128
)

// Focus is what an inspection looks at closely. The zero Focus picks nothing.
type Focus struct {
	Player string
	// Entity is an index, which is unique among living entities.
	Entity uint32
}

// Inspection is a copy of part of a session, which any goroutine may read.
type Inspection struct {
	Tick    uint64
	Players []PlayerStats
	Timings []Timing
	// Traffic is nil until the session has been watched for a second.
	Traffic *Traffic
	// Entities is a sample of a world that holds Population, or all of a small one.
	Entities   []Specimen
	Population int
	// View is nil unless the focus names a seated player.
	View *View
}

// View is the picked player's part of an inspection.
type View struct {
	Eye    ecs.Vec3
	HasEye bool
	// Visible counts the entities that the player may know of.
	Visible  int
	Replicas []replica.Subscribed
}

// Specimen is one entity of an inspection.
type Specimen struct {
	Entity ecs.Entity
	// Components is shared, and must not be changed.
	Components []ecs.ComponentID
	Position   ecs.Vec3
	Placed     bool
	// Standing and Values are for the picked player.
	Standing replication.Standing
	Values   []replication.Value
}

// PlayerStats describes one player's connection.
type PlayerStats struct {
	Player   string
	Seat     ecs.SeatID
	Team     ecs.Team
	Controls ecs.Entity
	// RTT is the smoothed round trip, and Link what the governor last gave Tier for.
	RTT  time.Duration
	Tier governor.Tier
	Link governor.Link
	// Throughput is the bytes sent in the last second, and Budget the most that may be.
	Throughput, Budget int
	Inputs             input.Stats
}

// Players yields each seated player's figures. It allocates nothing.
func (s *Session) Players() iter.Seq[PlayerStats] {
	return func(yield func(PlayerStats) bool) {
		for _, p := range s.players {
			if !yield(p.stats()) {
				return
			}
		}
	}
}

func (p *player) stats() PlayerStats {
	tier, link := p.session.governor.Link(p.seat)
	return PlayerStats{
		Player: p.seat.Player(), Seat: p.seat.ID(), Team: p.seat.Team, Controls: p.seat.Controls(),
		RTT: p.peer.Conn.RTT(), Tier: tier, Link: link, Throughput: p.peer.Throughput(), Budget: p.peer.Rate(), Inputs: p.inputStats,
	}
}

// Inspect copies what is going on in the session, between ticks. It changes
// nothing that players or the game can see, and the copy has a bounded size.
// The session measures its times and bytes only for three seconds after a call.
func (s *Session) Inspect(now time.Duration, focus Focus) *Inspection {
	s.watch(now)
	in := &Inspection{Tick: s.world.Tick(), Timings: s.probe.timings(), Traffic: s.probe.last, Players: make([]PlayerStats, 0, len(s.players))}
	pages := s.frames.Newest().Pages
	c := census{Inspection: in, session: s, picked: s.byID[focus.Player], listed: make([]uint64, len(pages)+1)}
	for _, page := range pages {
		if page != nil {
			in.Population += bits.OnesCount64(page.Alive)
		}
	}
	in.Entities = make([]Specimen, 0, 1+min(in.Population, len(s.players)+maxInView+maxInWorld))

	if focus.Entity < wire.MaxEntities {
		c.list(s.world.Raw().At(int(focus.Entity)))
	}
	if c.picked != nil {
		c.list(c.picked.seat.Controls())
		c.listView()
	}
	for player := range s.Players() {
		in.Players = append(in.Players, player)
		c.list(player.Controls)
	}
	c.sample(in.Population, maxInWorld, func(number int) uint64 {
		if pages[number] == nil {
			return 0
		}
		return pages[number].Alive
	})
	return in
}

// census lists the entities of an inspection, each once.
type census struct {
	*Inspection
	session *Session
	picked  *player
	listed  []uint64 // by page
	valued  int
}

func (c *census) listView() {
	s, viewer := c.session, c.picked.viewer
	c.View = &View{Replicas: s.replicas.Subscriptions(c.picked.replicas)}
	c.View.Eye, c.View.HasEye = viewer.Eye()
	for number := range viewer.Pages().EachSet() {
		c.View.Visible += bits.OnesCount64(viewer.Visible(int(number)))
	}
	c.sample(c.View.Visible, maxInView, viewer.Visible)
}

// sample lists at most so many of a total, evenly spaced.
func (c *census) sample(total, most int, slotsOf func(page int) uint64) {
	stride, skip := (total+most-1)/most, 0
	for number := range c.session.frames.Newest().Pages {
		for slots := slotsOf(number); slots != 0; slots &= slots - 1 {
			if left := bits.OnesCount64(slots); left <= skip {
				skip -= left
				break
			}
			for ; skip > 0; skip-- {
				slots &= slots - 1
			}
			c.list(c.session.world.Raw().At(number*wire.PageSize + bits.TrailingZeros64(slots)))
			skip = stride - 1
		}
	}
}

func (c *census) list(e ecs.Entity) {
	number, slot := e.Page()
	c.listed = append(c.listed, make([]uint64, max(number+1-len(c.listed), 0))...)
	if e == 0 || c.listed[number]>>slot&1 != 0 {
		return
	}
	c.listed[number] |= 1 << slot
	s := c.session
	specimen := Specimen{Entity: e, Components: s.world.Raw().Components(e)}
	specimen.Position, specimen.Placed = s.motion.Of(s.world, e)
	if c.picked != nil {
		if specimen.Standing = s.sender.Explain(c.picked.viewer, e); specimen.Standing.Held && c.valued < maxValued {
			specimen.Values, c.valued = s.sender.Values(e, specimen.Standing), c.valued+1
		}
	}
	c.Entities = append(c.Entities, specimen)
}
