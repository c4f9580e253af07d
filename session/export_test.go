package session

import "testing"

// WorkInShifts makes every session that may spread its snapshots do so, until the test ends.
func WorkInShifts(t *testing.T) {
	usual := heavyWork
	heavyWork = 1
	t.Cleanup(func() { heavyWork = usual })
}
