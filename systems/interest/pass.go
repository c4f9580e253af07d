package interest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

// maxChain is the longest chain of entities that follow each other's visibility.
const maxChain = 8

// Pass holds what all of a session's viewers share in a frame.
type Pass struct {
	rules  *Rules
	world  *ecs.World
	frames *ecs.Frames
	frame  *ecs.Frame
	kinds  []*kind // in order of precedence
	// reach is the radius of the widest ring; slack, the narrowest hysteresis of an outermost one.
	reach, slack float32

	placing   uint64     // every slot if the game has a position component, else none
	space     *ecs.Space // as of the frame; nil without a position component
	pages     []summary
	reaches   []float32  // by page: the radius of the widest ring of anything in it
	occlusion *occlusion // nil without line of sight

	regrouped bitset.BitSet // pages that every viewer looks at in this frame
	hot       bitset.BitSet // pages that a viewer looks at if they are nearby
	local     bitset.BitSet // those of them that are neither regrouped nor anywhere
	dozing    bitset.BitSet // hot pages that it may pass over
	anywhere  bitset.BitSet // pages that count as nearby to all
	fickle    bitset.BitSet // pages whose visibility can change though nothing in them does

	dozers []dozer // by page

	spare, work bitset.BitSet
	sights      []Sight
}

// summary sorts a page's slots by the rules that apply to them.
type summary struct {
	placed                   []placed
	unplaced, always, toTeam uint64
	filtered, mayFollow      uint64
	private, occludable      uint64
	revealable               uint64

	scattered bool
	rephased  uint64 // the frame in which that last changed

	following uint64
	leaders   *[wire.PageSize]ecs.Entity

	weighed uint64 // the frame that weights is of
	weights *[wire.PageSize]float32
}

type placed struct {
	kind  *kind
	slots uint64
}

// NewPass returns the interest pass for a world's frames.
func NewPass(frames *ecs.Frames) *Pass {
	p := &Pass{frames: frames, world: frames.World(), slack: math.MaxFloat32}
	p.rules = ecs.Extension[Rules](p.world.Game())
	if p.rules.usual != nil {
		p.placing, p.space = ^uint64(0), p.world.Raw().NewSpace(p.rules.position.ID)
		p.kinds = append(slices.Clone(p.rules.kinds), p.rules.usual)
	}
	for _, k := range p.kinds {
		p.reach, p.slack = max(p.reach, k.outermost()), min(p.slack, k.outermost()*hysteresis)
	}
	p.occlusion = newOcclusion(p.world.Game())
	return p
}

// Deferrable reports whether a view that was aimed at a frame's tick may look at that
// frame on a later one. It may not if the game's code would be asked what to keep secret.
func (p *Pass) Deferrable() bool {
	return len(p.rules.Filters)+len(p.rules.Reveals) == 0 && (len(p.rules.Leaders) == 0 || len(p.rules.Private) == 0)
}

// Prepare takes in the newest frame. It must be called once for each.
func (p *Pass) Prepare() {
	p.frame = p.frames.Newest()
	p.pages = append(p.pages, make([]summary, len(p.frame.Pages)-len(p.pages))...)
	p.reaches = append(p.reaches, make([]float32, len(p.pages)-len(p.reaches))...)
	p.regrouped.ClearAll()
	for number := range p.frames.Changed.EachSet() {
		if page := p.frame.Pages[number]; page.Changes.Regrouped {
			p.summarize(number, page)
		}
	}
	p.hot.ClearAll().InPlaceUnion(&p.frames.Changed)
	if p.space != nil {
		p.hot.InPlaceUnion(p.space.Refresh())
		p.chooseDozers()
	}
	for number := range p.fickle.EachSet() {
		p.hot.Set(number)
		p.findLeaders(int(number))
	}
	p.local.ClearAll().InPlaceUnion(&p.hot)
	p.local.InPlaceDifference(&p.regrouped)
	p.local.InPlaceDifference(&p.anywhere)
	if p.occlusion != nil {
		p.survey()
	}
}

func (p *Pass) summarize(number uint, page *ecs.Page) {
	s := &p.pages[number]
	s.placed, s.unplaced, p.reaches[number] = s.placed[:0], page.Alive, 0
	for _, k := range p.kinds {
		if slots := s.unplaced & page.Has[k.component] & page.Has[p.rules.position.ID]; slots != 0 {
			s.placed = append(s.placed, placed{k, slots})
			s.unplaced &^= slots
			p.reaches[number] = max(p.reaches[number], k.outermost())
		}
	}
	s.always, s.toTeam, s.private = having(page, p.rules.Always), having(page, p.rules.AlwaysToTeam), having(page, p.rules.Private)
	s.filtered, s.revealable, s.mayFollow, s.following = 0, 0, 0, 0
	for _, reveal := range p.rules.Reveals {
		s.revealable |= page.Has[reveal.Component]
	}
	for _, filter := range p.rules.Filters {
		s.filtered |= page.Has[filter.Component]
	}
	for _, leader := range p.rules.Leaders {
		s.mayFollow |= page.Has[leader.Component]
	}
	if p.occlusion != nil {
		s.occludable = page.Has[p.occlusion.Kind] & page.Alive &^ (s.unplaced | s.always)
	}
	p.regrouped.Set(number)
	p.anywhere.SetTo(number, s.unplaced|s.always|s.toTeam|s.revealable|s.mayFollow != 0)
	p.fickle.SetTo(number, s.filtered|s.revealable|s.mayFollow|s.occludable != 0)
}

// having returns the slots that have any of some components.
func having(page *ecs.Page, components []ecs.ComponentID) (slots uint64) {
	for _, id := range components {
		slots |= page.Has[id]
	}
	return slots
}

func (p *Pass) findLeaders(number int) {
	s := &p.pages[number]
	s.following = 0
	for left := s.mayFollow; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		leader := p.root(p.entity(number, slot))
		if leader == 0 {
			continue
		}
		if s.leaders == nil {
			s.leaders = new([wire.PageSize]ecs.Entity)
		}
		s.following, s.leaders[slot] = s.following|1<<slot, leader
		leaderPage, _ := leader.Page()
		p.hot.Set(uint(leaderPage))
		p.dozing.Clear(uint(leaderPage))
	}
}

// root returns the end of the chain that e follows, or zero if it follows none or a circle.
func (p *Pass) root(e ecs.Entity) (root ecs.Entity) {
	for range maxChain + 1 {
		if e = p.leader(e); e == 0 {
			return root
		}
		root = e
	}
	return 0
}

func (p *Pass) leader(e ecs.Entity) ecs.Entity {
	number, slot := e.Page()
	for _, rule := range p.rules.Leaders {
		if p.frame.Pages[number].Has[rule.Component]&(1<<slot) == 0 {
			continue
		}
		if leader := rule.Of(p.world, e); p.world.Alive(leader) {
			return leader
		}
	}
	return 0
}

// entity returns the holder of a slot in the frame.
func (p *Pass) entity(number, slot int) ecs.Entity {
	return wire.NewEntity(uint32(number*wire.PageSize+slot), uint32(p.frame.Pages[number].Generations[slot]))
}

// stillHas reports whether an entity of the frame lives and has a component, on what may be a later tick.
func (p *Pass) stillHas(e ecs.Entity, id ecs.ComponentID) bool {
	return slices.Contains(p.world.Raw().Components(e), id)
}
