package transport

// NextSeq returns the number that the next [Conn.Send] will give its packet.
func (c *Conn) NextSeq() uint64 { return c.outbox.sent + 1 }
