package edge_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/edge/hop"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) // gnet's pool starts with the process
}

const (
	loopback = "127.0.0.1:0"
	handle   = "eu/match"
	patience = 20 * time.Second
)

var (
	secret   = edge.Secret{7}
	tokenKey = transport.Key{9}
	quiet    = slog.New(slog.DiscardHandler)
)

type (
	Steps struct{ N uint32 }
	Walk  struct{ On bool }
)

// newGame counts the ticks on which a player's input said to walk.
func newGame(joins *atomic.Int32) *ecs.Game {
	return ecs.Define("walk", ecs.Component[Steps](), ecs.Input[Walk](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
			joins.Add(1)
			seat.Control(w.Spawn(Steps{}))
		}),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, walk *Walk, steps *Steps) {
				if walk.On {
					steps.N++
				}
			})
		}))
}

// background runs a function until the test ends, or until stop is called.
func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

// gameServer is a real host behind a gate.
type gameServer struct {
	addr  netip.AddrPort
	game  *ecs.Game
	joins atomic.Int32
	gate  *edge.Gate
	host  *session.Host
}

func startServer(t *testing.T) *gameServer {
	socket, err := netio.Listen(loopback, netio.Config{Logger: quiet})
	require.NoError(t, err)
	s := &gameServer{addr: socket.Addr(), gate: edge.NewGate(secret, socket)}
	s.game, s.host = newGame(&s.joins), session.NewHost(session.Config{Key: tokenKey, Out: s.gate, Logger: quiet})
	_, err = s.host.Open("match", s.game, ecs.Settings{})
	require.NoError(t, err)
	background(t, func(ctx context.Context) error { return errors.Join(socket.Run(ctx, s), socket.Close()) })
	return s
}

func (s *gameServer) Receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	s.gate.Receive(now, from, datagram, func(from netip.AddrPort, packet []byte) { s.host.Receive(now, from, packet) })
}

func (s *gameServer) Tick(now time.Duration) {
	s.host.Tick(now)
	s.gate.Update(now)
}

func startRelay(t *testing.T, paths ...netip.AddrPort) (relay *edge.Relay, kill func()) {
	relay, err := edge.Listen(edge.Config{
		UDP: loopback, WebTransport: loopback, Secret: secret, Logger: quiet,
		Resolve: func(context.Context, string) ([]netip.AddrPort, error) { return paths, nil },
	})
	require.NoError(t, err)
	return relay, background(t, relay.Run)
}

