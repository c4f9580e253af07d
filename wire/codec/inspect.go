package codec

// DeltaSizes adds to sizes the bits that [Writer.Delta] spends on each lane. That
// leaves out only its flags for lanes at rest. It is slow, and meant for reports.
func DeltaSizes(sizes []int, lanes []Lane, p *Predictor, now []Row, base *[3][]Row, slot int) {
	if half := len(lanes) / 2; len(lanes) > runLanes {
		DeltaSizes(sizes, lanes[:half], p, now, base, slot)
		DeltaSizes(sizes[half:], lanes[half:], p, now[half:], &[3][]Row{base[0][half:], base[1][half:], base[2][half:]}, slot)
		return
	}
	resting := true
	for i := range lanes {
		value := now[i][slot]
		resting = resting && base[0][i][slot] == value && base[1][i][slot] == value && base[2][i][slot] == value
	}
	if resting {
		return
	}
	addSizes(sizes[:len(lanes)], func(w *Writer, n int) { w.run(lanes[:n], p, now, base, slot) })
}

// GuidedSizes is [DeltaSizes] for [Writer.Guided].
func GuidedSizes(sizes []int, g *Guide, p *Predictor, now, b0, v, v0 []Row, slot int) {
	if !g.still(v, v0, slot) || differ(len(g.axes), now, b0, slot) {
		addSizes(sizes[:len(g.axes)], func(w *Writer, n int) { w.axes(g, n, p, now, b0, v, v0, slot) })
	}
}

// StatusSizes is [DeltaSizes] for [Writer.Status].
func StatusSizes(sizes []int, lanes []Lane, now, b0 []Row, slot int) {
	if differ(len(lanes), now, b0, slot) {
		addSizes(sizes[:len(lanes)], func(w *Writer, n int) { w.status(lanes[:n], now, b0, slot) })
	}
}

// addSizes is given a function that writes the first n lanes. A lane's code
// depends only on the lanes before it, so its size is what it adds to theirs.
func addSizes(sizes []int, write func(w *Writer, n int)) {
	var w Writer
	scratch := make([]byte, len(sizes)*missBits/8+1+Slack)
	for i := range sizes {
		before := w.Len()
		w.Reset(scratch)
		write(&w, i+1)
		sizes[i] += w.Len() - before
	}
}
