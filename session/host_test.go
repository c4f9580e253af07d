package session_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/transport"
)

// lab is a host and its clients, with nothing between them.
type lab struct {
	t       *testing.T
	host    *session.Host
	key     transport.Key
	log     bytes.Buffer
	now     time.Duration
	down    mailbox
	clients []*client.Client
	ups     []*mailbox
}

type letter struct {
	to   netip.AddrPort
	data []byte
}

type mailbox struct{ letters []letter }

func (*mailbox) Buffer() []byte { return make([]byte, 0, transport.MaxDatagram) }

func (m *mailbox) Send(to netip.AddrPort, data []byte) {
	m.letters = append(m.letters, letter{to, bytes.Clone(data)})
}

func (m *mailbox) take() (letters []letter) {
	letters, m.letters = m.letters, nil
	return letters
}

func newLab(t *testing.T) *lab {
	l := &lab{t: t, key: transport.Key{1}, now: time.Hour}
	l.host = session.NewHost(session.Config{Key: l.key, Out: &l.down, Logger: slog.New(slog.NewTextHandler(&l.log, nil))})
	return l
}

func (l *lab) open(id string, game *ecs.Game) *session.Session {
	s, err := l.host.Open(id, game, ecs.Settings{})
	require.NoError(l.t, err)
	return s
}

func (l *lab) join(sessionID, playerID string) *client.Client {
	claims := transport.Claims{Session: sessionID, Player: playerID, Expires: l.now + time.Minute}
	token, err := transport.Mint(l.key, claims, rand.NewChaCha8([32]byte{byte(len(l.clients))}))
	require.NoError(l.t, err)
	up := new(mailbox)
	c := client.New(client.Config{Game: walk(), Token: token, Out: up, Bot: hiker})
	l.clients, l.ups = append(l.clients, c), append(l.ups, up)
	return c
}

// runSecond gives each client the port that is its index plus one.
func (l *lab) runSecond() {
	for range 60 {
		l.now += time.Second / 60
		for _, d := range l.down.take() {
			l.clients[d.to.Port()-1].Receive(l.now, d.data)
		}
		for i, c := range l.clients {
			c.Update(l.now)
			for _, d := range l.ups[i].take() {
				l.host.Receive(l.now, netip.AddrPortFrom(netip.IPv6Loopback(), uint16(i+1)), d.data)
			}
		}
		l.host.Tick(l.now)
	}
}

func TestSessionsOnOneHostAreSeparate(t *testing.T) {
	l := newLab(t)
	sessionOf := map[*client.Client]*session.Session{}
	for i := range 12 {
		s := l.open(fmt.Sprint("room", i), walk())
		for player := range 1 + i%3 {
			sessionOf[l.join(s.ID(), fmt.Sprint("p", player))] = s
		}
	}
	lost := l.join("nowhere", "p0")
	l.runSecond()
	for c, s := range sessionOf {
		assertPlaying(t, s.World(), c)
		assert.Equal(t, s.Stats().Players, ecs.Count(c.View().Latest(), ecs.With[walker]()))
	}
	assert.ErrorIs(t, lost.Err(), transport.NoSuchSession)

	l.host.Shutdown(l.now)
	l.runSecond()
	for c := range sessionOf {
		assert.ErrorIs(t, c.Err(), transport.ServerShutdown)
	}
}

func TestOpenSaysWhyItFails(t *testing.T) {
	l := newLab(t)
	first := l.open("room", walk())
	for cause, c := range map[string]struct {
		id   string
		game *ecs.Game
	}{
		"already open": {"room", walk()},
		"120 Hz":       {"fast", walk(ecs.TickRates(ecs.Rates{Simulate: 120}))},
		"no map":       {"broken", walk(ecs.OnStart(func(*ecs.World) { panic("no map") }))},
	} {
		_, err := l.host.Open(c.id, c.game, ecs.Settings{})
		assert.ErrorContains(t, err, cause)
	}
	first.End(l.now, transport.SessionEnded)
	again, c := l.open("room", walk()), l.join("room", "ann")
	l.runSecond()
	assertPlaying(t, again.World(), c)
}

func TestAPanicEndsOnlyItsSession(t *testing.T) {
	var armed bool
	boom := func() bool {
		if armed {
			panic("boom")
		}
		return true
	}
	hook := func(*ecs.World, *ecs.Seat) { boom() }
	for name, option := range map[string]ecs.Option{
		"system":     ecs.Server(func(w *ecs.World) { ecs.Each(w, func(ecs.Entity, *walker) { boom() }) }),
		"join hook":  ecs.OnJoin(hook),
		"leave hook": ecs.OnLeave(hook),
		"filter":     systems.Filter(func(*ecs.World, *ecs.Seat, ecs.Entity, walker) bool { return boom() }),
	} {
		t.Run(name, func(t *testing.T) {
			armed = false
			l := newLab(t)
			doomed, healthy := l.open("doomed", walk(option)), l.open("healthy", walk())
			victim, leaver, bystander := l.join("doomed", "ann"), l.join("doomed", "bob"), l.join("healthy", "cat")
			l.runSecond()
			armed = true
			leaver.Close(l.now)
			latecomer := l.join("doomed", "dan")
			l.runSecond()

			ended, err := doomed.Ended()
			assert.True(t, ended)
			assert.ErrorContains(t, err, "boom")
			assert.Contains(t, l.log.String(), "session=doomed")
			assert.ErrorIs(t, victim.Err(), transport.Interrupted)
			assert.True(t, doomed.Abandoned())
			assert.Error(t, latecomer.Err())
			assertPlaying(t, healthy.World(), bystander)
		})
	}
}
