//go:build !purego

package codec

// WithoutKernels runs f on the Go twins of the assembly kernels.
func WithoutKernels(f func()) {
	defer func(was bool) { useKernels = was }(useKernels)
	useKernels = false
	f()
}
