package motion

import (
	"cmp"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/wire"
)

const (
	defaultDelayFrames = 2
	// maxLag bounds a slow ring's extra delay, in frames, to what the ring of frames can rewind.
	maxLag = 15
	// A ring's extra delay builds up over this last part of the ring inside it. A
	// stretched delay takes more room, lest a passing entity seem to change speed.
	rampShare, widestRamp = 0.25, 0.5

	// By default, a position teleports if it gains the speed to cross its range in this many seconds.
	crossingSeconds = 16
	// unrangedSnap is that speed, in units a second, for a position with no range.
	unrangedSnap = 64
	// surge is how many times faster than before an entity can move and not have teleported.
	surge = 3
)

var packedAxes = []wire.Scalar{{Size: 4, Kind: reflect.Float32}, {Offset: 4, Size: 4, Kind: reflect.Float32}, {Offset: 8, Size: 4, Kind: reflect.Float32}}

// Settings is what a game declared. A zero field takes its default.
type Settings struct {
	// Delay is how far behind the newest snapshot others are drawn.
	Delay time.Duration
}

// Rules is a game's rules of motion.
type Rules struct {
	// Position is the component that places entities, or nil.
	Position *ecs.ComponentInfo
	// Delay is the base interpolation delay.
	Delay float64
	// Snap is the distance in a frame by which an entity at rest teleports.
	Snap float32

	axes   []wire.Scalar
	packed bool // the component starts as an ecs.Vec3 does
	lags   []Lag
	// envelope has the greatest least and slowest of the lags.
	envelope Lag
}

// Lag is the extra delay that slow rings need for one kind of entity. It grows
// smoothly with distance, so that nothing jumps when it changes ring, and so
// that the server can work it out for itself.
type Lag struct {
	component ecs.ComponentID
	least     float64 // in the innermost ring, which no divisor slows
	radii     []float32
	periods   []int   // of the ring beyond each radius
	slowest   float64 // of those
}

// NewRules derives a game's rules from its declarations.
func NewRules(game *ecs.Game) *Rules {
	rings, frameRate := ecs.Extension[interest.Rules](game), float64(game.Rates().Replicate)
	r := &Rules{Position: positionOf(game), Delay: cmp.Or(ecs.Extension[Settings](game).Delay.Seconds()*frameRate, defaultDelayFrames)}
	if r.Position == nil {
		return r
	}
	r.axes, _ = r.Position.Axes()
	r.packed = slices.Equal(r.axes, packedAxes)
	x := &r.Position.Plan.Fields[0]
	width, _ := x.Range()
	r.Snap = float32(cmp.Or(x.Snap, width/crossingSeconds, unrangedSnap) / frameRate)
	for _, cadence := range rings.Cadences() {
		// A client cannot tell a kind whose component it is not sent.
		if game.Components()[cadence.Component].Policy&(ecs.OwnerOnly|ecs.TeamOnly|ecs.ServerOnly) == 0 {
			lag := newLag(cadence)
			r.lags = append(r.lags, lag)
			r.envelope.least, r.envelope.slowest = max(r.envelope.least, lag.least), max(r.envelope.slowest, lag.slowest)
		}
	}
	return r
}

// positionOf returns the component of the game's Interest, else the first that
// looks like a position; provided that its axes travel.
func positionOf(game *ecs.Game) *ecs.ComponentInfo {
	declared := ecs.Extension[interest.Rules](game).Position()
	for i := range game.Components() {
		c := &game.Components()[i]
		axes, err := c.Axes()
		travels := err == nil && c.Policy != ecs.ServerOnly && len(c.Plan.Fields) >= len(axes) &&
			slices.EqualFunc(axes, c.Plan.Fields[:len(axes)], func(axis wire.Scalar, f wire.Field) bool { return axis == f.Scalar && f.Width <= 2 })
		if travels && (declared == nil || declared.ID == c.ID) {
			return c
		}
	}
	return nil
}

func newLag(c interest.Cadence) Lag {
	lag := Lag{component: c.Component, least: lagFor(float64(c.Periods[0])), radii: c.Radii, periods: c.Periods[1:]}
	for _, period := range lag.periods {
		lag.slowest = max(lag.slowest, float64(period))
	}
	return lag
}

// lagFor returns the extra delay that a period needs.
func lagFor(period float64) float64 { return min(period-1, maxLag) }

// MaxLag returns the most that a slow ring adds to the base delay.
func (r *Rules) MaxLag(s Stretch) float64 { return r.envelope.most(s) }

