package transport

import (
	"maps"
	"net/netip"
	"time"
)

const (
	// attemptLifetime outlasts every request that an attempt's dialer can have sent.
	attemptLifetime = dialTimeout + 2*cookieLifetime
	// The table of attempts holds this many for each connection allowed, and a floor.
	attemptsPerConn, minAttempts = 4, 1024
)

var playerAttemptRate = perSecond(2, 4*time.Second)

// attempt is a player's latest proven handshake. It lets a repeated request get
// the same answer, and keeps an earlier one from displacing the connection.
type attempt struct {
	client     nonce
	serial     uint64 // of its cookie, which orders attempts
	expires    time.Duration
	pace       limiter
	refusal    Reason
	acceptance acceptance
	conn       *Conn // nil if refused
}

func (a *attempt) appendAnswer(b []byte, secret *Secret) []byte {
	why := a.refusal
	if why == Open {
		why = a.conn.closed
	}
	if why != Open {
		return appendRefusal(b, a.client, why, secret)
	}
	return a.acceptance.append(b, a.client, secret)
}

func (l *Listener[T]) receiveHello(now time.Duration, from netip.AddrPort, hello []byte, out Sender) Drop {
	if len(hello) < helloSize || len(hello) > MaxDatagram {
		return DropMalformed
	}
	client := clientNonce(hello)
	if le.Uint16(hello[prefixSize:]) != Version {
		l.refuse(now, from, client, WrongVersion, &noSecret, out)
		return DropWrongVersion
	}
	if !l.answers.allow(now, from) {
		return DropHandshakeFlood
	}
	c := l.cookies.issue(now, from, client)
	out.Send(from, append(appendPrefix(out.Buffer(), kindChallenge, client), c[:]...))
	return kept
}

func (l *Listener[T]) receiveRequest(now time.Duration, from netip.AddrPort, message []byte, out Sender) Drop {
	r, ok := parseRequest(message)
	if !ok {
		return DropMalformed
	}
	if !l.cookies.valid(now, &r.cookie, from, r.client) {
		return DropBadCookie
	}
	token, ok := openToken(l.tokenKey, r.token, l.tokenScratch[:])
	if !ok || !signedBy(token.secret(), message) {
		l.refuse(now, from, r.client, BadToken, &noSecret, out)
		return DropBadToken
	}

	a := l.attempts[string(token.identity())]
	switch {
	case a != nil && a.client == r.client:
		if !l.answers.allow(now, from) {
			return DropHandshakeFlood
		}
		l.decide(now, from, a, token, r.schema, out)
		return kept
	case a != nil && r.cookie.serial() <= a.serial:
		return DropReplayed
	case now >= token.expires():
		l.refuse(now, from, r.client, TokenExpired, token.secret(), out)
		return DropBadToken
	case a == nil && len(l.attempts) >= minAttempts+attemptsPerConn*l.config.MaxConns:
		return DropHandshakeFlood
	case a == nil:
		a = new(attempt)
		l.attempts[string(token.identity())] = a
	}
	if !a.pace.allow(now, playerAttemptRate) {
		return DropHandshakeFlood
	}
	*a = attempt{client: r.client, serial: r.cookie.serial(), expires: now + attemptLifetime, pace: a.pace, refusal: NotYet}
	l.decide(now, from, a, token, r.schema, out)
	return kept
}

// decide answers a request, unless the handler puts it off until the client repeats it.
func (l *Listener[T]) decide(now time.Duration, from netip.AddrPort, a *attempt, token openedToken, schema uint64, out Sender) {
	if a.refusal == NotYet {
		a.refusal = l.admit(now, from, a, token, schema)
	}
	if a.refusal != NotYet {
		out.Send(from, a.appendAnswer(out.Buffer(), token.secret()))
	}
}

// admit offers the handler a new connection, and completes a if it is taken.
func (l *Listener[T]) admit(now time.Duration, from netip.AddrPort, a *attempt, token openedToken, schema uint64) Reason {
	if len(l.byID) >= l.config.MaxConns {
		return ServerFull
	}
	a.acceptance = acceptance{id: l.freeID(), timeout: l.config.Timeout}
	fill(l.random, a.acceptance.server[:])
	conn := l.newConn(now, from, a.acceptance.id, packetKeys(token.secret(), a.client, a.acceptance.server))

	value, refusal := l.handler.Admit(now, token.claims(), schema, conn)
	if refusal != Open {
		conn.closed = refusal
		return refusal
	}
	l.add(conn, value)
	a.conn = conn
	return Open
}

func (l *Listener[T]) newConn(now time.Duration, addr netip.AddrPort, id connID, k keys) *Conn {
	conn := newConn(now, addr, k.down(), k.up(), l.config.Timeout)
	conn.peerID, conn.keys, conn.onClose = id, k, func() { l.anyClosed = true }
	return conn
}

func (l *Listener[T]) add(conn *Conn, value T) {
	p := &peer[T]{conn: conn, value: value, id: conn.peerID}
	l.byID[p.id], l.peers = p, append(l.peers, p)
}

func (l *Listener[T]) freeID() connID {
	var b [idSize]byte
	fill(l.random, b[:])
	id := parseID(b[:])
	for id == 0 || l.byID[id] != nil {
		id = (id + 1) % (1 << (8 * idSize))
	}
	return id
}

// refuse turns a client away without remembering it.
func (l *Listener[T]) refuse(now time.Duration, to netip.AddrPort, client nonce, why Reason, secret *Secret, out Sender) {
	if l.answers.allow(now, to) {
		out.Send(to, appendRefusal(out.Buffer(), client, why, secret))
	}
}

func (l *Listener[T]) forgetAttempts(now time.Duration) {
	if now >= l.nextForget {
		l.nextForget = now + cookieLifetime
		maps.DeleteFunc(l.attempts, func(_ string, a *attempt) bool { return now >= a.expires })
	}
}
