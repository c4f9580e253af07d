package web

import (
	"context"
	"sync"
	"time"

	"github.com/tickwire/tickwire/netio"
)

const (
	// inboxSlots holds the inputs that TCP delivers in a rush after a quarter of a second's stall.
	inboxSlots = 16
	// outboxSlots holds a tick or two of an ordinary game, and no history.
	outboxSlots = 8
)

type packet struct {
	at    time.Duration
	size  int
	bytes [netio.MaxDatagram]byte
}

func (p *packet) data() []byte { return p.bytes[:p.size] }

func (p *packet) set(at time.Duration, data []byte) { p.at, p.size = at, copy(p.bytes[:], data) }

// ring is a queue that keeps the newest packets. Its lock is held only for a copy.
type ring struct {
	mu         sync.Mutex
	slots      []packet
	head, tail uint64
}

func newRing(slots int) *ring { return &ring{slots: make([]packet, slots)} }

func (r *ring) slot(index uint64) *packet { return &r.slots[index%uint64(len(r.slots))] }

func (r *ring) push(at time.Duration, data []byte) (droppedOldest bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if droppedOldest = r.tail-r.head == uint64(len(r.slots)); droppedOldest {
		r.head++
	}
	r.slot(r.tail).set(at, data)
	r.tail++
	return droppedOldest
}

func (r *ring) pop(into *packet) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.head == r.tail {
		return false
	}
	oldest := r.slot(r.head)
	into.set(oldest.at, oldest.data())
	r.head++
	return true
}

// carrier is a WebSocket or a WebTransport session. Closing it ends both calls.
type carrier interface {
	// read returns the next packet, which is valid until the next call.
	read() ([]byte, error)
	// write may wait for the network.
	write(packet []byte) error
}

// outbox stands between a sender that must not wait and a carrier that may.
type outbox struct {
	ring   *ring
	filled chan struct{}
}

func newOutbox(slots int) outbox { return outbox{newRing(slots), make(chan struct{}, 1)} }

func (o outbox) send(packet []byte) (droppedOldest bool) {
	defer notify(o.filled)
	return o.ring.push(0, packet)
}

// pump writes packets until the carrier fails, or ctx has ended and none is left.
func (o outbox) pump(ctx context.Context, to carrier) {
	var next packet
	for open := true; open; {
		select {
		case <-o.filled:
		case <-ctx.Done():
			open = false
		}
		for o.ring.pop(&next) {
			if to.write(next.data()) != nil {
				return
			}
		}
	}
}
