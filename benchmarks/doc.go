// Package benchmarks measures Tickwire from the outside, as a game would.
//
//	go test -bench . ./benchmarks
//
// docs/performance.md explains the workloads and holds the current figures.
package benchmarks
