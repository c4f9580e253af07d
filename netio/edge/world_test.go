package edge

import (
	"bytes"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio/edge/hop"
	"github.com/tickwire/tickwire/netio/link"
)

const (
	epoch    = 1_800_000_000 * time.Second
	frameGap = time.Second / 60
	session  = "eu/match"
	// The sizes of a game's packets, sealed.
	upSize, downSize = 45, 330
	ipAndUDP         = 28
)

var (
	testSecret = Secret{7}
	relayAddr  = netip.MustParseAddrPort("192.0.2.1:7000")
	playerAddr = netip.MustParseAddrPort("198.51.100.1:1000")
	backbone   = netip.MustParseAddrPort("10.11.12.13:7001")
	internet   = netip.MustParseAddrPort("203.0.113.9:7001")
	elsewhere  = netip.MustParseAddrPort("10.11.12.14:7001")
)

func goodTicket() []byte { return Ticket(testSecret, session, time.Unix(0, int64(epoch+time.Hour))) }

// cable is a simulated path, and all that was put on it.
type cable struct {
	up, down         *link.Pipe
	sentUp, sentDown [][]byte
}

func newCable(rtt time.Duration, seed uint64) *cable {
	return &cable{up: link.NewPipe(link.Spec{RTT: rtt}, seed), down: link.NewPipe(link.Spec{RTT: rtt}, ^seed)}
}

func (c *cable) set(spec link.Spec) {
	c.up.SetSpec(spec)
	c.down.SetSpec(spec)
}

func (c *cable) sendUp(now time.Duration, datagram []byte) {
	c.sentUp = append(c.sentUp, bytes.Clone(datagram))
	c.up.Send(now, datagram)
}

func (c *cable) sendDown(now time.Duration, datagram []byte) {
	c.sentDown = append(c.sentDown, bytes.Clone(datagram))
	c.down.Send(now, datagram)
}

func drain(pipe *link.Pipe, now time.Duration, receive func(arrived time.Duration, datagram []byte)) {
	for datagram, arrived, ok := pipe.Receive(now); ok; datagram, arrived, ok = pipe.Receive(now) {
		receive(arrived, datagram)
	}
}

// tally follows the packets of one direction.
type tally struct {
	sent   int
	delays []time.Duration
}

func (t *tally) packet(now time.Duration, size int) []byte {
	t.sent++
	packet := bytes.Repeat([]byte{0x80}, size)
	le.PutUint64(packet[1:], uint64(now))
	return packet
}

func (t *tally) arrive(now time.Duration, packet []byte) {
	if len(packet) >= 9 {
		t.delays = append(t.delays, now-time.Duration(le.Uint64(packet[1:])))
	}
}

// lost returns the share that did not arrive within a delay.
func (t *tally) lost(within time.Duration) float64 {
	lost := t.sent
	for _, delay := range t.delays {
		if delay <= within {
			lost--
		}
	}
	return float64(lost) / float64(t.sent)
}

// world is a client, a relay and a server in virtual time. The client and the
// server run at 60 Hz, and send 30 and 20 packets a second.
type world struct {
	now, nextFrame, nextTick, nextUpdate time.Duration
	frames, ticks                        int
	idle                                 bool

	client   *hop.Client
	clientAt netip.AddrPort
	firstHop *cable

	relay   *router
	asked   []string
	resolve func() ([]netip.AddrPort, error)
	paths   map[netip.AddrPort]*cable

	gate     *Gate
	serverAt []netip.AddrPort
	flow     netip.AddrPort // as the server sees it
	alsoTick func()

	up, down tally
}

func newWorld(seed uint64) *world {
	w := &world{
		now: epoch, nextFrame: epoch, nextTick: epoch + time.Duration(seed)*3*time.Millisecond%frameGap,
		client: hop.NewClient(goodTicket()), clientAt: playerAddr, firstHop: newCable(8*time.Millisecond, seed),
		paths: map[netip.AddrPort]*cable{
			backbone: newCable(16*time.Millisecond, seed+1), internet: newCable(30*time.Millisecond, seed+2), elsewhere: newCable(16*time.Millisecond, seed+3),
		},
		resolve: func() ([]netip.AddrPort, error) { return []netip.AddrPort{backbone, internet}, nil },
	}
	w.startRelay(Config{})
	w.startServer(backbone, internet)
	return w
}

