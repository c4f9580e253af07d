//go:build !purego

package codec

import "golang.org/x/sys/cpu"

// useKernels is whether runs go to the assembly twins of Writer.run and
// Reader.run, which keep a run's state in registers and shift with BMI2.
var useKernels = cpu.X86.HasBMI2

// writeRun is Writer.run for n > 0 lanes, each a Row after the one before. It does
// not check that w has room.
//
//go:noescape
func writeRun(w *Writer, lanes *Lane, n int, p *Predictor, now, b0, b1, b2 *int32)

// readRun is Reader.run for n > 0 lanes.
//
//go:noescape
func readRun(r *Reader, lanes *Lane, n int, p *Predictor, now, b0, b1, b2 *int32)
