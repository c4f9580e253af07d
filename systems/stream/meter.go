package stream

import "time"

// meter measures a rate over whole spans of about a second.
type meter struct {
	since            time.Duration
	bytes, perSecond int
}

func (m *meter) advance(now time.Duration) {
	if span := now - m.since; m.since == 0 || span >= time.Second {
		m.since, m.bytes, m.perSecond = now, 0, int(float64(m.bytes)/max(span, time.Second).Seconds())
	}
}

// Throughput returns the bytes that the client was sent in its last whole
// second, with IP and UDP headers; zero before there has been one.
func (p *Peer) Throughput() int { return p.meter.perSecond }

// SectionBits returns the size of all sections written so far, which leaves out
// each packet's frame number, padding, seal and headers.
func (o *Outbox) SectionBits() uint64 { return o.sectionBits + uint64(o.Len()) }
