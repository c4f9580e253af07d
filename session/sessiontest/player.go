package sessiontest

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/wire/transport"
)

// framesPerTick is how often a client updates: 240 frames a second, at the default rates.
const framesPerTick = 4

// Player is a client and its link.
type Player struct {
	*client.Client
	// Paused stops the client, as a stall or a hidden tab does. Datagrams wait for it.
	Paused bool
	// Tap, if set, sees each datagram that the server sends to this player, and
	// drops it by returning false.
	Tap func(datagram []byte) (deliver bool)
	// TapUp is Tap for the datagrams that this player sends.
	TapUp func(datagram []byte) (deliver bool)
	// OnMisprediction, if set, is as in [client.Config].
	OnMisprediction func(client.Misprediction)
	// OnReset, if set, is as in [client.Config].
	OnReset func()

	match     *Match
	id        string
	address   netip.AddrPort
	up, down  *link.Pipe
	now       time.Duration
	joined    time.Duration
	answerAt  time.Duration // when the gateway answers; zero unless it was asked
	darkUntil time.Duration
	offset    time.Duration // of its frames from the server's ticks
	shots     []shot        // that the server has yet to judge
	buffer    [transport.MaxDatagram]byte
}

// Join adds a player, who connects over the next steps. The zero Bot stands
// still, or does what [client.SetInput] says.
func (m *Match) Join(bot client.Bot) *Player {
	return m.JoinAs(fmt.Sprintf("p%d", len(m.players)+1), m.game, bot)
}

// JoinAs is [Match.Join] with a chosen player id and build of the game.
func (m *Match) JoinAs(id string, game *ecs.Game, bot client.Bot) *Player {
	seats := m.World().Settings().Seats
	spec := m.link.Client(len(m.players)%seats, seats)
	p := &Player{
		match: m, id: id, now: m.now, joined: m.now, offset: time.Duration(m.random.Uint64() % uint64(m.Period/framesPerTick)),
		up: link.NewPipe(spec, m.random.Uint64()), down: link.NewPipe(spec, m.random.Uint64()),
	}
	p.Client = client.New(client.Config{
		Game: game, Server: netip.MustParseAddrPort("192.0.2.1:7777"), Token: m.Token(id),
		Out: (*uplink)(p), Bot: bot, Seed: m.random.Uint64(), Random: m.random, Resumable: true,
		OnReset: func() {
			if p.OnReset != nil {
				p.OnReset()
			}
		},
		OnShot: func(fired rewind.Shot) {
			m.shots.note(fired, byClient)
			p.shots = append(p.shots, shot{fired.Tick, fired.Shooter})
		},
		OnMisprediction: func(miss client.Misprediction) {
			if p.OnMisprediction != nil {
				p.OnMisprediction(miss)
			}
		},
	})
	p.Roam()
	m.players = append(m.players, p)
	return p
}

// Seat returns the player's seat on the server, or nil while it has none.
func (p *Player) Seat() *ecs.Seat {
	for seat := range p.match.World().Seats() {
		if seat.Player() == p.id {
			return seat
		}
	}
	return nil
}

// Leave closes the player's connection.
func (p *Player) Leave() { p.Close(p.match.now) }

// SetLink changes the player's path in both directions, as for [link.Parse].
func (p *Player) SetLink(text string) {
	p.match.t.Helper()
	spec := p.match.parseLink(text)
	p.up.SetSpec(spec)
	p.down.SetSpec(spec)
}

// Roam gives the player a new address, as leaving Wi-Fi does. The old one goes dead.
func (p *Player) Roam() {
	n := &p.match.network
	delete(n.byAddress, p.address)
	n.addresses++
	p.address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, byte(n.addresses >> 16), byte(n.addresses >> 8), byte(n.addresses)}), 50000)
	n.byAddress[p.address] = p
}

func (p *Player) sendDown(now time.Duration, datagram []byte) {
	if now >= p.darkUntil && (p.Tap == nil || p.Tap(datagram)) {
		p.down.Send(now, datagram)
	}
}

// run plays the client's frames within one of the server's ticks.
func (p *Player) run(start, end time.Duration) {
	for frame := range time.Duration(framesPerTick) {
		if p.Paused {
			return
		}
		p.now = start + p.offset + (end-start)*frame/framesPerTick
		for datagram, at, ok := p.down.Receive(p.now); ok; datagram, at, ok = p.down.Receive(p.now) {
			p.Receive(at, datagram)
		}
		p.Update(p.now)
		p.askGateway()
	}
}

// uplink is a player as its client's socket.
type uplink Player

func (u *uplink) Buffer() []byte { return u.buffer[:0] }

func (u *uplink) Send(_ netip.AddrPort, datagram []byte) {
	if u.now >= u.darkUntil && (u.TapUp == nil || u.TapUp(datagram)) {
		u.up.Send(max(u.now, u.match.now), datagram)
	}
}

// Uplink returns the player's socket, for a test that sends datagrams of its own.
func (p *Player) Uplink() transport.Sender { return (*uplink)(p) }
