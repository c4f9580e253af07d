package codec

// groupLanes is the most lanes that are coded in a run. A longer component is
// halved, so that its resting parts cost a bit each.
const groupLanes = 8

// Delta writes the component of the entity in the given slot as its miss from
// what p predicts. base holds the baselines, newest first; the caller fills absent
// ones with the last one present. Delta panics if slot is not in 0..63, or if now
// or a baseline has fewer rows than there are lanes.
func (w *Writer) Delta(lanes []Lane, p *Predictor, now []Row, base *[3][]Row, slot int) {
	n := len(lanes)
	now, b0, b1, b2 := now[:n], base[0][:n], base[1][:n], base[2][:n]
	_ = Row{}[slot]

	var changed int32
	still := 0
	for ; still < n && (b0[still][slot]^b1[still][slot])|(b0[still][slot]^b2[still][slot]) == 0; still++ {
		changed |= now[still][slot] ^ b0[still][slot]
	}
	if still == n {
		if w.Bool(changed != 0); changed == 0 {
			return
		}
	}
	if n > groupLanes {
		w.Delta(lanes[:n/2], p, now, base, slot)
		w.Delta(lanes[n/2:], p, now[n/2:], &[3][]Row{b0[n/2:], b1[n/2:], b2[n/2:]}, slot)
		return
	}

	var pending uint64
	var used uint
	mood, last, kind := p.mood, &firstWord, lanes[0].Kind
	for i, lane := range lanes {
		if lane.Kind != kind {
			last, kind = &freshWord, lane.Kind
		}
		step, bend := p.history(lane, b0[i][slot], b1[i][slot], b2[i][slot])
		rule := p.rule(lane, step, bend)
		miss := lane.wrap(now[i][slot] - b0[i][slot] - p.move(rule.style, step, bend))
		class := uint(classOf(miss))
		last = &last.choose(rule, mood).words[class]
		mood += int(last.nudge)

		size := uint(last.length) + class
		if used+size > maxRun {
			w.Bits(pending, used)
			pending, used = 0, 0
		}
		pending |= (uint64(miss+miss>>31)&mask(class)<<(last.length&63) | uint64(last.bits)) << (used & 63)
		used += size
	}
	w.Bits(pending, used)
}

// Delta reads what [Writer.Delta] wrote with the same lanes, ages and baselines.
// Whatever the input, the results fit their lanes if the baselines do. It panics
// if now or a baseline is shorter than lanes.
func (r *Reader) Delta(lanes []Lane, p *Predictor, now []int32, base *[3][]int32) {
	n := len(lanes)
	now, b0, b1, b2 := now[:n], base[0][:n], base[1][:n], base[2][:n]

	still := 0
	for still < n && (b0[still]^b1[still])|(b0[still]^b2[still]) == 0 {
		still++
	}
	if still == n && !r.Bool() {
		copy(now, b0)
		return
	}
	if n > groupLanes {
		r.Delta(lanes[:n/2], p, now, base)
		r.Delta(lanes[n/2:], p, now[n/2:], &[3][]int32{b0[n/2:], b1[n/2:], b2[n/2:]})
		return
	}
	if n == 0 {
		return
	}

	window, used := r.peek(), uint(0)
	mood, last, kind := p.mood, &firstWord, lanes[0].Kind
	for i, lane := range lanes {
		if lane.Kind != kind {
			last, kind = &freshWord, lane.Kind
		}
		step, bend := p.history(lane, b0[i], b1[i], b2[i])
		rule := p.rule(lane, step, bend)
		guess := b0[i] + p.move(rule.style, step, bend)
		code := last.choose(rule, mood)
		class := uint(code.classes[window&escape])
		if class >= classes {
			class = uint(window>>shortBits&31) + 1
		}
		last = &code.words[class]
		mood += int(last.nudge)

		size := uint(last.length) + class
		if used += size; used > maxRun-longBits {
			r.pos += used - size
			window, used = r.peek(), size
		}
		ones := int64(mask(class))
		miss := int64(window>>(last.length&63)) & ones
		miss -= ones & ((2*miss - ones) >> 63) // a clear top bit means negative
		window >>= size & 63
		now[i] = int32(uint32(guess+int32(miss)) << (-lane.Bits & 31) >> (-lane.Bits & 31))
	}
	r.pos += used
}

// MaxBits returns the most bits that Full or Delta writes for lanes.
func MaxBits(lanes []Lane) int {
	if n := len(lanes); n > groupLanes {
		return 1 + MaxBits(lanes[:n/2]) + MaxBits(lanes[n/2:])
	}
	total := 1
	for _, lane := range lanes {
		total += longBits + int(lane.Bits)
	}
	return total
}