func (w *world) startRelay(config Config) {
	config.Secret = testSecret
	w.relay = newRouter(config, func(to netip.AddrPort, datagram []byte) {
		if path := w.paths[to]; path != nil {
			path.sendUp(w.now, datagram)
		} else if to == w.clientAt {
			w.firstHop.sendDown(w.now, datagram)
		}
	}, func(handle string) bool {
		w.asked = append(w.asked, handle)
		return true
	})
}

func (w *world) startServer(at ...netip.AddrPort) {
	w.gate, w.serverAt, w.flow = NewGate(testSecret, w), at, netip.AddrPort{}
}

// relayAs is where a server sees the relay, on the path to one of its addresses.
func relayAs(server netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(server.Addr(), relayAddr.Port())
}

// The world is its server's socket.
func (w *world) Buffer() []byte { return nil }
func (w *world) Send(to netip.AddrPort, datagram []byte) {
	if path := w.paths[netip.AddrPortFrom(to.Addr(), backbone.Port())]; path != nil {
		path.sendDown(w.now, datagram)
	}
}

func (w *world) write(datagram []byte) { w.firstHop.sendUp(w.now, datagram) }

func (w *world) run(d time.Duration) {
	for end := w.now + d; w.now < end; w.now += 500 * time.Microsecond {
		if w.now >= w.nextFrame {
			w.frame()
		}
		w.stepRelay()
		if w.now >= w.nextTick {
			w.tick()
		}
	}
}

// measure runs with fresh tallies, then lets what is in flight arrive.
func (w *world) measure(d time.Duration) {
	w.pause()
	w.up, w.down, w.firstHop.sentUp, w.firstHop.sentDown = tally{}, tally{}, nil, nil
	w.run(d)
	w.pause()
}

func (w *world) pause() {
	w.idle = true
	w.run(200 * time.Millisecond)
	w.idle = false
}

func (w *world) frame() {
	w.nextFrame += frameGap
	drain(w.firstHop.down, w.now, func(arrived time.Duration, datagram []byte) {
		if packet, ok := w.client.Receive(arrived, datagram, w.write); ok {
			w.down.arrive(arrived, packet)
		}
	})
	if w.frames++; w.frames%2 == 0 && !w.idle {
		w.client.Send(w.now, w.up.packet(w.now, upSize), w.write)
	}
	w.client.Update(w.now, w.write)
}

func (w *world) stepRelay() {
	drain(w.firstHop.up, w.now, func(_ time.Duration, datagram []byte) { w.relay.receive(w.now, w.clientAt, datagram) })
	for _, addr := range []netip.AddrPort{backbone, internet, elsewhere} {
		drain(w.paths[addr].down, w.now, func(_ time.Duration, datagram []byte) { w.relay.receive(w.now, addr, datagram) })
	}
	if w.now >= w.nextUpdate {
		w.nextUpdate = w.now + w.relay.update(w.now)
	}
	for _, handle := range w.asked {
		paths, err := w.resolve()
		w.relay.resolved(w.now, handle, paths, err)
	}
	w.asked = nil
}

func (w *world) tick() {
	w.nextTick += frameGap
	if w.alsoTick != nil {
		w.alsoTick()
	}
	for _, addr := range w.serverAt {
		drain(w.paths[addr].up, w.now, func(arrived time.Duration, datagram []byte) {
			w.gate.Receive(arrived, relayAs(addr), datagram, func(from netip.AddrPort, packet []byte) {
				w.flow = from
				w.up.arrive(arrived, packet)
			})
		})
	}
	if w.ticks++; w.ticks%3 == 0 && w.flow.IsValid() && !w.idle {
		w.gate.Send(w.flow, w.down.packet(w.now, downSize))
	}
	w.gate.Update(w.now)
}

// carriesAll reports whether a second's packets all arrive, once each.
func (w *world) carriesAll() bool {
	w.measure(time.Second)
	return w.down.sent > 0 && w.up.lost(time.Second) == 0 && w.down.lost(time.Second) == 0
}

// connected returns a world whose flow is running.
func connected(seed uint64) *world {
	w := newWorld(seed)
	w.run(time.Second)
	return w
}
