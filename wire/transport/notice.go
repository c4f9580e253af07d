package transport

import "time"

// notice is a number that the server tells its client until that is acknowledged.
type notice struct {
	value  uint64
	seq    uint64 // of the latest packet that carried it
	sentAt time.Duration
	owed   bool
}

// Announce has the server's end deliver a number to the client's [Conn.Notice],
// reliably and beside the payloads. Zero is no notice.
func (c *Conn) Announce(value uint64) { c.notice = notice{value: value, owed: value != 0} }

// Notice returns the latest number announced, or zero.
func (c *Conn) Notice() uint64 { return c.notice.value }

func (c *Conn) noticeDue(now time.Duration) bool {
	n := &c.notice
	n.owed = n.owed && !c.Acked(n.seq)
	return n.owed && now-n.sentAt > c.RTT()+sweepInterval
}

func (c *Conn) sendNotice(now time.Duration, out Sender) {
	if n := &c.notice; n.owed {
		var argument [probeSize]byte
		le.PutUint64(argument[:], n.value)
		n.seq, n.sentAt = c.NextSeq(), now
		c.sendControl(now, c.addr, controlNotice, argument[:], out)
	}
}
