package codec_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

// A sample is one component of one entity: its value, and then its baselines.
type sample struct {
	lanes  []codec.Lane
	ages   codec.Ages
	values [4][]int32
}

// add appends a lane, with its value now and in each baseline.
func (s *sample) add(lane codec.Lane, values ...int32) {
	s.lanes = append(s.lanes, lane)
	for i := range s.values {
		s.values[i] = append(s.values[i], values[min(i, len(values)-1)]&int32(uint64(1)<<lane.Bits-1))
	}
}

func (s *sample) rows(frame, slot int) []codec.Row {
	rows := make([]codec.Row, len(s.lanes))
	for i, v := range s.values[frame] {
		rows[i][slot] = v
	}
	return rows
}

func (s *sample) write(w *codec.Writer, slot int) {
	p := codec.NewPredictor(s.ages)
	w.Delta(s.lanes, &p, s.rows(0, slot), &[3][]codec.Row{s.rows(1, slot), s.rows(2, slot), s.rows(3, slot)}, slot)
}

func (s *sample) read(r *codec.Reader) []int32 {
	p, now := codec.NewPredictor(s.ages), slices.Repeat([]int32{-1}, len(s.lanes))
	r.Delta(s.lanes, &p, now, (*[3][]int32)(s.values[1:]))
	return now
}

func (s *sample) bits() int {
	w := newWriter(codec.MaxBits(s.lanes))
	s.write(w, 0)
	return w.Len()
}

// drawSample mixes lanes that rest, move smoothly at any scale, and jump between extremes.
func drawSample(t *rapid.T) *sample {
	var s sample
	ages := rapid.SliceOfNDistinct(rapid.Uint8Range(1, 31), 1, 3, rapid.ID).Draw(t, "ages")
	slices.Sort(ages)
	copy(s.ages[:], ages)
	calm := rapid.IntRange(0, 20).Draw(t, "calm")
	for range rapid.IntRange(1, 70).Draw(t, "lanes") {
		lane := codec.Lane{Bits: rapid.Uint8Range(1, 32).Draw(t, "bits"), Kind: codec.Kind(rapid.IntRange(0, 4).Draw(t, "kind"))}
		at, speed := rapid.Int32().Draw(t, "at"), int32(0)
		if rapid.IntRange(0, calm).Draw(t, "moves") == calm {
			speed = rapid.Int32().Draw(t, "speed")
		}
		var values []int32
		for _, age := range append([]uint8{0}, ages...) {
			v := at - speed*int32(age)
			if rapid.IntRange(0, calm).Draw(t, "jumps") == calm {
				v += rapid.OneOf(rapid.Int32(), rapid.Just(int32(1)<<(lane.Bits-1))).Draw(t, "jump")
			}
			values = append(values, v)
		}
		s.add(lane, values...)
	}
	return &s
}

func TestRecordsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, slot := drawSample(t), rapid.IntRange(0, 63).Draw(t, "slot")
		limit := codec.MaxBits(s.lanes)
		w := newWriter(2 * limit)
		w.Full(s.lanes, s.rows(0, slot), slot)
		full := w.Len()
		s.write(w, slot)
		require.LessOrEqual(t, max(full, w.Len()-full), limit)

		r, now := newReader(w.Bytes()), make([]int32, len(s.lanes))
		r.Full(s.lanes, now)
		require.Equal(t, s.values[0], now)
		require.Equal(t, s.values[0], s.read(r))
		require.NoError(t, r.Err())
		require.Equal(t, -w.Len()&7, r.Left())

		r.Reset(w.Bytes()[:len(w.Bytes())-1])
		r.Full(s.lanes, now)
		s.read(r)
		require.ErrorIs(t, r.Err(), codec.ErrTruncated)
	})
}

func TestMovementRoundTrips(t *testing.T) {
	for _, load := range workloads {
		rec := record(load.move, load.fields, 30)
		want := rec.byEntity()
		for _, ages := range someAges {
			w, got := rec.writer(), rec.byEntity()
			for _, frame := range got[firstFrame:] {
				clear(frame)
			}
			rec.encode(w, ages)
			rec.decode(newReader(w.Bytes()), ages, got)
			require.Equal(t, want, got, "%s at ages %v", load.name, ages)
		}
	}
}

// The wildest misses in either direction must not push a lane's level off the tables.
func TestExtremeSurprisesRoundTrip(t *testing.T) {
	const lanes = 8
	histories := [][]int32{{0, 0, 0, 0}, {math.MinInt32, 0, 0, 0}, {0, 0, math.MinInt32, math.MinInt32}}
	for _, ages := range someAges {
		for _, kind := range []codec.Kind{codec.Discrete, codec.Linear, codec.Angle, codec.Float, codec.Rate} {
			for _, history := range histories {
				for _, last := range histories {
					s := sample{ages: ages}
					for range lanes - 1 {
						s.add(codec.Lane{Bits: 32, Kind: kind}, history...)
					}
					s.add(codec.Lane{Bits: 32, Kind: kind}, last...)
					w := newWriter(codec.MaxBits(s.lanes))
					s.write(w, 0)
					require.Equal(t, s.values[0], s.read(newReader(w.Bytes())))
				}
			}
		}
	}
}

func TestComponentWithoutLanes(t *testing.T) {
	s := sample{ages: usualAges}
	assert.Equal(t, 1, s.bits())
	assert.Empty(t, s.read(newReader([]byte{0xff})))
}

func TestCodingDoesNotAllocate(t *testing.T) {
	rec := record(player, slices.Concat(pose, velocity, exact, stance), 2)
	w, r, frames := rec.writer(), new(codec.Reader), rec.byEntity()
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		w.Truncate(0)
		rec.encode(w, usualAges)
		r.Reset(w.Bytes())
		rec.decode(r, usualAges, frames)
	}))
}
