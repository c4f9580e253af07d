//go:build !linux || purego

package netio_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/netio"
)

func TestFullRingDropsAndCounts(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client := dial(t, s.Addr())
	eventually(t, func() bool {
		for range 100 {
			client.send("unread")
		}
		return s.Stats().DroppedRingFull > 0
	})
	start(t, s, handler{})
	eventually(t, func() bool { return s.Stats().DatagramsIn >= 4096 })
	assert.Zero(t, s.Stats().DroppedOversize)
}
