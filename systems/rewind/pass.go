// Package rewind shows the server the world as a shooter saw it: the very
// samples that the shooter's client held, blended by the same function.
package rewind

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/wire"
)

// Pass keeps a session's rewind buffers.
type Pass struct {
	world    *ecs.World
	frames   *ecs.Frames
	motion   *motion.Rules
	settings *Settings
	rider    *ecs.ComponentInfo
	// layers holds, by component, the layer that a shooter sees.
	layers   map[ecs.ComponentID]int
	buffers  []*buffer // by page
	shooters []*Shooter

	lanes []int32
	other []byte
}

// Declared reports whether a game has any Rewound component.
func Declared(game *ecs.Game) bool {
	return slices.ContainsFunc(game.Components(), func(c ecs.ComponentInfo) bool { return c.Policy&ecs.Rewound != 0 })
}

// NewPass returns the rewind pass for a world's frames.
func NewPass(frames *ecs.Frames, rules *motion.Rules) *Pass {
	game := frames.World().Game()
	p := &Pass{
		world: frames.World(), frames: frames, motion: rules, settings: ecs.Extension[Settings](game),
		rider: motion.RiderOf(game), layers: map[ecs.ComponentID]int{},
	}
	for i, layer := range game.Layers() {
		if layer.For[ecs.ToTeam] {
			p.layers[layer.Component] = i
			p.lanes, p.other = slices.Grow(p.lanes, len(layer.Plan.Lanes)), slices.Grow(p.other, layer.Plan.Size)
		}
	}
	return p
}

// Seat says whose view a seat has, or that it has none.
func (p *Pass) Seat(id ecs.SeatID, s *Shooter) {
	p.shooters = append(p.shooters, make([]*Shooter, max(int(id)+1-len(p.shooters), 0))...)
	p.shooters[id] = s
}

// Prepare takes in the newest frame. It must be called once for each.
func (p *Pass) Prepare() {
	for _, s := range p.shooters {
		if s != nil {
			s.leeway.Follow(p.motion, s.Viewer.Divisor)
		}
	}
	position, frame := p.motion.Position, p.frames.Newest()
	// Positions are kept even if not Rewound, since they decide how far behind an entity is drawn.
	if position == nil || position.Policy&ecs.OwnerOnly != 0 {
		return
	}
	p.buffers = append(p.buffers, make([]*buffer, len(frame.Pages)-len(p.buffers))...)
	layer := p.layers[position.ID]
	for number := range p.frames.Changed.EachSet() {
		page := frame.Pages[number]
		present, fresh := page.Has[position.ID], page.Changes.Replaced
		if p.buffers[number] == nil {
			if present == 0 {
				continue
			}
			p.buffers[number], fresh = new(buffer), present
		}
		rows := page.Layers[layer]
		p.buffers[number].record(frame.Number, present, fresh, func(slot int) ecs.Vec3 {
			return p.motion.Decode(position.Plan, func(lane int) int32 { return rows[lane][slot] })
		})
	}
}

// gaze is one shooter's view at one time.
type gaze struct {
	*Pass
	shooter *Shooter
	from    motion.Vantage
	at      float64
	newest  uint64 // frame that the shooter had
}

// search appends the entities in a shape that a shooter saw, and that still live.
func (p *Pass) search(found []Sighting, shooter *Shooter, q *Query) []Sighting {
	g := gaze{Pass: p, shooter: shooter, from: shooter.vantage()}
	g.at, g.newest = p.viewTime(shooter)
	shooter.Viewer.Recall()
	for i, word := range shooter.Viewer.Pages().Words() {
		for ; word != 0; word &= word - 1 {
			number := 64*i + bits.TrailingZeros64(word)
			page := p.frames.Newest().Pages[number]
			slots := page.Has[q.Component.ID] & p.world.Raw().Passing(page, q.Filters)
			if own, slot := q.Shooter.Page(); own == number {
				slots &^= 1 << slot
			}
			if slots != 0 && q.Ray != nil {
				slots = g.candidates(number, slots, q.Ray)
			}
			for ; slots != 0; slots &= slots - 1 {
				if s, ok := g.sight(number, bits.TrailingZeros64(slots), motion.MaxRide); ok && q.admits(s) && !g.teleportedSince(s) {
					found = append(found, s)
				}
			}
		}
	}
	return found
}

// candidates tests a page at once, at one time for all, against a ray thickened
// by how far from there its entities can have been drawn.
func (g *gaze) candidates(number int, slots uint64, ray *ecs.Ray) uint64 {
	b, latest := g.buffers[number], g.frames.Newest().Number
	oldest := latest - min(latest, ecs.FrameRing-1)
	maxLag := g.motion.MaxLag(g.shooter.leeway.Most) // the gaps between samples follow the divisor at once
	middle := min(max(uint64(max(math.Round(g.at-maxLag/2), 0)), oldest), latest)
	// Half the spread of delays, and then to the further of the two samples.
	reach := uint64(1.5*maxLag) + 2
	back := func(frames uint64) uint64 { return max(middle-min(middle, frames), oldest) }
	first, last := back(reach+motion.MaxExtrapolation), min(middle+reach, latest)
	near := b.near(slots, ray, middle, first, last, 0)
	// The bound holds neither for what the shooter predicts, nor after a run of lost samples.
	_, unbounded := g.shooter.Viewer.Holds(number)
	if b.past == nil {
		return near | slots&unbounded
	}
	lapsed := slots & g.shooter.Viewer.Unsampled(number, back(reach), min(uint64(max(g.at-g.motion.MaxLag(g.from.Stretch), 0)), g.newest))
	if g.rider != nil {
		unbounded |= lapsed & g.frames.Newest().Pages[number].Has[g.rider.ID]
	}
	// Those are still drawn from samples that the ring holds.
	if lapsed &^= near; lapsed != 0 {
		near |= b.near(lapsed, ray, middle, oldest, latest, motion.MaxExtrapolation)
	}
	return near | slots&unbounded
}

