// Package browser is the client as a web page runs it, for any game.
//
// A [Player] is portable Go, and like the client it does no I/O and reads no
// clock. Under GOOS=js, Main hands it to tickwire.js, which owns fetch and the
// sockets. docs/browser.md describes the JavaScript side.
package browser

import (
	"errors"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/internal/pin"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// Once the page has drawn nothing for idleAfter, arrivals and timers run the client in place of frames.
	idleAfter = 50 * time.Millisecond
	// After a stall of the page's own, what arrived meanwhile has wakeTime to be handed in before the server counts as silent.
	stall, wakeTime = 250 * time.Millisecond, 100 * time.Millisecond
)

// Status is the state of a player's connection.
type Status uint8

// The statuses, which tickwire.js knows by number.
const (
	Connecting Status = iota
	Playing
	Reconnecting
	// Lost is an end after which joining again may work.
	Lost
	// Refused is an end after which it would not, or should not be tried.
	Refused
)

// Player is one person's place in a game, through any number of connections.
// Its input, subscriptions and settings carry over from each to the next.
type Player struct {
	game   *ecs.Game
	write  func(datagram []byte)
	client *client.Client
	pin    *pin.Pin
	device float64
	debug  client.Debug

	spec     link.Spec
	up, down *link.Pipe
	buffer   [transport.MaxDatagram]byte

	now, drawn, awake time.Duration

	input []byte
	sheet sheet
	news  news
	meter meter
}

// NewPlayer returns a player with no connection, whose datagrams go to write. device is as in [client.Config].
func NewPlayer(game *ecs.Game, device float64, write func(datagram []byte)) *Player {
	p := &Player{game: game, write: write, device: device, sheet: newSheet(game), news: newNews()}
	if component := game.Input(); component != nil {
		p.input = make([]byte, component.Plan.Size)
	}
	p.dial(transport.Token{}, nil)
	return p
}

// Connect starts the first connection, through an edge if there is a routing ticket.
// It drops an earlier try without a goodbye, which would give up the seat.
func (p *Player) Connect(now time.Duration, token transport.Token, routingTicket []byte) {
	p.now = now
	p.dial(token, routingTicket)
}

func (p *Player) dial(token transport.Token, routingTicket []byte) {
	p.up, p.down = link.NewPipe(p.spec, uint64(p.now)), link.NewPipe(p.spec, ^uint64(p.now))
	p.client = client.New(client.Config{Game: p.game, Token: token, Out: (*uplink)(p), Device: p.device, Resumable: true})
	p.pin = pin.New(routingTicket, func(datagram []byte) { p.up.Send(p.now, datagram) })
	p.client.SetDebug(p.debug)
	p.news.attach(p.game, p.client)
}

// EdgeDead reports whether the edge has gone silent, so that a socket should be opened to the next.
func (p *Player) EdgeDead() bool { return p.pin.Dead() }

// WantsToken reports, once for each attempt, that the gateway should be asked for the seat back. [Player.Resume] or [Player.NoToken] must follow.
func (p *Player) WantsToken() bool {
	wanted := p.now >= p.awake && p.client.WantsToken()
	if wanted && p.pin.Mending(p.now) {
		p.NoToken()
		return false
	}
	return wanted
}

// Resume takes the gateway's answer.
func (p *Player) Resume(now time.Duration, token transport.Token, routingTicket []byte) {
	p.pin.Renew(now, routingTicket)
	p.client.Resume(token)
}

// NoToken says that the gateway should be asked again later.
func (p *Player) NoToken() { p.client.NoToken(nil) }

// Move carries the connection over to the edge that datagrams now go to.
func (p *Player) Move(now time.Duration) {
	p.pin.Move(now)
	p.flush(now)
}

// Close gives up the seat.
func (p *Player) Close(now time.Duration) {
	p.client.Close(now)
	p.flush(now + time.Hour) // no simulated delay may hold back the goodbye
}

// Status returns the state of the connection, and why it has ended if it has.
func (p *Player) Status() (Status, error) {
	if err := p.pin.Err(); err != nil && !p.client.Joined() {
		return Lost, err
	}
	err := p.client.Err()
	switch reason, _ := errors.AsType[transport.Reason](err); reason {
	case transport.Open:
	case transport.WrongVersion, transport.WrongSchema, transport.Left, transport.Replaced,
		transport.Kicked, transport.ProtocolViolation, transport.Flooding:
		return Refused, err
	default:
		return Lost, err
	}
	switch {
	case !p.client.Joined():
		return Connecting, nil
	case p.client.State() == client.Reconnecting && p.now >= p.awake:
		return Reconnecting, nil
	}
	return Playing, nil
}

// Receive takes a datagram from the socket, and polls.
func (p *Player) Receive(now time.Duration, datagram []byte) {
	p.down.Send(now, datagram)
	p.Poll(now)
}

// Poll sends what the simulated link has let through, and runs the client if the page has stopped drawing.
func (p *Player) Poll(now time.Duration) {
	if now-p.drawn >= idleAfter {
		p.step(now)
	}
	p.flush(now)
}

// Frame runs the client and returns what to draw, laid out as [Player.Columns]
// says. It is nil while there is nothing new to draw, and valid until the next call.
func (p *Player) Frame(now time.Duration) []byte {
	p.drawn = now
	p.step(now)
	p.flush(now)
	if !p.client.Joined() {
		return nil
	}
	return p.sheet.fill(p.client.View(), p.client.View().World())
}

// Latest is [Player.Frame] for the newest snapshot as it came. It does not run the client.
func (p *Player) Latest() []byte {
	if !p.client.Joined() {
		return nil
	}
	return p.sheet.fill(p.client.View(), p.client.View().Latest())
}

func (p *Player) step(now time.Duration) {
	if now-p.now >= stall && p.client.State() == client.Playing {
		p.awake = now + wakeTime
	}
	p.now = now
	p.handInput() // first, so that a shot is judged by the frame that was on the screen
	for datagram, arrived, ok := p.down.Receive(now); ok; datagram, arrived, ok = p.down.Receive(now) {
		if packet, ok := p.pin.Receive(arrived, datagram); ok {
			p.client.Receive(arrived, packet)
		}
	}
	p.pin.Update(now)
	p.client.Update(now)
	p.meter.sample(now, p.client.Stats())
	p.news.look(p.client)
}

func (p *Player) flush(now time.Duration) {
	for datagram, _, ok := p.up.Receive(now); ok; datagram, _, ok = p.up.Receive(now) {
		p.write(datagram)
	}
}

// SetLink adds simulated delay and loss to the real path.
func (p *Player) SetLink(spec link.Spec) {
	p.spec = spec
	p.up.SetSpec(spec)
	p.down.SetSpec(spec)
}

// SetDebug is [client.Client.SetDebug].
func (p *Player) SetDebug(debug client.Debug) {
	p.debug = debug
	p.client.SetDebug(debug)
}

// uplink is a Player as its client's sender.
type uplink Player

func (u *uplink) Buffer() []byte { return u.buffer[:0] }

func (u *uplink) Send(_ netip.AddrPort, datagram []byte) { u.pin.Send(u.now, datagram) }