// LagOf returns the lag for an entity that has these components, or nil for none.
func (r *Rules) LagOf(has func(ecs.ComponentID) bool) *Lag {
	for i := range r.lags {
		if has(r.lags[i].component) && has(r.Position.ID) {
			return &r.lags[i]
		}
	}
	return nil
}

func (l *Lag) most(s Stretch) float64 { return max(l.least, lagFor(l.slowest*float64(1+s))) }

func (l *Lag) at(distance float32, s Stretch) float64 {
	frames, inner, share := l.least, l.least, min(rampShare*float32(1+s/2), widestRamp)
	for i, period := range l.periods {
		into := (distance - l.radii[i]*(1-share)) / (l.radii[i] * share)
		if outer := lagFor(float64(period) * float64(1+s)); into > 0 && outer > inner {
			frames, inner = frames+(outer-inner)*float64(min(into, 1)), outer
		}
	}
	return frames
}

// Vantage is what decides how far behind a viewer draws each entity.
type Vantage struct {
	Eye     ecs.Vec3
	Stretch Stretch
}

// Locate returns the state in which a viewer draws an entity when its clock for
// others reads at, and the entity's own time; or false if the entity has yet to
// appear. lag may be nil, and position is nil for an entity that has none.
func (r *Rules) Locate(trail Trail, at float64, lag *Lag, from Vantage, position Positions) (s Span, own float64, ok bool) {
	if trail.Ages == 0 {
		return s, at, false
	}
	if lag != nil {
		// The distance is taken at the slowest ring's delay, by when every ring's samples are in.
		earlier, _ := trail.span(at - lag.most(from.Stretch))
		at -= lag.at(earlier.At(position).Sub(from.Eye).Len(), from.Stretch)
	}
	if s, ok = trail.span(at); s.Share != 0 && position != nil && r.Teleports(trail, max(s.Base, s.Other), min(s.Base, s.Other), position) {
		s = Span{s.Base, s.Base, 0}
	}
	return s, at, ok
}

// Teleports reports whether an entity jumped between two neighbouring samples,
// by moving much faster than it did before them.
func (r *Rules) Teleports(trail Trail, from, to int, position Positions) bool {
	start := position(from)
	step, limit := position(to).Sub(start), r.Snap*float32(from-to)
	if step.Dot(step) <= limit*limit {
		return false
	}
	if before := trail.olderThan(from); before >= 0 {
		limit += surge * start.Sub(position(before)).Len() * float32(from-to) / float32(before-from)
	}
	return step.Len() > limit
}

// Settled reports whether an entity's drawn state can no longer change without another sample.
func (r *Rules) Settled(newestSample uint64, at float64, s Stretch) bool {
	return at-r.MaxLag(s) >= float64(newestSample)+MaxExtrapolation
}

// Axes returns how many of the position component's first fields are its axes.
func (r *Rules) Axes() int { return len(r.axes) }

// Read returns the position that a value of the position component holds.
func (r *Rules) Read(value []byte) ecs.Vec3 {
	if r.packed {
		return *(*ecs.Vec3)(unsafe.Pointer((*[unsafe.Sizeof(ecs.Vec3{})]byte)(value)))
	}
	var at [3]float32
	for i, axis := range r.axes {
		at[i] = float32(axis.Number(value))
	}
	return ecs.Vec3{X: at[0], Y: at[1], Z: at[2]}
}

// Write stores a position in a value of the position component.
func (r *Rules) Write(value []byte, at ecs.Vec3) {
	for i, axis := range r.axes {
		axis.SetNumber(value, float64(at.Array()[i]))
	}
}

// Decode returns the position in a plan of the position component, given each lane's value.
func (r *Rules) Decode(plan *wire.Plan, lane func(int) int32) ecs.Vec3 {
	var at [3]float32
	for i := range r.axes {
		f := &plan.Fields[i]
		at[i] = float32(f.Value(lane(f.Lane), lane(f.Lane+f.Width-1)))
	}
	return ecs.Vec3{X: at[0], Y: at[1], Z: at[2]}
}

// Of returns where an entity is in a world, and whether it has a position.
func (r *Rules) Of(w *ecs.World, e ecs.Entity) (ecs.Vec3, bool) {
	if r.Position == nil {
		return ecs.Vec3{}, false
	}
	value := w.Raw().Peek(e, r.Position.ID)
	if value == nil {
		return ecs.Vec3{}, false
	}
	return r.Read(value), true
}
