package replay

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/moderation"
)

const (
	// A player is too fast if all but a fifth of its last strides are. So a teleport, a fall or a blast is not enough.
	judgedStrides = 5 * PlacesPerSecond
	fastStrides   = judgedStrides * 4 / 5
	judgedShots   = 60
	usualAccuracy = 0.95
	// mostSuspicion is passed within seconds by a client whose moves the casual tier keeps undoing.
	mostSuspicion = 10
	// forgetTime is how long a session that sends nothing is remembered.
	forgetTime = time.Minute
)

// Flag says that a player has done what an honest one hardly could.
type Flag struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Tick    uint64    `json:"tick"`
	Player  string    `json:"playerId"`
	// Check is "speed", "accuracy" or "suspicion", and Value what passed its Limit.
	Check string  `json:"check"`
	Value float32 `json:"value"`
	Limit float32 `json:"limit"`
}

func (f Flag) String() string {
	return fmt.Sprintf("implausible %s: %.2f, over a limit of %.2f", f.Check, f.Value, f.Limit)
}

// Referee reads telemetry, and flags implausible play. Its zero value is ready.
type Referee struct {
	// Limits that are not zero replace those in the batches.
	Limits moderation.Limits

	reader   Reader
	sessions map[string]*watched
	swept    time.Time
}

// watched is one session.
type watched struct {
	heard   time.Time
	last    uint64 // tick
	players map[string]*conduct
}

// conduct is what one player has done lately. In each set of bits the lowest is the newest.
type conduct struct {
	entity     ecs.Entity
	at         ecs.Vec3
	placed     uint64 // tick
	fast, hits uint64
	shots      int
	suspected  bool
}

// Judge returns the flags that a batch raises. A session's batches must come in order, and may have gaps.
// A flag clears its evidence, so a player who goes on is flagged again.
func (r *Referee) Judge(b Batch) (flags []Flag, _ error) {
	limits := moderation.Limits{Speed: cmp.Or(r.Limits.Speed, b.Limits.Speed), Accuracy: cmp.Or(r.Limits.Accuracy, b.Limits.Accuracy, usualAccuracy)}
	session, tick := r.watch(b), b.After
	before, names := session.players, map[ecs.SeatID]string{}
	session.players = make(map[string]*conduct, len(before))
	r.reader.Reset(b.Entries)
	for e, ok := r.reader.Next(); ok; e, ok = r.reader.Next() {
		switch e.Kind {
		case ecs.EntryStep:
			tick++
		case EntryPlayer:
			name := string(e.Data)
			names[e.Seat], session.players[name] = name, cmp.Or(before[name], new(conduct))
		case ecs.EntryLeave: // whoever takes the seat is named in the next batch
			delete(session.players, names[e.Seat])
			delete(names, e.Seat)
		case EntryPlace, ecs.EntryShot, ecs.EntrySuspicion:
			if c := session.players[names[e.Seat]]; c != nil {
				if flag := c.judge(e, tick, b.TickRate, limits); flag.Check != "" {
					flag.Time, flag.Session, flag.Tick, flag.Player = b.Time, b.Session, tick, names[e.Seat]
					flags = append(flags, flag)
				}
			}
		}
	}
	return flags, r.reader.Err()
}

func (r *Referee) watch(b Batch) *watched {
	if r.sessions == nil {
		r.sessions = map[string]*watched{}
	}
	if b.Time.Sub(r.swept).Abs() > forgetTime {
		r.swept = b.Time
		maps.DeleteFunc(r.sessions, func(_ string, w *watched) bool { return b.Time.Sub(w.heard) > forgetTime })
	}
	w := r.sessions[b.Session]
	if w == nil || b.After < w.last { // a restore plays ticks again, which must not count twice
		w = new(watched)
		r.sessions[b.Session] = w
	}
	w.heard, w.last = b.Time, b.After+b.Ticks
	return w
}

func (c *conduct) judge(e Entry, tick uint64, tickRate int, limits moderation.Limits) Flag {
	if entity, at, ok := e.Place(); ok && limits.Speed > 0 {
		return c.move(entity, at, tick, tickRate, limits.Speed)
	}
	if _, victim, ok := e.Shot(); ok {
		return c.shoot(victim != 0, limits.Accuracy)
	}
	if e.Kind == ecs.EntrySuspicion && len(e.Lanes) == 1 {
		return c.suspect(math.Float32frombits(uint32(e.Lanes[0])))
	}
	return Flag{}
}

func (c *conduct) move(entity ecs.Entity, at ecs.Vec3, tick uint64, tickRate int, limit float32) Flag {
	var speed float32
	if entity == c.entity && tick > c.placed {
		speed = at.Sub(c.at).Len() * float32(tickRate) / float32(tick-c.placed)
	}
	c.entity, c.at, c.placed = entity, at, tick
	fast := speed > limit && speed <= math.MaxFloat32
	if push(&c.fast, fast, judgedStrides) < fastStrides {
		return Flag{}
	}
	c.fast = 0
	return Flag{Check: "speed", Value: speed, Limit: limit}
}

func (c *conduct) shoot(hit bool, limit float32) Flag {
	share := float32(push(&c.hits, hit, judgedShots)) / judgedShots
	if c.shots++; c.shots < judgedShots || share <= limit {
		return Flag{}
	}
	c.hits, c.shots = 0, 0
	return Flag{Check: "accuracy", Value: share, Limit: limit}
}

// suspect flags a score once, until it has faded.
func (c *conduct) suspect(score float32) Flag {
	already := c.suspected
	if c.suspected = score > mostSuspicion && score <= math.MaxFloat32; already || !c.suspected {
		return Flag{}
	}
	return Flag{Check: "suspicion", Value: score, Limit: mostSuspicion}
}

// push adds an outcome to a window, and counts those in it that are true.
func push(window *uint64, outcome bool, size int) int {
	if *window = *window << 1 & (1<<size - 1); outcome {
		*window |= 1
	}
	return bits.OnesCount64(*window)
}
