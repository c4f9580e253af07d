package link

import (
	"slices"
	"time"
)

const (
	maxInFlight = 4096
	bufferBytes = 1150 // the largest game datagram, so that any buffer fits the next
)

// queue holds copies of datagrams in order of arrival, and reuses their buffers.
type queue struct {
	entries []entry // those before head are gone
	head    int
	free    [][]byte
	lent    []byte // what pop last returned
}

type entry struct {
	arrival  time.Duration
	datagram []byte
}

func (q *queue) push(arrival time.Duration, datagram []byte) {
	waiting := len(q.entries) - q.head
	if waiting == maxInFlight {
		return
	}
	if q.head > waiting {
		q.entries, q.head = slices.Delete(q.entries, 0, q.head), 0
	}
	at := len(q.entries)
	for at > q.head && q.entries[at-1].arrival > arrival {
		at--
	}
	q.entries = slices.Insert(q.entries, at, entry{arrival, append(q.buffer(), datagram...)})
}

func (q *queue) buffer() []byte {
	last := len(q.free) - 1
	if last < 0 {
		return make([]byte, 0, bufferBytes)
	}
	buffer := q.free[last]
	q.free = q.free[:last]
	return buffer[:0]
}

func (q *queue) next() (time.Duration, bool) {
	if q.head == len(q.entries) {
		return 0, false
	}
	return q.entries[q.head].arrival, true
}

func (q *queue) pop() []byte {
	if q.lent != nil {
		q.free = append(q.free, q.lent)
	}
	q.lent = q.entries[q.head].datagram
	q.head++
	return q.lent
}
