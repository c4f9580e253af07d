package simd

import "unsafe"

// Prefetch asks the processor to bring a value into its cache, without waiting
// for it. It changes no result, and does nothing where there is no assembly.
func Prefetch[T any](value *T) { prefetch((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value)) }
