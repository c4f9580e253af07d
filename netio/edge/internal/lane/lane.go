package lane

import "time"

// Fresh is how long a packet is worth sending again.
const Fresh = 100 * time.Millisecond

const (
	keptPackets = 8 // as many as an ask has bits
	numberSize  = 2
	askSize     = numberSize + 1
)

// Lane is one end of a flow's first hop. It numbers and keeps what it sends, and
// asks for what it misses. Only Tag needs setting. A datagram that it passes to
// write is valid during that call.
type Lane struct {
	Tag uint32

	inbound inbound
	next    uint16
	ask     [HeaderSize + askSize]byte
	kept    [keptPackets]kept
}

type kept struct {
	sent    time.Duration
	number  uint16
	resends int // that are left
	size    int
	bytes   [HeaderSize + numberSize + MaxPacket]byte
}

// Send writes a packet, unless it is empty or larger than [MaxPacket].
func (l *Lane) Send(now time.Duration, packet []byte, write func([]byte)) {
	if len(packet) == 0 || len(packet) > MaxPacket {
		return
	}
	k := &l.kept[l.next%keptPackets]
	datagram := append(le.AppendUint16(Append(k.bytes[:0], Data, l.Tag), l.next), packet...)
	k.sent, k.number, k.resends, k.size = now, l.next, maxAsks, len(datagram)
	l.next++
	write(datagram)
}

// Receive takes the body of a [Data], [Resent] or [Ask], and returns the packet
// in it, unless that has come before.
func (l *Lane) Receive(now time.Duration, kind Kind, body []byte, write func([]byte)) (packet []byte, ok bool) {
	switch size := len(body) - numberSize; {
	case kind == Ask && len(body) == askSize:
		l.resend(now, le.Uint16(body), body[numberSize], write)
	case (kind == Data || kind == Resent) && size > 0 && size <= MaxPacket:
		if l.inbound.accept(now, le.Uint16(body), kind == Resent) {
			l.askIfDue(now, write)
			return body[numberSize:], true
		}
	}
	return nil, false
}

func (l *Lane) resend(now time.Duration, newest uint16, wanted uint8, write func([]byte)) {
	for back := keptPackets - 1; back >= 0; back-- {
		number := newest - uint16(back)
		k := &l.kept[number%keptPackets]
		if wanted>>back&1 != 0 && k.number == number && k.resends > 0 && now-k.sent < Fresh {
			k.resends--
			k.bytes[0] = byte(Resent)
			write(k.bytes[:k.size])
		}
	}
}

// Update asks for the packets that are missing or overdue.
func (l *Lane) Update(now time.Duration, write func([]byte)) {
	l.inbound.suspect(now)
	l.askIfDue(now, write)
}

func (l *Lane) askIfDue(now time.Duration, write func([]byte)) {
	if wanted := l.inbound.due(now); wanted != 0 {
		write(l.asking(wanted))
	}
}

func (l *Lane) asking(wanted uint8) []byte {
	return append(le.AppendUint16(Append(l.ask[:0], Ask, l.Tag), l.inbound.expected), wanted)
}

// KeepAlive returns a datagram that asks for nothing.
func (l *Lane) KeepAlive() []byte { return l.asking(0) }

// Lossy reports whether a packet went missing lately. Otherwise Update has nothing to do.
func (l *Lane) Lossy(now time.Duration) bool { return now < l.inbound.lossyUntil }
