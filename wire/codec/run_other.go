//go:build !amd64 || purego

package codec

const useKernels = false

func writeRun(*Writer, *Lane, int, *Predictor, *int32, *int32, *int32, *int32) { panic("unreachable") }
func readRun(*Reader, *Lane, int, *Predictor, *int32, *int32, *int32, *int32)  { panic("unreachable") }
