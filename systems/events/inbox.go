package events

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// maxWaiting bounds a client's unreliable events between two ticks.
const maxWaiting = 256

// Inbox holds one client's events until the next tick, and holds it to their rates.
type Inbox struct {
	stats     *Stats
	events    []ecs.EventInfo
	limit     int
	lanes     [1]stream.Receiver
	order     order
	allowance allowance
	waiting   []received
	spare     [][]received // by event
}

type received struct {
	info  *ecs.EventInfo
	value reflect.Value // a pointer
	entry []byte        // for a journal
}

// NewInbox returns an empty inbox that counts in stats.
func NewInbox(game *ecs.Game, stats *Stats) *Inbox {
	events := game.ClientEvents()
	return &Inbox{
		stats: stats, events: events, limit: LimitsOf(game).FromClient,
		order: make(order, len(events)), allowance: make(allowance, len(events)), spare: make([][]received, len(events)),
	}
}

// ReadChunk reads a section that follows its tag. An error is a [transport.Reason] or a malformed section.
func (in *Inbox) ReadChunk(r *codec.Reader) error {
	if in.lanes[0].Waiting() > backlogOf(in.limit) {
		return transport.Flooding
	}
	return stream.ReadChunk(r, in.lanes[:])
}

// ReadUnreliable reads a section that follows its tag, in the packet numbered seq.
func (in *Inbox) ReadUnreliable(now time.Duration, r *codec.Reader, seq uint64) error {
	info, err := readType(r, in.events, false)
	if err != nil {
		return err
	}
	event, err := in.decode(r, info)
	switch {
	case err != nil:
		return err
	case !in.order.admits(info, seq):
		in.recycle(event)
	// Twice the burst, since jitter bunches what was sent evenly.
	case len(in.waiting) == maxWaiting || !in.allowance.take(now, info, 2*info.Burst):
		in.stats.Limited++
		in.recycle(event)
	default:
		in.waiting = append(in.waiting, event)
	}
	return nil
}

func (in *Inbox) decode(r *codec.Reader, info *ecs.EventInfo) (received, error) {
	event := received{info: info}
	if spare := &in.spare[info.ID]; len(*spare) > 0 {
		event, *spare = (*spare)[len(*spare)-1], (*spare)[:len(*spare)-1]
	} else {
		event.value = reflect.New(info.Message.Type)
	}
	start := *r
	err := info.Message.Read(r, event.pointer(), false)
	if err == nil {
		event.entry = appendEntry(event.entry[:0], info, &start, start.Left()-r.Left())
	}
	return event, err
}

func (e received) pointer() unsafe.Pointer { return e.value.UnsafePointer() }

func (in *Inbox) recycle(event received) {
	event.value.Elem().SetZero()
	in.spare[event.info.ID] = append(in.spare[event.info.ID], event)
}

// Idle reports whether nothing waits to be handled.
func (in *Inbox) Idle() bool { return len(in.waiting) == 0 && in.lanes[0].Waiting() == 0 }

// Handle gives the waiting events to their handlers. A reliable one that is over
// its rate waits its turn, and so do those behind it. An error is the client's fault.
func (in *Inbox) Handle(now time.Duration, w *ecs.World, from *ecs.Seat) error {
	for _, event := range in.waiting {
		in.handle(w, from, event)
	}
	in.waiting = in.waiting[:0]
	for lane := &in.lanes[0]; ; lane.Pop() {
		message, err := lane.Peek(in.limit + framing)
		if message == nil {
			return err
		}
		var r codec.Reader
		r.Reset(message)
		info, err := readType(&r, in.events, true)
		if err != nil || !in.allowance.take(now, info, info.Burst) {
			return err
		}
		event, err := in.decode(&r, info)
		if err != nil {
			return err
		}
		in.handle(w, from, event)
	}
}

func (in *Inbox) handle(w *ecs.World, from *ecs.Seat, event received) {
	if journal := w.Raw().Journal(); journal != nil {
		journal.Note(ecs.EntryEvent, from.ID(), event.entry)
	}
	w.Run(func(w *ecs.World) {
		if event.info.Handle(w, from, event.pointer()) {
			in.stats.Handled++
		} else {
			in.stats.Invalid++
		}
	})
	in.recycle(event)
}
