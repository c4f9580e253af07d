package codec

// narrowBits is the widest lane that is cheaper to send whole than as a change.
const narrowBits = 2

// IsStatus reports whether lanes are a few discrete ones, mostly bools and small
// enums. Those follow no trend, so [Writer.Status] beats [Writer.Delta] on them.
func IsStatus(lanes []Lane) bool {
	narrow := 0
	for _, lane := range lanes {
		if lane.Kind != Discrete {
			return false
		}
		if lane.Bits <= narrowBits {
			narrow++
		}
	}
	return len(lanes) <= runLanes && 2*narrow > len(lanes)
}

func statusCode() *code { return ladder[resting.at(discreteLevel)] }

// Status writes the component of the entity in the given slot against one baseline.
func (w *Writer) Status(lanes []Lane, now, b0 []Row, slot int) {
	changed := differ(len(lanes), now, b0, slot)
	if w.Bool(changed); changed {
		w.status(lanes, now, b0, slot)
	}
}

func differ(lanes int, a, b []Row, slot int) bool {
	var changed int32
	for i := range lanes {
		changed |= a[i][slot] ^ b[i][slot]
	}
	return changed != 0
}

func (w *Writer) status(lanes []Lane, now, b0 []Row, slot int) {
	for i, lane := range lanes {
		if lane.Bits <= narrowBits {
			w.Bits(uint64(now[i][slot]), uint(lane.Bits))
		} else {
			w.miss(statusCode(), lane.wrap(now[i][slot]-b0[i][slot]))
		}
	}
}

// Status reads what [Writer.Status] wrote.
func (r *Reader) Status(lanes []Lane, now, b0 []int32) {
	if !r.Bool() {
		copy(now, b0[:len(lanes)])
		return
	}
	for i, lane := range lanes {
		if lane.Bits <= narrowBits {
			now[i] = int32(r.Bits(uint(lane.Bits)))
		} else {
			miss, _ := r.miss(statusCode())
			now[i] = lane.add(b0[i], miss)
		}
	}
}
