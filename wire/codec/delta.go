package codec

// Ages says how many frames before the coded one each baseline is: strictly
// rising, from 1 to 31. Trailing zeros stand for absent baselines.
type Ages [3]uint8

// A Predictor extrapolates from baselines of given Ages.
type Predictor struct{ ages Ages }

// NewPredictor returns the Predictor for ages.
func NewPredictor(ages Ages) Predictor { return Predictor{ages} }

// Delta writes the component of the entity in the given slot against its baselines.
func (w *Writer) Delta(lanes []Lane, _ *Predictor, now []Row, base *[3][]Row, slot int) {
	var changed int32
	for i := range lanes {
		changed |= now[i][slot] ^ base[0][i][slot]
	}
	w.Bool(changed != 0)
	if changed == 0 {
		return
	}
	for i, lane := range lanes {
		miss := (now[i][slot] - base[0][i][slot]) << (32 - lane.Bits) >> (32 - lane.Bits)
		w.Gamma(uint32(miss<<1 ^ miss>>31))
	}
}

// Delta reads what [Writer.Delta] wrote.
func (r *Reader) Delta(lanes []Lane, _ *Predictor, now []int32, base *[3][]int32) {
	changed := r.Bool()
	for i, lane := range lanes {
		var z uint32
		if changed {
			z = r.Gamma()
		}
		now[i] = (base[0][i] + (int32(z>>1) ^ -int32(z&1))) & int32(mask(uint(lane.Bits)))
	}
}

// MaxBits returns the most bits that Full or Delta writes for lanes.
func MaxBits(lanes []Lane) int {
	n := 1
	for _, lane := range lanes {
		n += 2*int(lane.Bits) + 1
	}
	return n
}
