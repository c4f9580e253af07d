package simtest

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// cheater holds a valid token and sends what it likes, over the link of a player whose client never runs.
type cheater struct {
	*sim
	who     uint8
	out     transport.Sender
	noise   *rand.ChaCha8
	dialer  *transport.Dialer
	arrived [][]byte
	stolen  []byte // a datagram of an honest player's
	inputs  *input.History
	mailbox *events.Mailbox
	tick    uint64
	acks    int // out of four packets
	trick   func(*cheater, *codec.Writer)
	until   time.Duration
	buffer  [transport.MaxPayload + codec.Slack]byte
}

var tricks = []func(*cheater, *codec.Writer){
	(*cheater).race, (*cheater).flood, (*cheater).garble, (*cheater).mimic,
	func(_ *cheater, w *codec.Writer) { stream.WriteTag(w, stream.Resync) },
}

func (s *sim) cheat() {
	game, trick := s.World().Game(), s.random.IntN(len(tricks))
	c := &cheater{
		sim: s, who: uint8(names - 1 - s.random.IntN(cheaters)), noise: rand.NewChaCha8([32]byte{byte(s.serial), byte(s.serial >> 8), byte(s.serial >> 16)}),
		inputs: input.NewHistory(game), mailbox: events.NewMailbox(game), acks: s.random.IntN(5), trick: tricks[trick], until: s.Now() + s.upTo(20*time.Second),
	}
	c.borrow(s.JoinAs(nameOf(c.who), game, client.Bot{}))
	c.dialer = transport.NewDialer(netip.AddrPort{}, s.Token(nameOf(c.who)), game.Schema(), c.noise)
	if len(s.visitors) > 0 {
		pick(s, s.visitors...).TapUp = func(datagram []byte) bool {
			c.stolen = append(c.stolen[:0], datagram...)
			return true
		}
	}
	s.happen("cheater", nameOf(c.who), trick)
	s.cheaters = append(s.cheaters, c)
	s.people[c.who].present++
}

func (c *cheater) borrow(p *sessiontest.Player) {
	p.Paused, c.out = true, p.Uplink()
	p.Tap = func(datagram []byte) bool {
		c.arrived = append(c.arrived, bytes.Clone(datagram))
		return false
	}
}

func (c *cheater) act() {
	now := c.Now()
	for _, datagram := range c.arrived {
		if packet, ok := c.dialer.Receive(now, datagram, c.out); ok && c.random.IntN(4) < c.acks {
			c.dialer.Conn().Acknowledge(packet.Seq)
		}
	}
	c.arrived = c.arrived[:0]
	c.dialer.Update(now, c.out)
	if now >= c.until || c.dialer.Err() != nil {
		if c.acks > 1 {
			c.dialer.Close(now, c.out)
		}
		c.cheaters = slices.DeleteFunc(slices.Clone(c.cheaters), func(other *cheater) bool { return other == c })
		c.depart(c.who)
		return
	}
	for n := c.random.IntN(4); n > 0 && c.dialer.Conn() != nil; n-- {
		var w codec.Writer
		w.Reset(c.buffer[:])
		c.trick(c, &w)
		c.dialer.Conn().Send(now, w.Bytes(), c.out)
	}
}

// race sends inputs faster than ticks pass, for ticks far ahead, and with any stamp.
func (c *cheater) race(w *codec.Writer) {
	c.tick = max(c.tick, c.World().Tick()) + pick[uint64](c.sim, 1, 1, 1, 1, 2, 40)
	if c.random.IntN(30) == 0 {
		c.inputs, c.tick = input.NewHistory(c.World().Game()), c.World().Tick()+1
	}
	in := stick{X: 1, Y: -1, Drop: true}
	c.inputs.Record(c.tick, wire.Bytes(&in), input.Stamp{Behind: uint16(c.random.Uint32()), Frames: uint8(c.random.Uint32())})
	c.inputs.Write(w)
}

// garble flips bits in such a packet.
func (c *cheater) garble(w *codec.Writer) {
	var honest codec.Writer
	honest.Reset(make([]byte, len(c.buffer)))
	pick(c.sim, (*cheater).race, (*cheater).race, (*cheater).flood)(c, &honest)
	payload := honest.Bytes()
	if len(payload) > 0 && c.random.IntN(4) == 0 {
		payload[c.random.IntN(len(payload))] ^= 1 << c.random.IntN(8)
	}
	for _, b := range payload {
		w.Bits(uint64(b), 8)
	}
}

// flood sends events far over their rate, by lying to its own mailbox about the time.
func (c *cheater) flood(w *codec.Writer) {
	c.tick++
	event := word{Pad: make([]byte, c.random.IntN(400))}
	_ = c.mailbox.Send(c.Now()+time.Duration(c.tick)*time.Second, c.World().Game().LookupEvent(reflect.TypeFor[word](), true), unsafe.Pointer(&event))
	c.mailbox.Write(w, c.dialer.Conn(), 8*600)
}

// mimic sends, from its own address, junk and what an honest player has sent: whole, or with its end forged.
func (c *cheater) mimic(*codec.Writer) {
	datagram := append(c.out.Buffer(), c.stolen...)
	_, _ = c.noise.Read(datagram[c.random.IntN(len(datagram)+1):])
	c.out.Send(netip.AddrPort{}, datagram)
}
