package session

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/wire/transport"
)

// Config sets up a [Host]. Only Key and Out are required.
type Config struct {
	// Key is what join tokens are minted under.
	Key transport.Key
	// Out takes the datagrams that the host sends.
	Out       transport.Sender
	Transport transport.Config
	// Random defaults to crypto/rand, which only tests should replace.
	Random io.Reader
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Prepare, if set, is asked before a player takes a new seat, and again ten
	// times a second until it is ready. An error refuses the player with [transport.NoProgress],
	// unless it is [transport.Kicked].
	Prepare func(s *Session, player string) (ready bool, err error)
	// Asleep, if set, reports whether the host's goroutine is outside it. A world so notices another goroutine's use of it.
	Asleep func() bool
	// Stopwatch, if set, is a real clock, used only to fill in [Stats] and an [Inspection].
	Stopwatch func() time.Duration
	// Stagger has a new session wait for less than a frame before its first tick, so that sessions take turns to replicate.
	Stagger bool
}

// Host runs any number of sessions behind one socket, all on one tick.
type Host struct {
	listener  *transport.Listener[*player]
	out       transport.Sender
	log       *slog.Logger
	stopwatch func() time.Duration
	prepare   func(*Session, string) (bool, error)
	asleep    func() bool
	stagger   bool
	running   atomic.Pointer[Session]

	sessions []*Session
	byID     map[string]*Session
	now      time.Duration
}

// NewHost returns a host with no sessions.
func NewHost(config Config) *Host {
	h := &Host{out: config.Out, log: cmp.Or(config.Logger, slog.Default()), stopwatch: config.Stopwatch, prepare: config.Prepare, asleep: config.Asleep, stagger: config.Stagger, byID: map[string]*Session{}}
	if h.stopwatch == nil {
		h.stopwatch = func() time.Duration { return 0 }
	}
	h.listener = transport.NewListener(config.Key, cmp.Or(config.Random, rand.Reader), (*doorman)(h), config.Transport)
	return h
}

// Open starts a session, which players join with tokens that name its id.
func (h *Host) Open(id string, game *ecs.Game, settings ecs.Settings) (*Session, error) {
	if err := game.CheckSettings(settings.Match); err != nil {
		return nil, err
	}
	return h.add(id, game, func(s *Session) error {
		world := ecs.NewEmptyWorld(game, settings)
		world.Raw().Host(s.log, h.asleep) // for the hooks
		world.Raw().Start()
		s.start(world)
		if h.stagger {
			s.idleTicks = h.quietPhase(game.Rates().TicksPerFrame())
		}
		return nil
	})
}

// quietPhase returns how many ticks a new session should wait, so that as few others as may be replicate on its ticks.
func (h *Host) quietPhase(ticksPerFrame int) int {
	sharing, period := make([]int, ticksPerFrame), uint64(ticksPerFrame)
	for _, s := range h.byID {
		sharing[(uint64(s.idleTicks)+period-s.world.Tick()%period)%period]++
	}
	return slices.Index(sharing, slices.Min(sharing))
}

// add takes on a session, if fill can give it a world.
func (h *Host) add(id string, game *ecs.Game, fill func(*Session) error) (*Session, error) {
	if h.byID[id] != nil {
		return nil, fmt.Errorf("session %q is already open", id)
	}
	for _, other := range h.byID {
		if rate := other.game.Rates().Simulate; rate != game.Rates().Simulate {
			return nil, fmt.Errorf("game %q ticks at %d Hz, and this host's sessions at %d Hz", game.Name(), game.Rates().Simulate, rate)
		}
		break
	}
	if err := ecs.Extension[input.Rules](game).Check(game); err != nil {
		return nil, err
	}
	s := &Session{
		id: id, host: h, game: game,
		byID: map[string]*player{}, tokens: map[string]tokens{}, nonFinite: map[string]bool{}, tickedAt: h.now,
	}
	s.log = newLog(h.log, id, &s.logTick)
	func() {
		defer s.enter().contain()
		s.err = fill(s)
	}()
	if s.err != nil {
		s.Abandon(h.now, false)
		return nil, s.err
	}
	h.sessions, h.byID[id] = append(h.sessions, s), s
	return s, nil
}

// Session returns the open session that has an id, or nil.
func (h *Host) Session(id string) *Session { return h.byID[id] }

// Running returns the session whose game code is running, or nil. It alone may be called
// from another goroutine, which can so blame a hang, with the session's ID and Log.
func (h *Host) Running() *Session { return h.running.Load() }

// Receive handles one datagram, which it may overwrite.
func (h *Host) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	h.listener.Receive(arrived, from, datagram, h.out)
}

// Tick advances every session by one tick. Call it at the games' rate, after the datagrams that were waiting.
func (h *Host) Tick(now time.Duration) {
	h.now = now
	for _, s := range h.sessions {
		if s.idleTicks > 0 {
			s.idleTicks--
		} else if !s.ended && !s.paused() {
			s.tick(now)
		}
	}
	h.sessions = slices.DeleteFunc(h.sessions, func(s *Session) bool { return s.ended })
	h.listener.Update(now, h.out)
}

// Shutdown ends every session, and tells the players why.
func (h *Host) Shutdown(now time.Duration) {
	for _, s := range h.sessions {
		s.End(now, transport.ServerShutdown)
	}
}

// Drops returns the counts of datagrams dropped, by cause.
func (h *Host) Drops() transport.Drops { return *h.listener.Drops() }

// doorman is the host as its listener sees it.
type doorman Host

func (d *doorman) Admit(now time.Duration, claims transport.Claims, schema uint64, conn *transport.Conn) (*player, transport.Reason) {
	switch s := d.byID[claims.Session]; {
	case s == nil:
		return nil, transport.NoSuchSession
	case schema != s.game.Schema():
		return nil, transport.WrongSchema
	default:
		return s.admit(now, claims, conn)
	}
}

func (*doorman) Receive(now time.Duration, p *player, packet transport.Packet) {
	p.receive(now, packet)
}

func (*doorman) Gone(p *player, why transport.Reason) { p.leave(why) }
