//go:build !amd64 || purego

package codec

// Without kernels every run takes the Go path, and the compiler drops the calls to
// the two functions below.
const useKernels = false

func writeRun(*Writer, *Lane, int, *Predictor, *int32, *int32, *int32, *int32) { panic("unreachable") }
func readRun(*Reader, *Lane, int, *Predictor, *int32, *int32, *int32, *int32)  { panic("unreachable") }
