package codec

const (
	// runLanes is the most lanes that are coded in one run. A longer component is
	// halved, so that its resting parts cost a bit each.
	runLanes = 8
	// missBits is the most bits that one lane's miss takes.
	missBits = longBits + classes - 1
)

// Delta writes the component of the entity in the given slot as its miss from
// what p predicts. base holds the baselines, newest first; the caller fills absent
// ones with the last one present. Delta panics if slot is not in 0..63, or if now
// or a baseline has fewer rows than there are lanes.
func (w *Writer) Delta(lanes []Lane, p *Predictor, now []Row, base *[3][]Row, slot int) {
	n := len(lanes)
	now, b0, b1, b2 := now[:n], base[0][:n], base[1][:n], base[2][:n]
	_ = Row{}[slot]

	var moved, changed int32
	for i := 0; i < n && moved == 0; i++ {
		moved = (b0[i][slot] ^ b1[i][slot]) | (b0[i][slot] ^ b2[i][slot])
		changed |= b0[i][slot] ^ now[i][slot]
	}
	if moved == 0 {
		if w.Bool(changed != 0); changed == 0 {
			return
		}
	}
	switch {
	case n > runLanes:
		w.halves(lanes, p, now, base, slot)
	case useKernels && int(w.pos/8)+runLanes*missBits/8+Slack < len(w.buf):
		writeRun(w, &lanes[0], n, p, &now[0][slot], &b0[0][slot], &b1[0][slot], &b2[0][slot])
	default:
		w.run(lanes, p, now, base, slot)
	}
}

func (w *Writer) halves(lanes []Lane, p *Predictor, now []Row, base *[3][]Row, slot int) {
	half := len(lanes) / 2
	w.Delta(lanes[:half], p, now, base, slot)
	w.Delta(lanes[half:], p, now[half:], &[3][]Row{base[0][half:], base[1][half:], base[2][half:]}, slot)
}

func (w *Writer) run(lanes []Lane, p *Predictor, now []Row, base *[3][]Row, slot int) {
	mood, class, kind := p.mood, uint(0), Discrete
	for i, lane := range lanes {
		if lane.Kind != kind {
			class, kind = 0, lane.Kind
		}
		b0 := base[0][i][slot]
		step, bend := p.history(lane, b0, base[1][i][slot], base[2][i][slot])
		rule := p.rule(lane, step, bend)
		code := rule.code(mood, class)

		class = w.miss(code, lane.wrap(now[i][slot]-b0-p.move(rule.style, step, bend)))
		mood += int(code.words[class].nudge)
	}
}

// miss writes a miss as a word for its class, and then its digits.
func (w *Writer) miss(c *code, miss int32) (class uint) {
	class = uint(classOf(miss))
	word := c.words[class]
	digits := uint64(miss+miss>>31) & mask(class) // ones' complement
	w.Bits(digits<<(word.length&63)|uint64(word.bits), uint(word.length)+class)
	return class
}

// Delta reads what [Writer.Delta] wrote with the same lanes, ages and baselines.
// Whatever the input, the results fit their lanes if the baselines do. It panics
// if now or a baseline is shorter than lanes.
func (r *Reader) Delta(lanes []Lane, p *Predictor, now []int32, base *[3][]int32) {
	n := len(lanes)
	now, b0, b1, b2 := now[:n], base[0][:n], base[1][:n], base[2][:n]

	var moved int32
	for i := 0; i < n && moved == 0; i++ {
		moved = (b0[i] ^ b1[i]) | (b0[i] ^ b2[i])
	}
	switch {
	case moved == 0 && !r.Bool(), n == 0:
		copy(now, b0)
	case n > runLanes:
		r.halves(lanes, p, now, base)
	case useKernels:
		readRun(r, &lanes[0], n, p, &now[0], &b0[0], &b1[0], &b2[0])
	default:
		r.run(lanes, p, now, base)
	}
}

func (r *Reader) halves(lanes []Lane, p *Predictor, now []int32, base *[3][]int32) {
	half := len(lanes) / 2
	r.Delta(lanes[:half], p, now, base)
	r.Delta(lanes[half:], p, now[half:], &[3][]int32{base[0][half:], base[1][half:], base[2][half:]})
}

func (r *Reader) run(lanes []Lane, p *Predictor, now []int32, base *[3][]int32) {
	mood, class, kind := p.mood, uint(0), Discrete
	for i, lane := range lanes {
		if lane.Kind != kind {
			class, kind = 0, lane.Kind
		}
		b0 := base[0][i]
		step, bend := p.history(lane, b0, base[1][i], base[2][i])
		rule := p.rule(lane, step, bend)
		code := rule.code(mood, class)

		var miss int32
		miss, class = r.miss(code)
		now[i] = lane.add(b0, p.move(rule.style, step, bend)+miss)
		mood += int(code.words[class].nudge)
	}
}

func (r *Reader) miss(c *code) (miss int32, class uint) {
	input := r.peek()
	if class = uint(c.classes[input&escape]); class >= classes {
		class = uint(input>>shortBits&31) + 1
	}
	length, ones := uint(c.words[class].length), int64(mask(class))
	r.pos += length + class
	digits := int64(input>>(length&63)) & ones
	return int32(digits - ones&((2*digits-ones)>>63)), class // a clear top digit means negative
}

// MaxBits returns the most bits that Full or Delta writes for lanes.
func MaxBits(lanes []Lane) int {
	if n := len(lanes); n > runLanes {
		return 1 + MaxBits(lanes[:n/2]) + MaxBits(lanes[n/2:])
	}
	total := 1
	for _, lane := range lanes {
		total += longBits + int(lane.Bits)
	}
	return total
}