func dialUDP(t *testing.T, to netip.AddrPort) *net.UDPConn {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// player is a real client that walks, behind a first hop.
type player struct {
	*client.Client
	t       *testing.T
	hop     *hop.Client
	write   func([]byte)
	arrived chan []byte
	buffer  [transport.MaxDatagram]byte
}

func join(t *testing.T, s *gameServer, through io.ReadWriteCloser) *player {
	token, err := transport.Mint(tokenKey, transport.Claims{Session: "match", Player: "ada", Expires: netio.Now() + time.Hour}, rand.Reader)
	require.NoError(t, err)
	p := &player{t: t}
	p.Client = client.New(client.Config{Game: s.game, Token: token, Out: p, Bot: client.BotOf(func(*client.View) Walk { return Walk{On: true} })})
	p.pin(through)
	return p
}

func (p *player) pin(conn io.ReadWriteCloser) {
	arrived := make(chan []byte, 1024)
	p.hop, p.arrived = hop.NewClient(edge.Ticket(secret, handle, time.Now().Add(time.Hour))), arrived
	p.write = func(datagram []byte) { _, _ = conn.Write(datagram) }
	background(p.t, func(ctx context.Context) error {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		for ctx.Err() == nil {
			datagram := make([]byte, hop.MaxDatagram)
			if n, err := conn.Read(datagram); err == nil && len(arrived) < cap(arrived) {
				arrived <- datagram[:n]
			}
		}
		return nil
	})
}

func (p *player) Buffer() []byte                       { return p.buffer[:0] }
func (p *player) Send(_ netip.AddrPort, packet []byte) { p.hop.Send(netio.Now(), packet, p.write) }

func (p *player) playUntil(what string, done func() bool) {
	p.t.Helper()
	for deadline := netio.Now() + patience; !done(); time.Sleep(4 * time.Millisecond) {
		now := netio.Now()
		require.Less(p.t, now, deadline, "waiting for %s", what)
		for range len(p.arrived) {
			if packet, ok := p.hop.Receive(now, <-p.arrived, p.write); ok {
				p.Receive(now, packet)
			}
		}
		p.Update(now)
		p.hop.Update(now, p.write)
		require.NoError(p.t, errors.Join(p.hop.Err(), p.Err()))
	}
}

// walk waits for progress that takes packets in both directions.
func (p *player) walk() {
	p.t.Helper()
	p.playUntil("a seat", p.Joined)
	steps := func() uint32 {
		steps, _ := ecs.Read[Steps](p.View().World(), p.View().Me())
		return steps.N
	}
	goal, snapshots := steps()+30, p.Stats().Snapshots+10
	p.playUntil("30 steps", func() bool { return steps() >= goal && p.Stats().Snapshots >= snapshots })
}

func TestAMatchIsPlayedOverEachTransport(t *testing.T) {
	for name, dial := range map[string]func(*testing.T, *edge.Relay) (io.ReadWriteCloser, error){
		"UDP": func(t *testing.T, relay *edge.Relay) (io.ReadWriteCloser, error) {
			return dialUDP(t, relay.Addr()), nil
		},
		"WebSocket": func(t *testing.T, relay *edge.Relay) (io.ReadWriteCloser, error) {
			site := httptest.NewServer(http.HandlerFunc(relay.ServeWebSocket))
			t.Cleanup(site.Close)
			return web.DialWebSocket(t.Context(), strings.Replace(site.URL, "http", "ws", 1), site.Client())
		},
		"WebTransport": func(t *testing.T, relay *edge.Relay) (io.ReadWriteCloser, error) {
			addr, hashes := relay.WebTransport()
			return web.DialWebTransport(t.Context(), "https://"+addr.String(), hashes, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startServer(t)
			relay, _ := startRelay(t, server.addr)
			conn, err := dial(t, relay)
			require.NoError(t, err)
			join(t, server, conn).walk()
			assert.Equal(t, 1, relay.Stats().Flows)
		})
	}
}

func TestAPlayerWhoseEdgeDiesKeepsItsConnection(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	first, kill := startRelay(t, server.addr)
	second, _ := startRelay(t, server.addr)
	p := join(t, server, dialUDP(t, first.Addr()))
	p.walk()

	kill()
	killed := time.Now()
	p.playUntil("silence", func() bool { return p.hop.Silence(netio.Now()) > 700*time.Millisecond })
	p.pin(dialUDP(t, second.Addr()))
	before := p.Stats().Snapshots
	p.playUntil("a snapshot", func() bool { return p.Stats().Snapshots > before })
	t.Log("outage:", time.Since(killed))
	p.walk()
	assert.EqualValues(t, 1, server.joins.Load())
}

// startWire forwards between one relay and a server, unless it is cut.
func startWire(t *testing.T, server netip.AddrPort, cut *atomic.Bool) netip.AddrPort {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
	require.NoError(t, err)
	background(t, func(ctx context.Context) error {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		var relay netip.AddrPort
		for buffer := make([]byte, hop.MaxDatagram); ctx.Err() == nil; {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			switch {
			case err != nil || cut.Load():
			case from == server:
				_, _ = conn.WriteToUDPAddrPort(buffer[:n], relay)
			default:
				relay = from
				_, _ = conn.WriteToUDPAddrPort(buffer[:n], server)
			}
		}
		return nil
	})
	return conn.LocalAddr().(*net.UDPAddr).AddrPort()
}

func TestAMatchOutlivesItsFirstPath(t *testing.T) {
	t.Parallel()
	var cut atomic.Bool
	server := startServer(t)
	relay, _ := startRelay(t, startWire(t, server.addr, &cut), server.addr)
	p := join(t, server, dialUDP(t, relay.Addr()))
	p.walk()
	p.playUntil("the first path", func() bool { return relay.Stats().ServersOnSecondPath == 0 })

	cut.Store(true)
	p.walk()
	assert.Equal(t, 1, relay.Stats().ServersOnSecondPath)
	assert.EqualValues(t, 1, server.joins.Load())
}
