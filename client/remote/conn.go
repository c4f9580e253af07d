// Package remote connects a client to a real server: it joins through a gateway
// and plays over UDP, or over WebSocket where UDP is blocked, through an edge if
// it is given one. docs/joining.md is the guide.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/internal/pin"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/wire/transport"
)

// Config says whom to join, and as whom. URL, Game, and either Player or Credential are required.
type Config struct {
	URL  string
	Game *ecs.Game
	// Player is a guest's name, and Credential a JWT that proves who the player is.
	Player, Credential string
	// Experience is the game's name by default.
	Experience string
	// Party is as in [JoinRequest].
	Party []string
	// Pings, unless nil, is sent in place of what [Gateway.Pings] would measure.
	Pings map[string]float64
	// OnWait is as in [Gateway].
	OnWait func(waitingFor string)
	// Transport is [Auto] by default.
	Transport Transport
	// TLS, if set, replaces the default settings, as for a private certificate authority.
	TLS *tls.Config
	// Bot, if set, plays in place of [client.SetInput].
	Bot client.Bot
	// Link adds simulated delay and loss to the real path.
	Link link.Spec
	// OnTier, if set, is told each time that the server changes the link's grade.
	OnTier func(governor.Tier)
	// OnState and OnReset are as in [client.Config]. They run within [Conn.Poll].
	OnState func(client.State)
	OnReset func()
	// SkipDevice keeps the client from timing this device, for a millisecond, and telling the server its speed.
	SkipDevice bool
	// Seed starts the randomness of the bot and the link.
	Seed uint64
}

func (c Config) gateway() Gateway {
	return Gateway{URL: c.URL, Credential: c.Credential, HTTP: c.httpClient(), OnWait: c.OnWait}
}

// Conn is a client and its socket. It resumes by itself when the server or the network is lost. Its methods belong to one goroutine.
type Conn struct {
	*client.Client
	// Reply is what the connection was made, or last resumed, from. A teleport changes SessionID.
	Reply     JoinReply
	SessionID string

	config     Config
	pin        *pin.Pin
	route      *route
	steering   steering
	resumer    resumer
	answered   atomic.Bool
	released   bool
	background sync.WaitGroup
	up         *link.Pipe
	buffer     [transport.MaxDatagram]byte

	mu   sync.Mutex
	down *link.Pipe
}

var deviceSpeed = sync.OnceValue(func() float64 { return client.MeasureDevice(netio.Now) })

// Dial joins a session, waiting for a seat until ctx ends. The handshake goes on in the calls to [Conn.Poll] that follow.
func Dial(ctx context.Context, config Config) (*Conn, error) {
	gateway, pings := config.gateway(), config.Pings
	if pings == nil {
		pings, _ = gateway.Pings(ctx) // without them, the gateway goes by the address
	}
	reply, err := gateway.Join(ctx, JoinRequest{
		ExperienceID: cmp.Or(config.Experience, config.Game.Name()), PlayerID: config.Player,
		Version: fmt.Sprintf("%016x", config.Game.Schema()), Party: config.Party, Pings: pings,
	})
	if err != nil {
		return nil, err
	}
	return Connect(ctx, config, reply)
}

// Connect is [Dial] for a reply that the caller has already.
func Connect(ctx context.Context, config Config, reply JoinReply) (*Conn, error) {
	c := &Conn{
		Reply: reply, SessionID: reply.SessionID, config: config,
		up: link.NewPipe(config.Link, config.Seed), down: link.NewPipe(config.Link, ^config.Seed),
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	var device float64
	if !config.SkipDevice {
		device = deviceSpeed()
	}
	c.pin = pin.New(reply.RoutingTicket, func(datagram []byte) { c.up.Send(netio.Now(), datagram) })
	c.Client = client.New(client.Config{
		Game: config.Game, Token: reply.JoinToken, Out: (*uplink)(c), Bot: config.Bot, Seed: config.Seed, OnTier: config.OnTier, Device: device,
		Resumable: true, OnState: config.OnState, OnReset: config.OnReset,
	})
	c.listen()
	return c, nil
}

// Poll takes in what has arrived and sends what is due. Call it every frame.
// It never waits, even while it gets a lost seat back: see [client.Client.State].
func (c *Conn) Poll() {
	now := netio.Now()
	c.takeArrivals(now)
	if c.Err() == nil {
		c.pin.Update(now)
	}
	c.steer(now)
	c.Update(now)
	c.resume(now)
	c.flush(netio.Now())
}

func (c *Conn) takeArrivals(now time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for datagram, arrived, ok := c.down.Receive(now); ok; datagram, arrived, ok = c.down.Receive(now) {
		if packet, ok := c.pin.Receive(arrived, datagram); ok {
			c.Receive(arrived, packet)
		}
	}
}

// Err returns why the edge refused the first connection, or else what [client.Client.Err] does.
func (c *Conn) Err() error {
	if c.Joined() { // then the gateway has the last word
		return c.Client.Err()
	}
	return cmp.Or(c.pin.Err(), c.Client.Err())
}

// Close gives up the seat and releases the socket. It waits up to a second for the gateway to hear of it.
func (c *Conn) Close() error {
	if c.released {
		return nil
	}
	now := netio.Now()
	c.takeArrivals(now)
	seated := c.Err() == nil
	c.Client.Close(now)
	c.flush(now + time.Hour) // no simulated delay may hold back the goodbye
	err := c.release()
	if seated {
		ctx, cancel := context.WithTimeout(context.Background(), farewellTime)
		defer cancel()
		_ = c.config.gateway().Leave(ctx, c.SessionID, c.Reply.ResumeToken) // otherwise the seat lapses
	}
	return err
}

func (c *Conn) release() error {
	c.released = true
	c.dropAttempt()
	c.dropRequest()
	err := c.route.Close()
	c.background.Wait()
	return err
}

func (c *Conn) flush(now time.Duration) {
	for datagram, _, ok := c.up.Receive(now); ok; datagram, _, ok = c.up.Receive(now) {
		_, _ = c.route.Write(datagram) // a failure is a lost datagram
	}
}

func (c *Conn) listen() {
	from := c.route
	c.background.Go(func() { c.read(from) })
}

// read stamps each datagram as it comes, so that the frame rate does not count as delay.
func (c *Conn) read(from *route) {
	var buffer [transport.MaxDatagram]byte
	for {
		n, err := from.Read(buffer[:])
		if errors.Is(err, net.ErrClosed) {
			from.ended.Store(true)
			return
		}
		// Other errors echo a datagram that found no server; the timeout deals with that.
		if now := netio.Now(); err == nil {
			c.answered.Store(true)
			c.mu.Lock()
			c.down.Send(now, buffer[:n])
			c.mu.Unlock()
		}
	}
}

// uplink is a Conn as its client's sender.
type uplink Conn

func (u *uplink) Buffer() []byte { return u.buffer[:0] }

func (u *uplink) Send(_ netip.AddrPort, datagram []byte) { u.pin.Send(netio.Now(), datagram) }
