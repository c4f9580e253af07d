// Package remote connects a client to a real server: it joins over HTTP and
// plays over UDP, or over WebSocket where UDP is blocked.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/wire/transport"
)

// Config says whom to join, and as whom. URL, Game and Player are required.
type Config struct {
	URL    string
	Game   *ecs.Game
	Player string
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
	// SkipDevice keeps the client from timing this device, for a millisecond, and telling the server its speed.
	SkipDevice bool
	// Seed starts the randomness of the bot and the link.
	Seed uint64
}

// Conn is a client and its socket. Its methods belong to one goroutine.
type Conn struct {
	*client.Client
	SessionID string

	route      route
	fallback   *fallback // nil once the route is settled
	answered   atomic.Bool
	background sync.WaitGroup
	up         *link.Pipe
	buffer     [transport.MaxDatagram]byte

	mu   sync.Mutex
	down *link.Pipe
}

var deviceSpeed = sync.OnceValue(func() float64 { return client.MeasureDevice(netio.Now) })

// Dial joins a session. The handshake goes on in the calls to [Conn.Poll] that follow.
func Dial(ctx context.Context, config Config) (*Conn, error) {
	reply, err := join(ctx, config.httpClient(), config.URL, JoinRequest{ExperienceID: config.Game.Name(), PlayerID: config.Player})
	if err != nil {
		return nil, err
	}
	c := &Conn{
		SessionID: reply.SessionID,
		up:        link.NewPipe(config.Link, config.Seed), down: link.NewPipe(config.Link, ^config.Seed),
	}
	if err := c.connect(ctx, config, reply); err != nil {
		return nil, err
	}
	var device float64
	if !config.SkipDevice {
		device = deviceSpeed()
	}
	c.Client = client.New(client.Config{
		Game: config.Game, Token: reply.JoinToken, Out: (*uplink)(c), Bot: config.Bot, Seed: config.Seed, OnTier: config.OnTier, Device: device,
	})
	c.listen()
	return c, nil
}

// Poll takes in what has arrived and sends what is due. Call it every frame.
func (c *Conn) Poll() {
	now := netio.Now()
	c.fallBack(now)
	c.mu.Lock()
	for datagram, arrived, ok := c.down.Receive(now); ok; datagram, arrived, ok = c.down.Receive(now) {
		c.Receive(arrived, datagram)
	}
	c.mu.Unlock()
	c.Update(now)
	c.flush(netio.Now())
}

// Close leaves the session and releases the socket.
func (c *Conn) Close() error {
	c.Client.Close(netio.Now())
	c.flush(netio.Now() + time.Hour) // no simulated delay may hold back the goodbye
	c.dropFallback()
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
func (c *Conn) read(from io.Reader) {
	var buffer [transport.MaxDatagram]byte
	for {
		n, err := from.Read(buffer[:])
		if errors.Is(err, net.ErrClosed) {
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

func (u *uplink) Send(_ netip.AddrPort, datagram []byte) { u.up.Send(netio.Now(), datagram) }
