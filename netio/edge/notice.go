package edge

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

// A notice is sent several times, since nothing acknowledges it.
const noticeCopies, noticeInterval = 5, 25 * time.Millisecond

// notice is the news that a session has left a gate's server.
type notice struct {
	handle []byte
	copies int // still to send
	due    time.Duration
}

// Moved has every edge look a session's handle up again, and move its flows.
// Call it once the new route can be resolved, and go on calling [Gate.Update] for 150 ms.
func (g *Gate) Moved(now time.Duration, handle string) {
	if len(handle) <= lane.MaxPacket { // no edge takes a longer one
		g.notices = append(g.notices, notice{[]byte(handle), noticeCopies, now})
		g.notify(now)
	}
}

func (g *Gate) notify(now time.Duration) {
	for i := range g.notices {
		n := &g.notices[i]
		if now < n.due {
			continue
		}
		n.copies, n.due = n.copies-1, now+noticeInterval
		for _, in := range g.chosen {
			g.socket.Send(in.from, in.seal(g.scratch[:0], frame{kind: kindMoved, body: n.handle}))
		}
	}
	g.notices = slices.DeleteFunc(g.notices, func(n notice) bool { return n.copies == 0 })
}
