package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyPagesThatTheFileCanRestoreAreGivenBack(t *testing.T) {
	mapping := func(head, anonymous, swap string) string {
		return head + "\nRss: 64 kB\nAnonymous: " + anonymous + " kB\nSwap: " + swap + " kB\nVmFlags: rd mr\n"
	}
	smaps := mapping("1000-2000 r-xp 00000000 fe:00 7   /my games/run", "0", "0") +
		mapping("2000-3000 r--p 00001000 fe:00 7   /my games/run", "4", "0") + // relocated
		mapping("3000-4000 r--p 00002000 fe:00 7   /my games/run", "0", "4") + // likewise, and swapped out
		mapping("4000-5000 rw-p 00003000 fe:00 7   /my games/run", "0", "0") +
		mapping("5000-6000 r--p 00000000 00:00 0", "0", "0") +
		mapping("6000-7000 r-xp 00000000 fe:00 8   /lib/libc.so.6", "0", "0") +
		mapping("7000-9000 r--p 00004000 fe:00 7   /my games/run", "0", "0")
	assert.Equal(t, []addressRange{{0x1000, 0x2000}, {0x7000, 0x9000}}, pristine(smaps, "/my games/run"))
	assert.Empty(t, pristine(smaps, ""))
}
