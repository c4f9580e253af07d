package ecs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

// sent is one entity as it travels: its lanes by layer, which are nil where it lacks one.
type sent struct {
	generation, owner, team int32
	lanes                   [][]int32
}

// quantizeWorld is the slow and obvious form of a frame, by entity index.
func quantizeWorld(w *ecs.World) map[int]sent {
	all := map[int]sent{}
	for _, e := range entitiesOf(w) {
		s := sent{generation: int32(e.Generation()), lanes: make([][]int32, len(w.Game().Layers()))}
		if seat := w.SeatOf(e); seat != nil {
			s.owner, s.team = int32(seat.ID()), int32(seat.Team)
		}
		if team, ok := ecs.Read[ecs.Team](w, e); ok {
			s.team = int32(team)
		}
		for i, layer := range w.Game().Layers() {
			if value := w.Raw().Bytes(e, layer.Component); value != nil {
				s.lanes[i] = make([]int32, len(layer.Plan.Lanes))
				layer.Plan.Quantize(s.lanes[i], value)
			}
		}
		all[int(e.Index())] = s
	}
	return all
}

func readFrame(game *ecs.Game, frame *ecs.Frame) map[int]sent {
	all := map[int]sent{}
	for index := range len(frame.Pages) * wire.PageSize {
		page, slot := frame.Page(index/wire.PageSize), index%wire.PageSize
		if page == nil || page.Alive>>slot&1 == 0 {
			continue
		}
		s := sent{page.Generations[slot], page.Owners[slot], page.Teams[slot], make([][]int32, len(game.Layers()))}
		for i, layer := range game.Layers() {
			if page.Has[layer.Component]>>slot&1 != 0 {
				s.lanes[i] = []int32{}
				for lane := range page.Layers[i] {
					s.lanes[i] = append(s.lanes[i], page.Layers[i][lane][slot])
				}
			}
		}
		all[index] = s
	}
	return all
}

// changesOf returns a page's masks, all but Regrouped, and the slots that each audience is shown.
func changesOf(game *ecs.Game, number int, before, after map[int]sent) (c ecs.Changes, shown [ecs.Audiences]uint64) {
	for slot := range wire.PageSize {
		was, is, bit := before[number*wire.PageSize+slot], after[number*wire.PageSize+slot], uint64(1)<<slot
		mark := func(set *uint64, member bool) {
			if member {
				*set |= bit
			}
		}
		mark(&c.Replaced, was.generation != is.generation)
		for i, layer := range game.Layers() {
			had, has := was.lanes != nil && was.lanes[i] != nil, is.lanes != nil && is.lanes[i] != nil
			changed := has && len(is.lanes[i]) > 0 && (!had || !slices.Equal(was.lanes[i], is.lanes[i]))
			for audience, gets := range layer.For {
				mark(&shown[audience], gets && has)
				mark(&c.Shape[audience], gets && had != has)
				mark(&c.Values[audience], gets && changed)
				mark(&c.Motion[audience], gets && changed && layer.Moves)
			}
		}
	}
	return c, shown
}

func TestEveryFrameInTheRingIsTheWorldAsItWas(t *testing.T) {
	const first = 1000
	w := ecs.NewWorld(churnGame, ecs.Settings{Seed: 3, Seats: 3})
	frames, history := ecs.NewFrames(w), map[uint64]map[int]sent{}
	for number := uint64(first); number < first+200; number++ {
		switch seat := w.Seat(ecs.SeatID(1 + w.Rand().IntN(3))); {
		case number%3 != 0:
			w.Step()
		case seat == nil:
			join(t, w, "player")
		case number%2 == 0:
			w.Leave(seat)
		default:
			seat.Team++
		}
		frames.Capture(number)
		// Reading a copy leaves the world's record of what was written as the systems left it.
		twin, err := ecs.Restore(churnGame, w.Save(nil))
		require.NoError(t, err)
		history[number] = quantizeWorld(twin)

		for _, age := range []uint64{0, 1, ecs.FrameRing - 1} {
			if old := number - age; old >= first {
				require.Equal(t, old, frames.At(old).Number)
				require.Equal(t, history[old], readFrame(churnGame, frames.At(old)), "frame %d at %d", old, number)
			}
		}
		for i, page := range frames.Newest().Pages {
			if page == nil {
				continue
			}
			want, shown := changesOf(churnGame, i, history[number-1], history[number])
			require.Equal(t, shown, page.Shown)
			require.Equal(t, page.Frame == number, frames.Changed.Test(uint(i)))
			if page.Frame != number {
				require.Zero(t, want)
				require.Same(t, frames.At(number-1).Page(i), page)
				continue
			}
			want.Regrouped = page.Changes.Regrouped || want.Replaced != 0 || want.Shape != [ecs.Audiences]uint64{}
			require.Equal(t, want, page.Changes)
		}
	}
}

func TestFramesShareWhatDidNotChange(t *testing.T) {
	w := lineOf(3 * wire.PageSize)
	mover := w.Spawn(Pos{}, Vel{})
	frames := ecs.NewFrames(w)
	frames.Capture(1)
	w.Run(func(w *ecs.World) {
		ecs.Each(w, func(ecs.Entity, *Pos) {})
		ecs.Get[Vel](w, mover).X = 1
	})
	frames.Capture(2)
	assert.Equal(t, "{4}", frames.Changed.String())
	before, after := frames.At(1), frames.At(2)
	assert.Same(t, before.Page(1), after.Page(1))
	assert.Same(t, before.Page(4).Roster, after.Page(4).Roster)
	assert.Same(t, &before.Page(4).Layers[0][0], &after.Page(4).Layers[0][0])
	assert.Equal(t, ecs.Changes{Values: [ecs.Audiences]uint64{ecs.ToTeam: 1, ecs.ToOwner: 1}}, after.Page(4).Changes)
	assert.EqualValues(t, 1, after.Page(4).TeamOnly)
}

func TestANewSeatInheritsNothing(t *testing.T) {
	w := newWorld()
	e := w.Spawn(Pos{}, ecs.Owner{Seat: 1})
	frames := ecs.NewFrames(w)
	join(t, w, "ann")
	frames.Capture(1)
	assert.Nil(t, w.SeatOf(e))
	assert.Zero(t, frames.Newest().Page(1).Owners[0])
}

func TestFramesNameAFieldThatIsNotFinite(t *testing.T) {
	w := newWorld()
	w.Spawn(Vel{Y: float32(math.Inf(1))})
	var fields []string
	frames := ecs.NewFrames(w)
	frames.OnNonFinite = func(field string) { fields = append(fields, field) }
	frames.Capture(1)
	assert.Equal(t, []string{"Vel.Y"}, fields)
}

func TestASteadyCaptureAllocatesNothing(t *testing.T) {
	w := lineOf(500)
	frames, spark := ecs.NewFrames(w), w.Spawn(Vel{})
	turnRing := func() {
		for range 2 * ecs.FrameRing {
			w.Step()
			ecs.Each(w, func(_ ecs.Entity, p *Pos) { p.Y++ })
			w.Despawn(spark)
			spark = w.Spawn(Vel{})
			frames.Capture(w.Tick())
		}
	}
	assert.Zero(t, testing.AllocsPerRun(1, turnRing))
}
