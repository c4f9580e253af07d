package transport

import (
	"cmp"
	"crypto/cipher"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"
)

const (
	sweepInterval = 100 * time.Millisecond
	packetBurst   = 5 * time.Second

	maxTimeout  = 24 * time.Hour
	maxMaxConns = 1 << 20 // leaves most ids free, so that a random one is soon found
)

// Config tunes a [Listener]. A zero field takes its default.
type Config struct {
	// Timeout is the silence after which either side gives up: 10 s by default,
	// from 1 ms to 24 h. Clients learn it in the handshake.
	Timeout time.Duration
	// MaxConns bounds the connections: 16,384 by default, at most 1,048,576.
	MaxConns int
	// PacketRate is how many packets a second one client may send, 240 by
	// default. Five seconds' worth may come at once.
	PacketRate int
}

// Handler is the server's code above a [Listener]. T is its value for each
// connection. Its methods may use any [Conn], but must not call the Listener.
type Handler[T any] interface {
	// Admit decides on a client that has proven its address, token and secret.
	// A non-zero Reason refuses it, but after [NotYet] it is asked again when the
	// client repeats its request. Comparing the schema hash is up to Admit, and
	// so is closing an earlier connection of the same player. What it sends on
	// conn overtakes the end of the handshake, and is lost.
	Admit(now time.Duration, claims Claims, schema uint64, conn *Conn) (T, Reason)
	// Receive takes a payload, which is valid until it returns.
	Receive(now time.Duration, peer T, packet Packet)
	// Gone is called exactly once for each admitted connection, from the
	// Listener's Receive or Update and never from inside [Conn.Close].
	Gone(peer T, why Reason)
}

// Listener is the server's side of every connection on one socket.
type Listener[T any] struct {
	handler    Handler[T]
	random     io.Reader
	config     Config
	packetRate rate
	drops      Drops

	byID      map[connID]*peer[T]
	peers     []*peer[T] // in order of admission, which keeps seeded runs repeatable
	nextSweep time.Duration
	anyClosed bool

	tokenKey     cipher.AEAD
	tokenScratch [maxTokenSize]byte
	cookies      cookieJar
	answers      answerLimiter
	attempts     map[string]*attempt // by token identity
	nextForget   time.Duration
}

// peer is the listener's record of one connection.
type peer[T any] struct {
	conn      *Conn
	value     T
	id        connID
	packets   limiter
	candidate candidatePath
}

// NewListener returns a listener that honours tokens minted under key. It panics
// if config is out of range. It, and [Listener.Receive], panic if random fails.
func NewListener[T any](key Key, random io.Reader, handler Handler[T], config Config) *Listener[T] {
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	config.MaxConns = cmp.Or(config.MaxConns, 1<<14)
	config.PacketRate = cmp.Or(config.PacketRate, 240)
	checkRange("Timeout", config.Timeout, time.Millisecond, maxTimeout)
	checkRange("MaxConns", config.MaxConns, 1, maxMaxConns)
	checkRange("PacketRate", config.PacketRate, 1, int(time.Second))

	l := &Listener[T]{
		handler:    handler,
		random:     random,
		config:     config,
		packetRate: perSecond(config.PacketRate, packetBurst),
		byID:       map[connID]*peer[T]{},
		tokenKey:   newGCM(key[:]),
		attempts:   map[string]*attempt{},
	}
	fill(random, l.cookies.key[:])
	fill(random, l.answers.salt[:])
	return l
}

func checkRange[N cmp.Ordered](field string, value, low, high N) {
	if value < low || value > high {
		panic(fmt.Sprintf("transport: Config.%s is %v, outside %v to %v", field, value, low, high))
	}
}

// Receive handles one datagram, which it may overwrite. Its time of arrival, now,
// may be a little older than that of an earlier call.
func (l *Listener[T]) Receive(now time.Duration, from netip.AddrPort, datagram []byte, out Sender) {
	verdict := DropMalformed
	switch {
	case len(datagram) < prefixSize:
	case datagram[0]&flagPacket != 0:
		verdict = l.receivePacket(now, from, datagram, out)
	case datagram[0] == kindHello:
		verdict = l.receiveHello(now, from, datagram, out)
	case datagram[0] == kindRequest:
		verdict = l.receiveRequest(now, from, datagram, out)
	}
	l.drops.count(verdict)
}

func (l *Listener[T]) receivePacket(now time.Duration, from netip.AddrPort, datagram []byte, out Sender) Drop {
	p := l.byID[parseID(datagram[1:])]
	if p == nil || p.conn.closed != Open || p.conn.suspended {
		return DropNoConnection
	}
	var a arrival
	if verdict := p.conn.open(now, datagram, idSize, &a); verdict != kept {
		return verdict
	}
	if a.control == controlClose {
		p.conn.closed, l.anyClosed = clientReason(Reason(a.argument[0])), true
		l.release(p)
		return kept
	}
	// Only authentic packets count, or anyone could spend a player's allowance.
	if !p.packets.allow(now, l.packetRate) {
		return DropFlood
	}
	if from != p.conn.addr {
		p.candidate.observe(now, p.conn, from, &a, len(datagram), l.random, out)
	}
	if len(a.Payload) > 0 {
		l.handler.Receive(now, p.value, a.Packet)
	}
	return kept
}

// clientReason keeps a client from claiming an end that only the server can decide.
func clientReason(claimed Reason) Reason {
	if claimed == TimedOut || claimed == ProtocolViolation {
		return claimed
	}
	return Left
}

// Update sends keep-alives, times out silent connections and reports closed ones
// to the handler. Call it every tick, after the datagrams that were waiting. It
// visits the connections only ten times a second, and after one has closed.
func (l *Listener[T]) Update(now time.Duration, out Sender) {
	if now >= l.nextSweep {
		l.nextSweep = now + sweepInterval
		for _, p := range l.peers {
			p.conn.update(now, out)
		}
		l.forgetAttempts(now)
	}
	if l.anyClosed {
		l.anyClosed = false
		l.peers = slices.DeleteFunc(l.peers, l.release)
	}
}

// release reports whether p is closed, and tells the handler the first time it is.
func (l *Listener[T]) release(p *peer[T]) bool {
	if p.conn.closed == Open {
		return false
	}
	if l.byID[p.id] == p {
		delete(l.byID, p.id)
		l.handler.Gone(p.value, p.conn.closed)
	}
	return true
}

// Drops returns the listener's live counters.
func (l *Listener[T]) Drops() *Drops { return &l.drops }
