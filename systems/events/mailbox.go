package events

import (
	"errors"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

var (
	// ErrTooFast is the error of sending an event more often than its guard allows.
	ErrTooFast = errors.New("event not sent: it is over its rate limit")
	// ErrBacklog is the error of sending an event while too many still wait for the link.
	ErrBacklog = errors.New("event not sent: too many are waiting")
)

// Mailbox is a client's end of its events.
type Mailbox struct {
	// Deliver takes each event that arrives, as a pointer to it.
	Deliver func(info *ecs.EventInfo, value unsafe.Pointer)

	events    []ecs.EventInfo
	limits    Limits
	order     order
	allowance allowance

	lane       stream.Sender
	arena      arena
	unreliable []encoded
}

// NewMailbox returns an empty mailbox.
func NewMailbox(game *ecs.Game) *Mailbox {
	return &Mailbox{events: game.Events(), limits: LimitsOf(game), order: make(order, len(game.Events())), allowance: make(allowance, len(game.ClientEvents()))}
}

// Send queues an event for the server, unless the server would refuse it.
func (m *Mailbox) Send(now time.Duration, info *ecs.EventInfo, value unsafe.Pointer) error {
	if len(m.unreliable) == 0 {
		m.arena = m.arena[:0]
	}
	e, err := m.arena.add(info, value, m.limits.FromClient)
	if err != nil {
		return err
	}
	var r codec.Reader
	r.Reset(m.arena.bytes(e))
	r.Gamma()
	err = info.Message.Read(&r, reflect.New(info.Message.Type).UnsafePointer(), false)
	switch {
	case err != nil:
	case m.lane.Backlog() > backlogOf(m.limits.FromClient)/2 && info.IsReliable(), len(m.unreliable) == maxWaiting:
		err = ErrBacklog
	case !m.allowance.take(now, info, info.Burst):
		err = ErrTooFast
	case info.IsReliable():
		m.lane.Queue(m.arena.bytes(e))
	default:
		m.unreliable = append(m.unreliable, e)
		return nil
	}
	m.arena = m.arena[:e.start]
	return err
}

// Write adds waiting events to a payload, until it is room bits long. The rest wait for the next.
func (m *Mailbox) Write(w *codec.Writer, conn *transport.Conn, room int) {
	written := 0
	for ; written < len(m.unreliable) && (written == 0 || w.Len()+stream.TagBits+m.unreliable[written].bits <= room/2); written++ {
		m.arena.writeUnreliable(w, m.unreliable[written])
	}
	m.unreliable = slices.Delete(m.unreliable, 0, written)
	for m.lane.Settle(conn); m.lane.Ready() && room-w.Len() >= stream.MinChunkBits; {
		m.lane.Write(w, stream.EventLane, room-w.Len(), conn.NextSeq())
	}
}

// ReadUnreliable reads a section that follows its tag, in the packet numbered seq.
func (m *Mailbox) ReadUnreliable(r *codec.Reader, seq uint64) error { return m.read(r, false, seq) }

// Drain delivers the reliable events that have arrived whole.
func (m *Mailbox) Drain(lane *stream.Receiver) error {
	for {
		message, err := lane.Peek(m.limits.FromServer + framing)
		if message == nil {
			return err
		}
		lane.Pop()
		var r codec.Reader
		r.Reset(message)
		if err := m.read(&r, true, 0); err != nil {
			return err
		}
	}
}

func (m *Mailbox) read(r *codec.Reader, reliable bool, seq uint64) error {
	info, err := readType(r, m.events, reliable)
	if err != nil {
		return err
	}
	value := reflect.New(info.Message.Type).UnsafePointer()
	if err = info.Message.Read(r, value, true); err == nil && (reliable || m.order.admits(info, seq)) {
		m.Deliver(info, value)
	}
	return err
}
