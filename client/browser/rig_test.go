package browser_test

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	Pos struct {
		X float32 `net:"min=-512,max=512,step=1/64,lerp"`
	}
	Kit struct {
		Jumps  int16
		Slots  [2]struct{ Count uint8 }
		Friend ecs.Entity
		Secret uint32 `net:"-"`
	}
	Drifter struct{}
	Input   struct {
		Run  int8    `net:"min=-1,max=1"`
		Yaw  float32 `net:"angle"`
		Jump bool    `net:"pulse"`
	}
	Note struct {
		Text  string  `net:"len=16"`
		Marks []uint8 `net:"len=4"`
	}
	Score  struct{ Home, Away uint8 }
	Field  struct{ Width int }
	Hidden struct{ Answer int }
)

// game has players who run at 6 m/s, an entity that drifts at 3 m/s, and an echo.
var game = ecs.Define("rig",
	ecs.Asset(&Field{Width: 9}), ecs.Asset(&Hidden{}, ecs.ServerOnly),
	ecs.Input[Input](), ecs.Component[Pos](ecs.Predicted), ecs.Component[Kit](), ecs.Component[Drifter](),
	ecs.Event[Note](), systems.Replicated(systems.Delivery[Score]{}),
	ecs.ClientEvent(func(w *ecs.World, _ *ecs.Seat, note Note) { ecs.Emit(w, note) }, ecs.Guard[Note]{PerSecond: 2, Open: true}),
	ecs.OnStart(func(w *ecs.World) {
		w.Spawn(Pos{}, Drifter{})
		systems.NewReplica(w, "score", Score{Home: 1})
	}),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
		seat.Control(w.Spawn(Pos{}, Kit{}))
		ecs.Emit(w, Note{Text: "welcome"}, ecs.Only(seat))
	}),
	ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, in *Input, p *Pos) { p.X += 6 * float32(in.Run) * w.Dt() })
	}),
	ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, p *Pos) { p.X += 3 * w.Dt() }, ecs.With[Drifter]())
		ecs.Each2(w, func(_ ecs.Entity, in *Input, kit *Kit) {
			if in.Jump {
				kit.Jumps++
			}
		})
	}),
)

// rig is a server and a page, in virtual time.
type rig struct {
	*browser.Player
	t       *testing.T
	now     time.Duration
	host    *session.Host
	world   *ecs.World
	address netip.AddrPort
	// A hidden page draws nothing and has no timers. A cut socket carries nothing.
	hidden, cut    bool
	up, down       [][]byte
	frame          []byte
	news, greeting browser.News
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, now: time.Hour}
	r.host = session.NewHost(session.Config{Out: r, Random: rand.NewChaCha8([32]byte{}), Logger: slog.New(slog.DiscardHandler)})
	match, err := r.host.Open("rig", game, ecs.Settings{})
	require.NoError(t, err)
	r.world = match.World()
	r.Player = browser.NewPlayer(game, 0, func(datagram []byte) { r.up = append(r.up, bytes.Clone(datagram)) })
	r.join(r.Connect)
	r.greeting, r.news = r.news, browser.News{}
	return r
}

func (r *rig) Buffer() []byte { return make([]byte, 0, transport.MaxDatagram) }

func (r *rig) Send(to netip.AddrPort, datagram []byte) {
	if to == r.address {
		r.down = append(r.down, datagram)
	}
}

// join connects through a new socket.
func (r *rig) join(with func(time.Duration, transport.Token, []byte)) {
	r.address, r.cut = netip.AddrPortFrom(netip.IPv6Loopback(), r.address.Port()+1), false
	claims := transport.Claims{Session: "rig", Player: "p", Expires: r.now + time.Minute}
	token, err := transport.Mint(transport.Key{}, claims, rand.NewChaCha8([32]byte{byte(r.address.Port())}))
	require.NoError(r.t, err)
	with(r.now, token, nil)
	r.run(2 * time.Second)
	require.Equal(r.t, browser.Playing, r.status())
}

func (r *rig) run(d time.Duration) {
	for end := r.now + d; r.now < end; {
		r.now += game.Rates().Tick()
		if r.cut {
			r.up, r.down = nil, nil
		}
		for ; len(r.up) > 0; r.up = r.up[1:] {
			r.host.Receive(r.now, r.address, r.up[0])
		}
		r.host.Tick(r.now)
		for ; len(r.down) > 0 && !r.cut; r.down = r.down[1:] {
			r.Receive(r.now, r.down[0])
		}
		if !r.hidden {
			r.frame = bytes.Clone(r.Frame(r.now))
		}
		news, _ := r.TakeNews()
		r.news = browser.News{Replicas: append(r.news.Replicas, news.Replicas...), Events: append(r.news.Events, news.Events...)}
	}
}

func (r *rig) status() browser.Status {
	status, _ := r.Status()
	return status
}

func (r *rig) set(path string, number float64) { require.NoError(r.t, r.SetInput(path, number)) }

func (r *rig) me() ecs.Entity { return ecs.Entity(header(r.frame, 2)) }

// truth returns the server's value of one of the player's components.
func truth[T any](r *rig) *T { return ecs.Get[T](r.world, r.me()) }

func header(frame []byte, index int) float64 {
	return math.Float64frombits(binary.NativeEndian.Uint64(frame[8*index:]))
}

// column reads a frame as tickwire.js does.
func (r *rig) column(frame []byte, component, name string) (values []float64) {
	i := slices.IndexFunc(r.Columns(), func(c browser.Column) bool { return c.Component == component && c.Name == name })
	require.GreaterOrEqual(r.t, i, 0, "no column %s.%s", component, name)
	column := r.Columns()[i]
	read := map[string]func(*bytes.Reader) float64{
		"uint8": next[uint8], "int16": next[int16], "float32": next[float32], "float64": next[float64],
	}[column.Kind]
	from := bytes.NewReader(frame[48+column.Start*int(header(frame, 0)):])
	for range int(header(frame, 1)) {
		values = append(values, read(from))
	}
	return values
}

func next[T uint8 | int16 | float32 | float64](from *bytes.Reader) float64 {
	var value T
	if binary.Read(from, binary.NativeEndian, &value) != nil {
		return math.NaN()
	}
	return float64(value)
}

// mine returns a field of the player's entity, as last drawn.
func (r *rig) mine(component, name string) float64 {
	return r.column(r.frame, component, name)[slices.Index(r.column(r.frame, "", "ids"), float64(r.me()))]
}

func (r *rig) drifter(frame []byte) float64 {
	return r.column(frame, "Pos", "X")[slices.Index(r.column(frame, "Drifter", "has"), 1)]
}
