package session_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// chute is one direction of a link that takes no time.
type chute [][]byte

func (*chute) Buffer() []byte { return make([]byte, 0, transport.MaxDatagram) }

func (m *chute) Send(_ netip.AddrPort, datagram []byte) { *m = append(*m, datagram) }

func (m *chute) empty() (datagrams [][]byte) {
	datagrams, *m = *m, nil
	return datagrams
}

// cheater is a client that holds a valid token and sends what it likes, with a host of its own in memory.
type cheater struct {
	*session.Session
	host     *session.Host
	dialer   *transport.Dialer
	history  *input.History
	seat     *ecs.Seat
	up, down chute
	now      time.Duration
}

var nowhere = netip.MustParseAddrPort("192.0.2.1:7777")

func newCheater(t *testing.T, game *ecs.Game) *cheater {
	c, random, key := &cheater{history: input.NewHistory(game), now: time.Hour}, rand.NewChaCha8([32]byte{}), transport.Key{1}
	c.host = session.NewHost(session.Config{Key: key, Out: &c.down, Random: random})
	var err error
	c.Session, err = c.host.Open("match", game, ecs.Settings{})
	require.NoError(t, err)
	token, err := transport.Mint(key, transport.Claims{Session: "match", Player: "mallory", Expires: 2 * time.Hour}, random)
	require.NoError(t, err)
	c.dialer = transport.NewDialer(nowhere, token, game.Schema(), random)
	for range 60 {
		c.step()
	}
	seats := slices.Collect(c.World().Seats())
	require.Len(t, seats, 1)
	c.seat = seats[0]
	return c
}

// next returns the tick that the server runs next.
func (c *cheater) next() uint64 { return c.World().Tick() + 1 }

func record[I any](c *cheater, tick uint64, in I, stamp input.Stamp) {
	c.history.Record(tick, wire.Bytes(&in), stamp)
}

// send sends the newest inputs recorded.
func (c *cheater) send() {
	var w codec.Writer
	w.Reset(make([]byte, transport.MaxPayload+codec.Slack))
	c.history.Write(&w)
	c.dialer.Conn().Send(c.now, w.Bytes(), &c.up)
}

// step delivers what was sent, and runs a tick.
func (c *cheater) step() { c.stepHolding(new(chute), 0) }

// stepHolding is step for a cheater that leaves each snapshot unread for some ticks.
func (c *cheater) stepHolding(held *chute, ticks int) {
	c.dialer.Update(c.now, &c.up)
	for _, datagram := range c.up.empty() {
		c.host.Receive(c.now, nowhere, datagram)
	}
	c.now += c.World().Game().Rates().Tick()
	c.host.Tick(c.now)
	for *held = append(*held, c.down.empty()...); len(*held) > ticks/3; *held = (*held)[1:] {
		if packet, ok := c.dialer.Receive(c.now, (*held)[0], &c.up); ok {
			c.dialer.Conn().Acknowledge(packet.Seq)
		}
	}
}

// play sends one input just in time, and runs its tick.
func play[I any](c *cheater, in I, stamp input.Stamp) {
	record(c, c.next(), in, stamp)
	c.send()
	c.step()
}
