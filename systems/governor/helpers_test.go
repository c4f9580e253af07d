package governor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

const ms = time.Millisecond

type (
	position struct{ X, Y float32 }
	// noise changes in every tick, and does not compress.
	noise struct{ Bits [2]uint32 }
)

// field is a game whose players each control an entity at the origin.
func field(options ...ecs.Option) *ecs.Game {
	return ecs.Define("field",
		ecs.Component[position](), ecs.Component[noise](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(position{}, noise{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each(w, func(_ ecs.Entity, n *noise) { n.Bits = [2]uint32{w.Rand().Uint32(), w.Rand().Uint32()} })
		}),
		ecs.Options(options...),
	)
}

func start(t *testing.T, link string, options ...ecs.Option) (*sessiontest.Match, *sessiontest.Player) {
	m := sessiontest.New(t, field(options...), sessiontest.Config{Link: link})
	p := m.Join(client.Bot{})
	m.RunUntil(10*time.Second, p.Joined)
	return m, p
}

// startCrowded is start with more to send than any budget allows.
func startCrowded(t *testing.T, link string, options ...ecs.Option) (*sessiontest.Match, *sessiontest.Player) {
	m, p := start(t, link, options...)
	for range 200 {
		m.World().Spawn(position{}, noise{})
	}
	return m, p
}

// sendingRate plays for a span, and returns the bytes a second that the server sent in it.
func sendingRate(m *sessiontest.Match, span time.Duration) float64 {
	before := m.Session().Stats().BytesOut
	m.Run(span)
	return float64(m.Session().Stats().BytesOut-before) / span.Seconds()
}

func requireInSync(t *testing.T, p *sessiontest.Player) {
	t.Helper()
	require.NoError(t, p.Err())
	require.Zero(t, p.Stats().Desyncs)
}

// script is a connection whose packets' fates a test decides, and the governor that grades it.
type script struct {
	*governor.Governor
	seat  *ecs.Seat
	now   time.Duration
	rtt   time.Duration
	acked []bool // packet n is at n-1
}

func newScript(t *testing.T, config governor.Config) *script {
	w := ecs.NewWorld(field(systems.Governor(config)), ecs.Settings{})
	seat, err := w.Join("p")
	require.NoError(t, err)
	s := &script{Governor: governor.Of(w), seat: seat}
	s.Track(seat, s)
	return s
}

// second sends packets, of which the first so many are lost, and has the link graded.
func (s *script) second(rtt time.Duration, packets, lost int) (governor.Tier, governor.Link) {
	for i := range packets {
		s.acked = append(s.acked, i >= lost)
	}
	s.rtt, s.now = rtt, s.now+time.Second
	s.Update(s.now)
	return s.Link(s.seat)
}

func (s *script) LatestRTT() time.Duration { return s.rtt }

func (s *script) NextSeq() uint64 { return uint64(len(s.acked)) + 1 }

func (s *script) NewestAcked() uint64 {
	seq := len(s.acked)
	for seq > 0 && !s.acked[seq-1] {
		seq--
	}
	return uint64(seq)
}

func (s *script) CountAcked(first, end uint64) (remembered, acked int) {
	for _, arrived := range s.acked[first-1 : end-1] {
		if arrived {
			acked++
		}
	}
	return int(end - first), acked
}
