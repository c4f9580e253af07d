package codec_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tickwire/tickwire/wire/codec"
)

// A field is a lane, and the way to fill it from a body.
type field struct {
	codec.Lane
	of func(*body) int32
}

func stepped(kind codec.Kind, width uint8, perUnit float64, of func(*body) float64) field {
	return field{codec.Lane{Bits: width, Kind: kind}, func(b *body) int32 {
		return int32(int64(math.Round(of(b)*perUnit)+math.Ldexp(1, int(width)-1)) & (1<<width - 1))
	}}
}

func axes(of func(axis int) field) []field { return []field{of(0), of(1), of(2)} }

// position spans ±512 m in 1<<shift steps a metre.
func position(shift uint8) []field {
	return axes(func(axis int) field {
		return stepped(codec.Linear, 11+shift, float64(int(1)<<shift), func(b *body) float64 { return b.pos[axis] })
	})
}

var (
	view = []field{
		stepped(codec.Angle, 10, 1024, func(b *body) float64 { return b.yaw }),
		stepped(codec.Angle, 10, 1024, func(b *body) float64 { return b.pitch }),
	}
	pose     = slices.Concat(position(6), view)
	velocity = axes(func(axis int) field {
		return stepped(codec.Rate, 10, 8, func(b *body) float64 { return b.vel[axis] })
	})
	exact = axes(func(axis int) field {
		return field{codec.Lane{Bits: 32, Kind: codec.Float}, func(b *body) int32 {
			return int32(math.Float32bits(float32(b.pos[axis])))
		}}
	})
	stance = []field{
		stepped(codec.Discrete, 3, 8, func(b *body) float64 { return b.strafe }),
		stepped(codec.Discrete, 1, 1, func(b *body) float64 { return math.Ceil(min(b.pos[2], 1)) }),
	}
)

// A recording is one component of 64 entities, frame by frame.
type recording struct {
	lanes  []codec.Lane
	frames [][]codec.Row
}

// firstFrame is the first frame that has baselines of every age.
const firstFrame = 31

func record(move movement, fields []field, frames int) recording {
	rec := recording{frames: make([][]codec.Row, firstFrame+frames)}
	for _, f := range fields {
		rec.lanes = append(rec.lanes, f.Lane)
	}
	for frame := range rec.frames {
		rec.frames[frame] = make([]codec.Row, len(fields))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for slot := range len(codec.Row{}) {
		b := body{pos: [3]float64{200*rng.Float64() - 100, 200*rng.Float64() - 100}, yaw: rng.Float64()}
		for _, rows := range rec.frames {
			move(&b, rng)
			for i, f := range fields {
				rows[i][slot] = f.of(&b)
			}
		}
	}
	return rec
}

func (rec recording) records() int { return (len(rec.frames) - firstFrame) * len(codec.Row{}) }

// baselines picks by age, and repeats the last baseline for the absent ones.
func baselines[T any](frames []T, frame int, ages codec.Ages) [3]T {
	return [3]T{frames[frame-int(ages[0])], frames[frame-int(max(ages[0], ages[1]))], frames[frame-int(slices.Max(ages[:]))]}
}

func (rec recording) writer() *codec.Writer {
	return newWriter(rec.records() * codec.MaxBits(rec.lanes))
}

func (rec recording) encode(w *codec.Writer, ages codec.Ages) {
	p := codec.NewPredictor(ages)
	for frame := firstFrame; frame < len(rec.frames); frame++ {
		now, base := rec.frames[frame], baselines(rec.frames, frame, ages)
		for slot := range len(codec.Row{}) {
			w.Delta(rec.lanes, &p, now, &base, slot)
		}
	}
}

// byEntity returns the frames as a client holds them, each entity's lanes together.
func (rec recording) byEntity() [][]int32 {
	frames := make([][]int32, len(rec.frames))
	for frame, rows := range rec.frames {
		for slot := range len(codec.Row{}) {
			for i := range rows {
				frames[frame] = append(frames[frame], rows[i][slot])
			}
		}
	}
	return frames
}

// decode fills frames from firstFrame on, each from those before it.
func (rec recording) decode(r *codec.Reader, ages codec.Ages, frames [][]int32) {
	p := codec.NewPredictor(ages)
	for frame := firstFrame; frame < len(frames); frame++ {
		now, base := frames[frame], baselines(frames, frame, ages)
		for at := 0; at < len(now); at += len(rec.lanes) {
			r.Delta(rec.lanes, &p, now[at:], &[3][]int32{base[0][at:], base[1][at:], base[2][at:]})
		}
	}
}

// meanBits returns the size of the mean record.
func (rec recording) meanBits(ages codec.Ages) float64 {
	w := rec.writer()
	rec.encode(w, ages)
	return float64(w.Len()) / float64(rec.records())
}

// plainBits is meanBits for the usual delta coder: a bit for whether the component
// changed, and then each lane's difference from the newest baseline, in Exp-Golomb.
func (rec recording) plainBits(ages codec.Ages) float64 {
	total := rec.records()
	for frame := firstFrame; frame < len(rec.frames); frame++ {
		now, base := rec.frames[frame], rec.frames[frame-int(ages[0])]
		for slot := range len(codec.Row{}) {
			size := 0
			for i, lane := range rec.lanes {
				d := int64((now[i][slot] - base[i][slot]) << (32 - lane.Bits) >> (32 - lane.Bits))
				size += 2*bits.Len64(uint64(d<<1^d>>63)+1) - 1
			}
			if size > len(rec.lanes) {
				total += size
			}
		}
	}
	return float64(total) / float64(rec.records())
}

var workloads = []struct {
	name   string
	move   movement
	fields []field
}{
	{"player", player, pose},
	{"player-position", player, position(6)},
	{"player-view", player, view},
	{"player-velocity", player, velocity},
	{"player-stance", player, stance},
	{"player-exact", player, exact},
	{"walker", walker, pose},
	{"walker-coarse", walker, position(3)},
	{"vehicle", vehicle, pose},
	{"vehicle-fine", vehicle, position(10)},
	{"projectile", projectile, pose},
	{"debris", debris, pose},
	{"aircraft", aircraft, pose},
	{"unit", unit, pose},
	{"boat", boat, pose},
	{"boat-fine", boat, position(10)},
	{"boat-exact", boat, exact},
	{"aircraft-exact", aircraft, exact},
	{"unit-velocity", unit, velocity},
	{"insect", insect, pose},
	{"insect-velocity", insect, velocity},
}

var (
	usualAges = codec.Ages{2, 3, 4}
	someAges  = []codec.Ages{{1, 2, 3}, usualAges, {6, 7, 8}, {4, 8, 12}, {3, 5, 6}, {2, 3}, {2}}
)
