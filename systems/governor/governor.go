package governor

import (
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// minGrace is the least time that a packet has to be acknowledged before it counts as lost.
	minGrace = 500 * time.Millisecond
	// minCounted is how many packets it takes to speak of loss.
	minCounted = 4
	// maxPending is how many periods of packets can wait for their grace to end.
	maxPending = 8

	slowestDevice, fastestDevice = 0.25, 4
)

// Rules is what a game declared. The options of package systems fill it.
type Rules struct {
	Config Config
	OnTier []func(w *ecs.World, seat *ecs.Seat, tier Tier, link Link)
}

// Conn is what the governor reads of a connection.
type Conn interface {
	LatestRTT() time.Duration
	NewestAcked() uint64
	NextSeq() uint64
	CountAcked(first, end uint64) (remembered, acked int)
}

// Stats counts a session's links by tier, and the changes so far.
type Stats struct {
	Good, Strained, Poor int
	Changes              uint64
}

// Governor grades one world's links. Its arrays are indexed by seat.
type Governor struct {
	world  *ecs.World
	rules  *Rules
	config Config
	next   time.Duration

	records []record
	pings   []time.Duration // for each seat, a ring of Window samples, then the same sorted
	losses  []tally         // for each seat, a ring of LossWindow periods

	counts  [Tiers]int
	changes uint64
	noted   [notedSize]byte
}

type record struct {
	conn Conn // nil for a free seat
	seat *ecs.Seat
	link Link
	tier Tier
	// better counts the grades in a row that were better than tier, and offered is the worst of them.
	better  int
	offered Tier

	sampled, tallied int
	acked            uint64
	total            tally
	// marks holds the number of the next packet at the start of each period not yet counted.
	marks   [maxPending]mark
	pending int
}

type tally struct{ counted, lost int32 }

type mark struct {
	at  time.Duration
	seq uint64
}

// Of returns a world's governor.
func Of(w *ecs.World) *Governor { return ecs.StateOf(w, newGovernor) }

func newGovernor(w *ecs.World) *Governor {
	rules := ecs.Extension[Rules](w.Game())
	return &Governor{world: w, rules: rules, config: rules.Config.withDefaults()}
}

// Track starts grading a seat's connection, with no history.
func (g *Governor) Track(seat *ecs.Seat, conn Conn) {
	if more := int(seat.ID()) + 1 - len(g.records); more > 0 {
		g.records = append(g.records, make([]record, more)...)
		g.pings = append(g.pings, make([]time.Duration, more*2*g.config.Window)...)
		g.losses = append(g.losses, make([]tally, more*g.config.LossWindow)...)
	}
	g.Forget(g.records[seat.ID()].seat)
	clear(g.losses[int(seat.ID())*g.config.LossWindow:][:g.config.LossWindow])
	g.records[seat.ID()] = record{conn: conn, seat: seat}
	g.counts[Good]++
}

// Forget stops grading a seat.
func (g *Governor) Forget(seat *ecs.Seat) {
	if r := g.record(seat); r != nil {
		g.counts[r.tier]--
		*r = record{}
		g.note(ecs.EntryLink, seat)
	}
}

func (g *Governor) record(seat *ecs.Seat) *record {
	if seat == nil || int(seat.ID()) >= len(g.records) || g.records[seat.ID()].seat != seat {
		return nil
	}
	return &g.records[seat.ID()]
}

// Link returns a seat's tier, and what it was last graded by. A seat with no connection is Good.
func (g *Governor) Link(seat *ecs.Seat) (Tier, Link) {
	if r := g.record(seat); r != nil {
		return r.tier, r.link
	}
	return Good, Link{}
}

// Tier returns a seat's tier and its divisor.
func (g *Governor) Tier(seat *ecs.Seat) (tier Tier, divisor int) {
	if r := g.record(seat); r != nil {
		tier = r.tier
	}
	return tier, g.config.Divisors[tier]
}

// IsPoor reports whether a seat's link is Poor; for nil, whether there are links and all are.
func (g *Governor) IsPoor(seat *ecs.Seat) bool {
	if g.counts[Poor] == 0 || seat == nil {
		return g.counts[Poor] > 0 && g.counts[Good]+g.counts[Strained] == 0
	}
	tier, _ := g.Tier(seat)
	return tier == Poor
}

