//go:build linux

package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/benchmarks/internal/rig"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// lead is how many ticks a puppet's inputs are ahead of its newest snapshot, and slack how far that may drift.
	lead, slack = 10, 4
	// viewDelay is how many ticks behind that snapshot it claims to draw others.
	viewDelay = 6
	// groups take turns to send, so that traffic is spread over the ticks.
	groups = 16
)

// tape is what a player pressed, tick by tick.
type tape [][]byte

// recordTapes returns those of the bots of a match in memory.
func recordTapes[Input any](tb testing.TB, game *ecs.Game, bot func(*client.View) Input, players int, length time.Duration) []tape {
	match, tapes := sessiontest.New(tb, game, sessiontest.Config{}), make([]tape, players)
	for i := range tapes {
		match.Join(client.BotOf(func(v *client.View) Input {
			in := bot(v)
			tapes[i] = append(tapes[i], wire.Bytes(&in))
			return in
		}))
	}
	match.Run(min(length, 20*time.Second))
	return tapes
}

// puppet is a client that costs little. It has its own socket and keys, acknowledges
// each packet and sends inputs in time, but it plays a tape and decodes no entity.
type puppet struct {
	socket      int
	dialer      *transport.Dialer
	history     *input.History
	rates       ecs.Rates
	tape        tape
	frame, tick uint64
	buffer      []byte // shared by all
}

// puppets joins a server, and drives all the players from one goroutine.
func puppets(server *rig.Server, game *ecs.Game, players int, tapes []tape) rig.Clients {
	return func(ctx context.Context, joined func()) error {
		arrivals := make(chan *puppet, players)
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(32)
		group.Go(func() error { return drive(ctx, game.Rates(), arrivals, sync.OnceFunc(joined)) })
		for i := range players {
			group.Go(func() error {
				p, err := newPuppet(ctx, server.Addresses["http"], game, fmt.Sprint("puppet-", i), tapes[i%len(tapes)])
				if err == nil {
					arrivals <- p
				}
				return err
			})
		}
		return group.Wait()
	}
}

func drive(ctx context.Context, rates ecs.Rates, arrivals chan *puppet, joined func()) error {
	var all []*puppet
	defer func() {
		for _, p := range all {
			p.dialer.Close(netio.Now(), p)
			_ = unix.Close(p.socket)
		}
	}()
	buffer, scratch := make([]byte, transport.MaxDatagram), make([]byte, transport.MaxDatagram+codec.Slack)
	began, period := time.Now(), time.Second/time.Duration(rates.Input)
	for turn, playing := 0, 0; ctx.Err() == nil; turn++ {
		time.Sleep(time.Until(began.Add(time.Duration(turn) * period / groups)))
		for range len(arrivals) {
			all = append(all, <-arrivals)
			all[len(all)-1].buffer = buffer
		}
		now := netio.Now()
		for i := turn % groups; i < len(all); i += groups {
			p := all[i]
			waiting := p.frame == 0
			if p.receive(now, scratch); p.frame != 0 {
				if p.sendInputs(now, scratch); waiting {
					playing++
				}
			}
			if p.dialer.Update(now, p); p.dialer.Err() != nil {
				return fmt.Errorf("a puppet has lost its seat: %w", p.dialer.Err())
			}
		}
		if playing == cap(arrivals) {
			joined()
		}
	}
	return nil
}

func newPuppet(ctx context.Context, url string, game *ecs.Game, name string, tape tape) (*puppet, error) {
	reply, err := remote.Join(ctx, url, remote.JoinRequest{ExperienceID: game.Name(), PlayerID: name})
	if err != nil {
		return nil, err
	}
	server, err := netip.ParseAddrPort(reply.EdgeAddr)
	if err != nil {
		return nil, err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Connect(socket, &unix.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())}); err != nil {
		return nil, errors.Join(err, unix.Close(socket))
	}
	dialer := transport.NewDialer(server, reply.JoinToken, game.Schema(), rand.Reader)
	return &puppet{socket: socket, dialer: dialer, history: input.NewHistory(game), rates: game.Rates(), tape: tape}, nil
}

func (p *puppet) receive(now time.Duration, scratch []byte) {
	for size := p.transfer(unix.SYS_READ, scratch); size > 0; size = p.transfer(unix.SYS_READ, scratch) {
		if packet, ok := p.dialer.Receive(now, scratch[:size], p); ok {
			var r codec.Reader
			r.Reset(packet.Payload)
			p.frame = max(p.frame, stream.ReadFrame(&r, p.frame))
			p.dialer.Conn().Acknowledge(packet.Seq)
		}
	}
}

func (p *puppet) sendInputs(now time.Duration, scratch []byte) {
	perFrame := uint64(p.rates.TicksPerFrame())
	seen := p.frame * perFrame
	if p.tick+slack < seen+lead {
		p.tick = seen + lead
	} else if p.tick > seen+lead+2*slack {
		return // the server has skipped ticks
	}
	for range p.rates.TicksPerInput() {
		p.tick++
		stamp := input.Stamp{Behind: uint16((p.tick - seen + viewDelay) * input.StampSubTicks), Frames: uint8(p.tick/perFrame - p.frame)}
		p.history.Record(p.tick, p.tape[p.tick%uint64(len(p.tape))], stamp)
	}
	var w codec.Writer
	w.Reset(scratch)
	p.history.Write(&w)
	p.dialer.Conn().Send(now, w.Bytes(), p)
}

// Buffer implements [transport.Sender].
func (p *puppet) Buffer() []byte { return p.buffer[:0] }

// Send implements [transport.Sender].
func (p *puppet) Send(_ netip.AddrPort, datagram []byte) { p.transfer(unix.SYS_WRITE, datagram) }

// transfer reads or writes a datagram, and returns a negative size if it cannot.
func (p *puppet) transfer(call uintptr, datagram []byte) int {
	size, _, _ := unix.RawSyscall(call, uintptr(p.socket), uintptr(unsafe.Pointer(&datagram[0])), uintptr(len(datagram)))
	return int(size)
}