// sight works out how the shooter drew one entity, following at most so many carriers.
func (g *gaze) sight(number, slot, carriers int) (s Sighting, ok bool) {
	page, latest := g.frames.Newest().Pages[number], g.frames.Newest().Number
	s.Entity = wire.NewEntity(uint32(number*wire.PageSize+slot), uint32(page.Generations[slot]))
	known, owned := g.shooter.Viewer.Holds(number)
	if known>>slot&1 == 0 || !g.world.Alive(s.Entity) {
		return s, false
	}
	if (owned&page.Ahead)>>slot&1 != 0 {
		s.Position, _ = g.motion.Of(g.world, s.Entity) // a client draws what it predicts at the present
		ok = true
	} else {
		has := func(id ecs.ComponentID) bool { return page.Has[id]>>slot&1 != 0 }
		var lag *motion.Lag
		if owned>>slot&1 == 0 {
			lag = g.motion.LagOf(has)
		}
		trail := motion.Trail{Newest: latest, Ages: g.shooter.Viewer.Trail(number, slot, latest) >> (latest - g.newest) << (latest - g.newest)}
		s.past, ok = true, g.locate(&s, trail, lag, g.buffers != nil && has(g.motion.Position.ID))
	}
	ok = ok && (!s.past || g.lived(s.Entity, s.span.Base))
	if ok && g.rider != nil && page.Has[g.rider.ID]>>slot&1 != 0 && carriers > 0 {
		g.carry(&s, carriers)
	}
	return s, ok
}

// lived reports whether an entity was in the frame of an age. A trail that was filled in may reach further back.
func (g *gaze) lived(e ecs.Entity, age int) bool {
	number, slot := e.Page()
	page := g.frames.At(g.frames.Newest().Number - uint64(age)).Page(number)
	return page != nil && page.Alive>>slot&1 != 0 && uint32(page.Generations[slot]) == e.Generation()
}

func (g *gaze) locate(s *Sighting, trail motion.Trail, lag *motion.Lag, placed bool) (ok bool) {
	if !placed {
		s.span, _, ok = g.motion.Locate(trail, g.at, nil, g.from, nil)
		return ok
	}
	number, slot := s.Entity.Page()
	b := g.buffers[number]
	position := func(age int) ecs.Vec3 { return pointOf(b.at(trail.Newest-uint64(age)), slot) }
	if s.span, _, ok = g.motion.Locate(trail, g.at, lag, g.from, position); ok {
		s.Position = s.span.At(position)
	}
	return ok
}

// carry moves a rider to where the shooter drew its carrier.
func (g *gaze) carry(s *Sighting, carriers int) {
	var rider motion.Rider
	if !g.load(*s, g.rider, wire.Bytes(&rider)) || !g.world.Alive(rider.On) {
		return
	}
	if number, slot := rider.On.Page(); g.frames.Newest().Page(number) != nil {
		if carrier, ok := g.sight(number, slot, carriers-1); ok && carrier.Entity == rider.On {
			s.Position = carrier.Position.Add(rider.Offset)
		}
	}
}

// teleportedSince reports whether an entity has jumped since it was seen, which ends a life as a death does.
func (g *gaze) teleportedSince(s Sighting) bool {
	number, slot := s.Entity.Page()
	if !s.past || g.buffers == nil || g.buffers[number] == nil {
		return false
	}
	b, latest := g.buffers[number], g.frames.Newest().Number
	every := motion.Trail{Newest: latest, Ages: 1<<ecs.FrameRing - 1}
	position := func(age int) ecs.Vec3 {
		if age < 0 {
			present, _ := g.motion.Of(g.world, s.Entity)
			return present
		}
		return pointOf(b.at(latest-uint64(age)), slot)
	}
	for age := s.span.Base; age >= 0; age-- {
		if g.motion.Teleports(every, age, age-1, position) {
			return true
		}
	}
	return false
}

// load fills value with a component as it was seen, and reports whether the entity had it.
func (p *Pass) load(s Sighting, c *ecs.ComponentInfo, value []byte) bool {
	if !s.past {
		present := p.world.Raw().Peek(s.Entity, c.ID)
		copy(value, present)
		return present != nil
	}
	other := p.other[:len(value)]
	if !p.sample(s.Entity, c, s.span.Base, value) {
		return false
	}
	if s.span.Share != 0 && p.sample(s.Entity, c, s.span.Other, other) {
		c.Plan.Blend(value, other, s.span.Share)
	}
	return true
}

// sample decodes a component from the frame of an age, or from the first after it in which the entity had it.
func (p *Pass) sample(e ecs.Entity, c *ecs.ComponentInfo, age int, value []byte) bool {
	number, slot := e.Page()
	for ; age >= 0; age-- {
		page := p.frames.At(p.frames.Newest().Number - uint64(age)).Page(number)
		if page == nil || page.Has[c.ID]>>slot&1 == 0 {
			continue
		}
		lanes, rows := p.lanes[:len(c.Plan.Lanes)], page.Layers[p.layers[c.ID]]
		for lane := range lanes {
			lanes[lane] = rows[lane][slot]
		}
		c.Plan.Dequantize(value, lanes)
		return true
	}
	return false
}
