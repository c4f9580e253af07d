package sight

// span is a closed range along one axis.
type span struct{ low, high float32 }

func (s span) width() float32      { return s.high - s.low }
func (s span) has(at float32) bool { return s.low <= at && at <= s.high }
func (s span) holds(o span) bool   { return s.low <= o.low && o.high <= s.high }
func (s span) meets(o span) bool   { return s.low <= o.high && o.low <= s.high }

// volume is a box, by axis.
type volume [3]span

// along returns the spans in the order that a screen on this axis has.
func (v *volume) along(axis int) volume {
	order := &across[axis]
	return volume{v[order[0]], v[order[1]], v[order[2]]}
}

func (v *volume) holds(o *volume) bool {
	return v[0].holds(o[0]) && v[1].holds(o[1]) && v[2].holds(o[2])
}

func (v *volume) meets(o *volume) bool {
	return v[0].meets(o[0]) && v[1].meets(o[1]) && v[2].meets(o[2])
}

// stretch lengthens v through o, if o touches it and covers its cross-section.
func (v *volume) stretch(axis int, o *volume) {
	a, b := across[axis][1], across[axis][2]
	if v[axis].meets(o[axis]) && o[a].holds(v[a]) && o[b].holds(v[b]) {
		v[axis] = span{min(v[axis].low, o[axis].low), max(v[axis].high, o[axis].high)}
	}
}
