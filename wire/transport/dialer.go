package transport

import (
	"io"
	"net/netip"
	"time"
)

const (
	dialTimeout   = 10 * time.Second
	retryInterval = 100 * time.Millisecond
	// cookiePatience is how long a cookie is tried before asking for another: the
	// server may have restarted, or our address changed.
	cookiePatience = time.Second
)

// Dialer is the client's side of one connection. To reconnect, make another.
type Dialer struct {
	// Patience is how long to wait between the server's challenge and the request,
	// which would replace a connection of the same player.
	Patience time.Duration

	server  netip.AddrPort
	secret  Secret
	request request
	conn    *Conn
	failure Reason // why the handshake ended without a connection
	drops   Drops

	deadline    time.Duration // zero until the first Update
	nextRetry   time.Duration
	cookieUntil time.Duration
	requested   bool
}

// NewDialer returns a dialer that starts its handshake at the first
// [Dialer.Update] and tries for ten seconds. Schema is the hash that the server's
// handler will check. It panics if random fails.
func NewDialer(server netip.AddrPort, token Token, schema uint64, random io.Reader) *Dialer {
	d := &Dialer{server: server, request: request{schema: schema}}
	fill(random, d.request.client[:])
	d.SetToken(token)
	return d
}

// SetToken replaces the token, until [Dialer.Requested], and greets the server again at the next Update.
func (d *Dialer) SetToken(token Token) {
	d.secret, d.request.token, d.nextRetry = token.Secret, token.Sealed, 0
	if len(token.Sealed) < minTokenSize || len(token.Sealed) > maxTokenSize {
		d.failure = BadToken
	}
}

// Requested reports whether the token has been sent, so that the server may have acted on it.
func (d *Dialer) Requested() bool { return d.requested }

// Answered reports whether a server has answered the greeting.
func (d *Dialer) Answered() bool { return d.cookieUntil != 0 }

// IsHandshake reports whether a datagram belongs to a handshake, and not to a connection.
func IsHandshake(datagram []byte) bool { return len(datagram) > 0 && datagram[0]&flagPacket == 0 }

// Update retries the handshake, sends keep-alives and notices a timeout. Call it
// every tick or frame, after the datagrams that were waiting.
func (d *Dialer) Update(now time.Duration, out Sender) {
	if d.deadline == 0 {
		d.deadline = now + dialTimeout
	}
	switch {
	case d.failure != Open:
	case d.conn != nil:
		d.conn.update(now, out)
	case now >= d.deadline:
		d.failure = TimedOut
	case now >= d.nextRetry:
		d.ask(now, out)
	}
}

func (d *Dialer) ask(now time.Duration, out Sender) {
	d.nextRetry = now + retryInterval
	if now < d.cookieUntil {
		d.requested = true
		out.Send(d.server, d.request.append(out.Buffer(), &d.secret))
	} else {
		out.Send(d.server, appendHello(out.Buffer(), d.request.client))
	}
}

// Receive handles one datagram from the server, which it may overwrite, and
// reports whether it held a payload. Its time of arrival, now, may be a little
// older than that of an earlier call.
func (d *Dialer) Receive(now time.Duration, datagram []byte, out Sender) (Packet, bool) {
	var a arrival
	verdict := DropMalformed
	switch {
	case d.ended() != Open:
		verdict = DropNoConnection
	case len(datagram) < prefixSize:
	case datagram[0]&flagPacket != 0:
		verdict = d.receivePacket(now, datagram, &a, out)
	case datagram[0] == kindChallenge && len(datagram) == challengeSize,
		datagram[0] == kindAcceptance && len(datagram) == acceptanceSize,
		datagram[0] == kindRefusal && len(datagram) == refusalSize:
		verdict = d.receiveAnswer(now, datagram, out)
	}
	d.drops.count(verdict)
	if len(a.Payload) == 0 {
		return Packet{}, false
	}
	return a.Packet, true
}

func (d *Dialer) receivePacket(now time.Duration, datagram []byte, a *arrival, out Sender) Drop {
	if d.conn == nil {
		return DropNoConnection
	}
	verdict := d.conn.open(now, datagram, 0, a)
	switch a.control {
	case controlClose:
		d.conn.closed = Reason(a.argument[0])
	case controlNotice:
		if a.Seq > d.conn.notice.seq {
			d.conn.notice = notice{value: le.Uint64(a.argument), seq: a.Seq}
		}
	case controlProbe:
		d.conn.sendControl(now, d.server, controlEcho, a.argument, out)
	}
	return verdict
}

// receiveAnswer takes a handshake message that is of the right size for its kind.
func (d *Dialer) receiveAnswer(now time.Duration, answer []byte, out Sender) Drop {
	switch kind := answer[0]; {
	case clientNonce(answer) != d.request.client:
		return DropForged
	case d.conn != nil, kind == kindChallenge && now < d.cookieUntil:
		return DropReplayed
	case kind == kindChallenge:
		d.request.cookie, d.cookieUntil = cookie(answer[prefixSize:]), now+cookiePatience
		if d.nextRetry = now + d.Patience; d.Patience == 0 {
			d.ask(now, out)
		}
	case kind == kindAcceptance && signedBy(&d.secret, answer):
		accepted := parseAcceptance(answer)
		k := packetKeys(&d.secret, d.request.client, accepted.server)
		d.conn = newConn(now, d.server, k.up(), k.down(), accepted.timeout)
		d.conn.id = accepted.id
	case kind == kindRefusal && d.credible(answer):
		d.failure = Reason(answer[prefixSize])
	default:
		return DropForged
	}
	return kept
}

// credible reports whether a refusal is signed as well as its reason allows.
func (d *Dialer) credible(refusal []byte) bool {
	why := Reason(refusal[prefixSize])
	return signedBy(&d.secret, refusal) ||
		(why == WrongVersion || why == BadToken) && signedBy(&noSecret, refusal)
}

// Conn returns the connection, or nil until the handshake has succeeded.
func (d *Dialer) Conn() *Conn { return d.conn }

// Err returns the [Reason] once the connection was refused or has ended, and nil before.
func (d *Dialer) Err() error {
	if why := d.ended(); why != Open {
		return why
	}
	return nil
}

func (d *Dialer) ended() Reason {
	if d.conn != nil {
		return d.conn.closed
	}
	return d.failure
}

// Close leaves the connection, or abandons the handshake.
func (d *Dialer) Close(now time.Duration, out Sender) {
	if d.conn != nil {
		d.conn.Close(now, Left, out)
	} else if d.failure == Open {
		d.failure = Left
	}
}

// Drops returns the dialer's live counters.
func (d *Dialer) Drops() *Drops { return &d.drops }
