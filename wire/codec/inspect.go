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
	// A lane's code depends only on the lanes before it, so its size is what it adds to theirs.
	var w Writer
	var scratch [runLanes*missBits/8 + 1 + Slack]byte
	for i := range lanes {
		before := w.Len()
		w.Reset(scratch[:])
		w.run(lanes[:i+1], p, now, base, slot)
		sizes[i] += w.Len() - before
	}
}
