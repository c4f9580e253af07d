// Package replay records a match at its world's boundary, and runs it again with no network.
//
// A [Recorder] turns what enters a world into blocks, on the tick. An [Encoder]
// turns blocks into a file's bytes, off it. [Open] reads those, and a [Player]
// runs them, checking a hash of every field on every tick. Nothing here does
// I/O. docs/replays.md gives the rules that a game must keep, and the format.
package replay
