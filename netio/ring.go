package netio

import (
	"net/netip"
	"sync/atomic"
	"time"
)

const (
	// batchSize is the most datagrams that one system call moves.
	batchSize = 64
	// slotBytes is above MaxDatagram, so that an oversize datagram shows as one.
	slotBytes = MaxDatagram + 2
)

// slot holds one datagram.
type slot struct {
	bytes   *[slotBytes]byte
	size    int
	peer    netip.AddrPort
	arrived time.Duration
}

func (s *slot) room() []byte     { return s.bytes[:] }
func (s *slot) datagram() []byte { return s.bytes[:s.size] }

// ring is a bounded queue of datagrams, for one producer and one consumer at a
// time. Both work on slots in place.
type ring struct {
	slots      []slot // a power of two of them
	head, tail atomic.Int64
}

func newRing(size int) *ring {
	r := &ring{slots: make([]slot, size)}
	slab := make([][slotBytes]byte, size) // free of pointers, so the collector skips it
	for i := range r.slots {
		r.slots[i].bytes = &slab[i]
	}
	return r
}

func (r *ring) at(index int64) *slot { return &r.slots[index&int64(len(r.slots)-1)] }

// The producer fills vacant slots and commits them.
func (r *ring) free() int          { return len(r.slots) - r.waiting() }
func (r *ring) vacant(i int) *slot { return r.at(r.tail.Load() + int64(i)) }
func (r *ring) commit(n int)       { r.tail.Add(int64(n)) }

// The consumer reads queued slots and releases them.
func (r *ring) waiting() int       { return int(r.tail.Load() - r.head.Load()) }
func (r *ring) queued(i int) *slot { return r.at(r.head.Load() + int64(i)) }
func (r *ring) release(n int)      { r.head.Add(int64(n)) }

// push queues a datagram, cut to slotBytes, in a ring that has a free slot.
// Copying a datagram that was built in that slot costs nothing.
func (r *ring) push(arrived time.Duration, peer netip.AddrPort, datagram []byte) {
	slot := r.vacant(0)
	slot.arrived, slot.peer, slot.size = arrived, peer, copy(slot.room(), datagram)
	r.commit(1)
}
