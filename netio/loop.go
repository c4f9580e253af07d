package netio

import (
	"context"
	"runtime"
	"time"
)

const (
	// drainGrace is how long a drain may keep a due tick waiting.
	drainGrace = 2 * time.Millisecond
	// quietAfter is the silence after which gnet gets the socket back.
	quietAfter = time.Second
)

// loop is the state of one call of [Server.Run].
type loop struct {
	*Server
	handler     Handler
	schedule    schedule
	pace        pace
	lastArrival time.Duration
}

func newLoop(s *Server, h Handler) *loop {
	now := Now()
	return &loop{
		Server:   s,
		handler:  h,
		schedule: schedule{start: now, rate: int64(s.config.TickRate), maxCatchUp: int64(s.config.MaxCatchUp)},
		pace:     newPace(now, s.socket.capacity()),
	}
}

func (l *loop) run(ctx context.Context) error {
	alarm, err := newAlarm()
	if err != nil {
		return err
	}
	defer alarm.close()

	grace := min(drainGrace, time.Second/time.Duration(l.config.TickRate)/4)
	for ctx.Err() == nil {
		if err := l.failure(); err != nil {
			return err
		}
		began := Now()
		l.pace.drained(began, l.drain(l.schedule.due(), grace))
		l.tickIfDue()

		if wait := min(l.schedule.due(), l.pace.due()) - Now(); wait <= 0 {
			runtime.Gosched() // an overloaded loop must not shut out the rest of the process
		} else if err := alarm.sleep(wait); err != nil {
			return err
		}
	}
	return nil
}

// drain delivers what has arrived and returns how much that was. However much
// keeps coming, it ends once it has kept the tick that is due waiting for grace.
func (l *loop) drain(tickDue, grace time.Duration) (datagrams int) {
	began := Now()
	deadline := min(max(tickDue, began)+grace, began+maxDrainInterval)
	held := l.front.held.Load()
	for more := true; more; {
		more = held && l.socket.receive(l.in)
		datagrams += l.deliverBatch()
		more = (more || l.in.waiting() > 0) && Now() < deadline
	}
	l.flush()
	if held && datagrams == 0 && began-l.lastArrival > quietAfter {
		l.front.release()
	}
	return datagrams
}

func (l *loop) deliverBatch() int {
	batch := min(l.in.waiting(), batchSize)
	var datagrams, bytes int64
	for i := range batch {
		slot := l.in.queued(i)
		l.lastArrival = max(l.lastArrival, slot.arrived)
		if slot.size > MaxDatagram {
			l.counters.droppedOversize.Add(1)
			continue
		}
		datagrams++
		bytes += int64(slot.size)
		l.handler.Receive(l.lastArrival, slot.peer, slot.datagram())
	}
	l.in.release(batch)
	l.counters.datagramsIn.Add(datagrams)
	l.counters.bytesIn.Add(bytes)
	return batch
}

func (l *loop) tickIfDue() {
	now := Now()
	if now < l.schedule.due() {
		return
	}
	l.counters.ticksSkipped.Add(l.schedule.advance(now))
	l.handler.Tick(now)
	l.flush()
	l.counters.ticks.Add(1)
	if Now() > l.schedule.due() {
		l.counters.ticksLate.Add(1)
	}
}