// Stats returns the counts so far.
func (g *Governor) Stats() Stats {
	return Stats{g.counts[Good], g.counts[Strained], g.counts[Poor], g.changes}
}

// Hint takes a client's report of its device's speed. Only the first that is a number counts.
func (g *Governor) Hint(seat *ecs.Seat, speed float64) {
	if r := g.record(seat); r != nil && r.link.Device == 0 && !math.IsNaN(speed) {
		r.link.Device = min(max(speed, slowestDevice), fastestDevice)
		g.note(ecs.EntryLink, seat)
	}
}

// Update grades every link, if a period has passed. Call it after the acknowledgements that were waiting.
func (g *Governor) Update(now time.Duration) {
	if now < g.next {
		return
	}
	if g.next += g.config.Every; g.next <= now {
		g.next = now + g.config.Every
	}
	for id := range g.records {
		if r := &g.records[id]; r.conn != nil {
			g.samplePing(r, g.pings[id*2*g.config.Window:][:2*g.config.Window])
			g.countLoss(r, g.losses[id*g.config.LossWindow:][:g.config.LossWindow], now)
			g.note(ecs.EntryLink, r.seat)
			g.move(r, g.config.grade(r.link))
		}
	}
}

func (g *Governor) samplePing(r *record, pings []time.Duration) {
	acked := r.conn.NewestAcked()
	if acked == r.acked {
		return // no news
	}
	window, sample := len(pings)/2, r.conn.LatestRTT()
	ring, sorted := pings[:window], pings[window:][:min(r.sampled+1, window)]
	at := len(sorted) - 1
	if r.sampled >= window {
		at = slices.Index(sorted, ring[r.sampled%window])
	}
	// The new sample takes the place of the oldest, and slides to where it belongs.
	for ; at > 0 && sorted[at-1] > sample; at-- {
		sorted[at] = sorted[at-1]
	}
	for ; at+1 < len(sorted) && sorted[at+1] < sample; at++ {
		sorted[at] = sorted[at+1]
	}
	sorted[at], ring[r.sampled%window] = sample, sample
	r.acked, r.sampled = acked, r.sampled+1
	r.link.Ping, r.link.Jitter = sortedStats(sorted)
}

// countLoss counts the packets that have had time to be acknowledged. An
// acknowledgement counts whenever it comes within that time, so reordering is no loss.
func (g *Governor) countLoss(r *record, periods []tally, now time.Duration) {
	if r.acked == 0 {
		return // the client is not ready
	}
	grace := max(minGrace, 2*r.conn.LatestRTT())
	for r.pending >= 2 && now-r.marks[1].at >= grace {
		counted, acked := r.conn.CountAcked(r.marks[0].seq, r.marks[1].seq)
		oldest, newest := &periods[r.tallied%len(periods)], tally{int32(counted), int32(counted - acked)}
		r.total = tally{r.total.counted + newest.counted - oldest.counted, r.total.lost + newest.lost - oldest.lost}
		*oldest, r.tallied = newest, r.tallied+1
		r.pending = copy(r.marks[:], r.marks[1:r.pending])
	}
	if r.pending < maxPending { // or else the newest period grows
		r.marks[r.pending] = mark{now, r.conn.NextSeq()}
		r.pending++
	}
	if r.link.Loss = 0; r.total.counted >= minCounted {
		r.link.Loss = float64(r.total.lost) / float64(r.total.counted)
	}
}

// move demotes at once, and promotes only after enough better grades in a row.
func (g *Governor) move(r *record, grade Tier) {
	if grade < r.tier {
		r.better, r.offered = r.better+1, max(r.offered, grade)
		if grade = r.offered; r.better < g.config.Promotion {
			return
		}
	}
	if r.better, r.offered = 0, Good; grade == r.tier {
		return
	}
	g.setTier(r, grade)
	g.changes++
	g.note(ecs.EntryTier, r.seat)
	g.runHooks(r)
}

func (g *Governor) setTier(r *record, tier Tier) {
	g.counts[r.tier]--
	g.counts[tier]++
	r.tier = tier
}

func (g *Governor) runHooks(r *record) {
	for _, hook := range g.rules.OnTier {
		g.world.Run(func(w *ecs.World) { hook(w, r.seat, r.tier, r.link) })
	}
}
