package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// speedTolerance allows for a path of rounded points being longer than the true one.
	speedTolerance = 1.02
	// maxClaimBits leaves a packet room for several ticks.
	maxClaimBits = 8 * 200
)

// Rules is what a game declared. The options of package systems fill it.
type Rules struct {
	Validators []func(w *ecs.World, seat *ecs.Seat, value []byte) bool

	position *ecs.ComponentInfo // nil in the competitive tier
	axes     []wire.Scalar
	bounds   Bounds
	rounding float32 // how far a position can be from the one that it was rounded from
}

// Bounds is how a player may move in the casual tier, in the position's units and seconds.
type Bounds struct {
	// Speed is the most in any direction, falling included. It is required.
	Speed float32
	// Acceleration is the most by which speed may grow; zero for no limit. Stopping dead is always allowed.
	Acceleration float32
	// Teleport is the longest single move, however many inputs were lost before it. It defaults to a second at Speed.
	Teleport float32
	// Blocked, if set, reports whether a straight move passes through something
	// solid. Its positions are rounded to their steps.
	Blocked func(w *ecs.World, e ecs.Entity, from, to ecs.Vec3) bool
}

// Tier returns "competitive" or "casual".
func (r *Rules) Tier() string {
	if r.position != nil {
		return "casual"
	}
	return "competitive"
}

// SetCasual puts the game in the casual tier.
func (r *Rules) SetCasual(game *ecs.Game, position *ecs.ComponentInfo, bounds Bounds) (err error) {
	switch {
	case r.position != nil:
		return errors.New("a game has one Casual")
	case position.Policy&ecs.ClientOwned == 0:
		return fmt.Errorf("systems.Casual needs %s to be declared with ecs.ClientOwned", position.Type)
	case codec.MaxBits(newLayout(game).format) > maxClaimBits:
		return fmt.Errorf("the input and the ClientOwned components can take over %d bytes a tick; give their fields ranges", maxClaimBits/8)
	}
	bounds.Teleport = cmp.Or(bounds.Teleport, bounds.Speed)
	r.position, r.bounds, r.rounding = position, bounds, bounds.Speed/1000
	for i := range position.Plan.Fields[:min(3, len(position.Plan.Fields))] {
		_, step := position.Plan.Fields[i].Range()
		r.rounding = max(r.rounding, float32(step))
	}
	r.axes, err = position.Axes()
	return err
}

// Check reports a game that lets clients assert components with no bounds on them.
func (r *Rules) Check(game *ecs.Game) error {
	for _, c := range game.Components() {
		if c.Policy&ecs.ClientOwned != 0 && r.position == nil {
			return fmt.Errorf("component %s is ClientOwned, so game %q must declare systems.Casual", c.Type, game.Name())
		}
	}
	return nil
}

func (r *Rules) read(value []byte) ecs.Vec3 {
	var at [3]float32
	for i, axis := range r.axes {
		at[i] = float32(axis.Number(value))
	}
	return ecs.Vec3{X: at[0], Y: at[1], Z: at[2]}
}

// referee judges one casual player's moves.
type referee struct {
	entity   ecs.Entity
	accepted []byte // the client's components, as the referee last left them
	present  []byte
	claimed  []byte
	tick     uint64 // of the last move accepted
	// pacer runs after the claims at top speed. Summing the moves instead would sum the rounding of a player who dodges to and fro.
	pacer  ecs.Vec3
	stride stride
	// excused spares the first claim after a blameless overrule, which may start from a snapshot whose successor was lost.
	excused bool
}

// judge applies a tick's claims if they are plausible, and reports whether it did; lanes is nil if none came.
func (b *Buffer) judge(w *ecs.World, seat *ecs.Seat, tick uint64, lanes []int32) bool {
	r, e := &b.referee, seat.Controls()
	at := w.Raw().Peek(e, b.rules.position.ID)
	if at == nil {
		return false
	}
	from := b.rules.read(at)
	if r.present = b.gather(r.present[:0], w, e); e != r.entity || !bytes.Equal(r.present, r.accepted) {
		r.entity, r.accepted = e, append(r.accepted[:0], r.present...)
		// The game has moved it, perhaps since the last snapshot, and may have thrown it at any speed.
		b.overrule(tick, from)
		r.stride, r.excused = stride{from: from, tick: tick, speed: b.rules.bounds.Speed * speedTolerance}, true
	}
	// Until the client has seen the server's last word, its claims start from the wrong place.
	if stamp, _ := b.Stamp(); lanes == nil || !stamp.Claims || stamp.Frame(tick, b.rates)*uint64(b.rates.TicksPerFrame()) < b.report.Overruled {
		return false
	}
	b.heeded = true
	for _, claim := range b.layout.claims {
		if claim.component == b.rules.position.ID {
			r.claimed = append(r.claimed[:0], at...)
			claim.Dequantize(r.claimed, claim.of(lanes))
		}
	}
	if allowed, suspicious := r.allows(b.rules, w, tick, from, b.rules.read(r.claimed)); !allowed {
		b.stats.Corrected++
		b.overrule(tick, from)
		if suspicious && !r.excused {
			seat.Suspicion++
		}
		r.excused = !suspicious
		return false
	}
	b.move(w, e, lanes)
	r.accepted, r.tick, r.excused = b.gather(r.accepted[:0], w, e), tick, false
	return true
}

func (b *Buffer) move(w *ecs.World, e ecs.Entity, lanes []int32) {
	for _, claim := range b.layout.claims {
		if value := w.Raw().Bytes(e, claim.component); value != nil {
			claim.Dequantize(value, claim.of(lanes))
		}
	}
}

func (b *Buffer) gather(values []byte, w *ecs.World, e ecs.Entity) []byte {
	for _, claim := range b.layout.claims {
		values = append(values, w.Raw().Peek(e, claim.component)...)
	}
	return values
}

// overrule makes the server's state of a tick the one that the client must go on from.
func (b *Buffer) overrule(tick uint64, at ecs.Vec3) {
	r := &b.referee
	b.report.Overruled, b.heeded = tick, false
	r.tick, r.pacer, r.stride.path = tick, at, unknownPath
}

// allows judges one move. After lost inputs the path taken is unknown, so a
// move that is only too long at once, or cuts a corner, is refused without suspicion.
func (r *referee) allows(rules *Rules, w *ecs.World, tick uint64, from, to ecs.Vec3) (allowed, suspicious bool) {
	bounds, unbroken := &rules.bounds, tick == r.tick+1
	distance, chase := to.Sub(from).Len(), to.Sub(r.pacer)
	lead := chase.Len() - bounds.Speed*speedTolerance*float32(tick-r.tick)*w.Dt()
	switch {
	case !(lead <= 4*rules.rounding):
		return false, true
	case distance > bounds.Teleport, bounds.Blocked != nil && distance > 0 && bounds.Blocked(w, r.entity, from, to):
		return false, unbroken
	}
	if !unbroken {
		r.stride.path = unknownPath
	}
	if bounds.Acceleration > 0 && !r.stride.extend(rules, tick, w.Dt(), to, distance) {
		return false, true
	}
	r.pacer = to.Sub(chase.Unit().Scale(max(lead, 0)))
	return true, false
}
