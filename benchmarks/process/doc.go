// Package process measures whole servers: real processes, under real clients on loopback.
// The figures include the kernel's work, and need Linux, taskset and two idle cores.
//
//	go test -bench . -benchtime 1x ./benchmarks/process -watch 1m
package process
