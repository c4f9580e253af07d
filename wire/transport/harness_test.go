package transport

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	testSchema = 0x5eed
	tick       = 10 * time.Millisecond
	testEpoch  = 1_800_000_000 * time.Second
)

var (
	testKey    = Key{1, 2, 3}
	serverAddr = netip.MustParseAddrPort("192.0.2.1:7000")
	elsewhere  = netip.MustParseAddrPort("[2001:db8::1]:4000")
)

// sink is a Sender that keeps only the last datagram, without allocating.
type sink struct {
	buffer       [MaxDatagram]byte
	last         []byte
	count, bytes int
}

func (s *sink) Buffer() []byte { return s.buffer[:0] }

func (s *sink) Send(_ netip.AddrPort, datagram []byte) {
	s.last = datagram
	s.count++
	s.bytes += len(datagram)
}

// capture returns the last datagram that send produces.
func capture(send func(Sender)) []byte {
	var s sink
	send(&s)
	return s.last
}

func sealed(now time.Duration, c *Conn, payload string) []byte {
	return capture(func(out Sender) { c.Send(now, []byte(payload), out) })
}

type flight struct {
	from, to netip.AddrPort
	data     []byte
	due      time.Duration
}

// port is an address's way into the network.
type port struct {
	net  *network
	addr netip.AddrPort
}

func (*port) Buffer() []byte { return make([]byte, 0, MaxDatagram) }

func (p *port) Send(to netip.AddrPort, datagram []byte) {
	n := p.net
	f := flight{from: p.addr, to: to, data: datagram}
	n.log = append(n.log, f)
	if n.block != nil && n.block(f) {
		return
	}
	for again := n.dice.Float64() >= n.loss; again; again = n.dice.Float64() < n.duplication {
		f.due = n.now + n.delay + time.Duration(n.dice.Int64N(int64(n.jitter)+1))
		n.flights = append(n.flights, f)
	}
}

// seat is the server's view of a player, and player is the client.
type seat struct {
	conn   *Conn
	claims Claims
	got    []string
	gone   []Reason
}

type player struct {
	*Dialer
	port
	got []string
}

// network joins a listener and its clients in virtual time, and is the listener's handler.
type network struct {
	tb     testing.TB
	now    time.Duration
	random *rand.ChaCha8
	dice   *rand.Rand

	delay, jitter     time.Duration
	loss, duplication float64
	block             func(flight) bool
	flights, log      []flight

	listener *Listener[*seat]
	server   port
	refusal  Reason
	discard  bool // acknowledge payloads without keeping them
	seats    []*seat
	players  []*player
}

func newNetwork(tb testing.TB, config Config) *network {
	n := &network{tb: tb, now: testEpoch, random: rand.NewChaCha8([32]byte{}), dice: rand.New(rand.NewPCG(1, 1))}
	n.server = port{n, serverAddr}
	n.listener = NewListener(testKey, n.random, n, config)
	return n
}

// connected returns a network with one player in its seat.
func connected(tb testing.TB) (*network, *player, *seat) {
	n := newNetwork(tb, Config{})
	p, s := n.join("ada")
	return n, p, s
}

func (n *network) Admit(now time.Duration, claims Claims, schema uint64, conn *Conn) (*seat, Reason) {
	if schema != testSchema {
		return nil, WrongSchema
	}
	if n.refusal != Open {
		return nil, n.refusal
	}
	for _, s := range n.seats {
		if s.claims.Player == claims.Player {
			s.conn.Close(now, Replaced, &n.server)
		}
	}
	s := &seat{conn: conn, claims: claims}
	n.seats = append(n.seats, s)
	return s, Open
}

func (n *network) Receive(_ time.Duration, s *seat, packet Packet) {
	s.conn.Acknowledge(packet.Seq)
	if !n.discard {
		s.got = append(s.got, string(packet.Payload))
	}
}

func (*network) Gone(s *seat, why Reason) { s.gone = append(s.gone, why) }

func (n *network) mint(name string) Token {
	token, err := Mint(testKey, Claims{Session: "arena", Player: name, Expires: n.now + time.Minute}, n.random)
	require.NoError(n.tb, err)
	return token
}

func (n *network) dial(token Token) *player {
	addr := netip.AddrPortFrom(netip.MustParseAddr("198.51.100.1"), uint16(1000+len(n.players)))
	p := &player{Dialer: NewDialer(serverAddr, token, testSchema, n.random), port: port{n, addr}}
	n.players = append(n.players, p)
	return p
}

func (n *network) join(name string) (*player, *seat) { return n.connect(n.mint(name)) }

func (n *network) connect(token Token) (*player, *seat) {
	p := n.dial(token)
	n.settle(p)
	require.NoError(n.tb, p.Err())
	return p, n.seats[len(n.seats)-1]
}

// settle runs until p's handshake is over.
func (n *network) settle(p *player) {
	for p.Conn() == nil && p.Err() == nil {
		n.run(tick)
	}
}

func (n *network) run(d time.Duration) {
	for range d / tick {
		n.now += tick
		flights := n.flights
		n.flights = nil
		slices.SortStableFunc(flights, func(a, b flight) int { return int(a.due - b.due) })
		for _, f := range flights {
			if f.due > n.now {
				n.flights = append(n.flights, f)
			} else {
				n.deliver(f)
			}
		}
		n.listener.Update(n.now, &n.server)
		for _, p := range n.players {
			p.Update(n.now, p)
		}
	}
}

func (n *network) deliver(f flight) {
	if f.to == serverAddr {
		n.toServer(f.from, f.data)
	}
	for _, p := range n.players {
		if p.addr == f.to {
			n.toPlayer(p, f.data)
		}
	}
}

func (n *network) toServer(from netip.AddrPort, datagram []byte) {
	n.listener.Receive(n.now, from, bytes.Clone(datagram), &n.server)
}

func (n *network) toPlayer(p *player, datagram []byte) {
	if packet, ok := p.Receive(n.now, bytes.Clone(datagram), p); ok {
		p.Conn().Acknowledge(packet.Seq)
		p.got = append(p.got, string(packet.Payload))
	}
}

func (p *player) say(text string) uint64 {
	seq, _ := p.Conn().Send(p.net.now, []byte(text), p)
	return seq
}

// first returns the first handshake message of a kind that was sent.
func (n *network) first(kind byte) flight {
	return n.log[slices.IndexFunc(n.log, func(f flight) bool { return f.data[0] == kind })]
}

// traffic returns the bytes sent from and to addr.
func (n *network) traffic(addr netip.AddrPort) (from, to int) {
	for _, f := range n.log {
		if f.from == addr {
			from += len(f.data)
		}
		if f.to == addr {
			to += len(f.data)
		}
	}
	return from, to
}

func blockKind(kind byte) func(flight) bool {
	return func(f flight) bool { return f.data[0] == kind }
}

func blockAll(flight) bool { return true }

func (d *Drops) total() (sum uint64) {
	for _, count := range d {
		sum += count
	}
	return sum
}
