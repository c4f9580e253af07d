package control_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
)

const ms = time.Millisecond

var regions = []control.Region{{Name: "eu", Latitude: 50, Longitude: 8}, {Name: "us", Latitude: 39, Longitude: -77}}

// world is a placer, and the managers and agents of two regions, all running. Its experience is "arena".
type world struct {
	*control.Placer
	t        *testing.T
	ctx      context.Context
	running  *sync.WaitGroup
	config   control.Config
	agents   agents
	hosts    []*host
	failures failures
}

// failures keeps what a placer logs.
type failures struct {
	mu   sync.Mutex
	text strings.Builder
}

func (f *failures) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.text.Write(line)
}

func (f *failures) count(words string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Count(f.text.String(), words)
}

var quiet = slog.New(slog.DiscardHandler)

// simulate runs a test in virtual time, on a registry that has settled.
func simulate(t *testing.T, arena control.Experience, test func(*testing.T, *world), options ...func(*control.Config)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, registry.NewMemory(time.Now), arena, options...)
		w.pass(3 * time.Second)
		test(t, w)
	})
}

func newWorld(t *testing.T, r registry.Registry, arena control.Experience, options ...func(*control.Config)) *world {
	w, fleets := &world{t: t, ctx: t.Context(), running: new(sync.WaitGroup)}, managers{}
	t.Cleanup(w.running.Wait)
	for _, region := range regions {
		fleets[region.Name] = fleet.NewManager(fleet.ManagerConfig{Region: region.Name, Registry: r, Processes: &w.agents, Logger: quiet})
		w.run(fleets[region.Name].Run)
	}
	arena.ID, arena.Game = "arena", "game"
	w.config = control.Config{
		Registry: r, Allocator: fleets, Regions: regions, Logger: slog.New(slog.NewTextHandler(&w.failures, nil)),
		Experiences: []control.Experience{arena, {ID: "lobby", Game: "game"}},
	}
	for _, option := range options {
		option(&w.config)
	}
	w.Placer = w.placer(w.config.Registry)
	return w
}

func (w *world) run(role func(context.Context)) { w.running.Go(func() { role(w.ctx) }) }

// placer starts another gateway's placer.
func (w *world) placer(r registry.Registry) *control.Placer {
	config := w.config
	config.Registry = r
	p, err := control.NewPlacer(config)
	require.NoError(w.t, err)
	w.run(p.Run)
	return p
}

// boot starts a game server, which is of a newer build than any before it.
func (w *world) boot(region, version string, slots int) *host {
	h, id := &host{sessions: map[string]*match{}}, fmt.Sprint("process", len(w.hosts))
	process := fleet.Process{ID: id, URL: id, Region: region, Slots: slots, Versions: map[string]string{"game": version}, Built: time.Now()}
	agent := fleet.NewAgent(fleet.AgentConfig{Process: process, Host: h, Registry: w.config.Registry, Logger: quiet})
	w.agents.byURL.Store(id, agent)
	w.hosts = append(w.hosts, h)
	w.run(agent.Run)
	return h
}

// server boots a game server of version 1, and waits until it is known.
func (w *world) server(region string, slots int) *host {
	defer w.pass(time.Second)
	return w.boot(region, "1", slots)
}

// pass lets virtual time go by.
func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func request(player string, options ...func(*control.Join)) control.Join {
	join := control.Join{Experience: "arena", Player: control.Player{ID: player}}
	for _, option := range options {
		option(&join)
	}
	return join
}

func pings(eu, us time.Duration) func(*control.Join) {
	return func(j *control.Join) { j.Player.RTTs = control.RTTs{"eu": eu * ms, "us": us * ms} }
}

func skill(skill float64) func(*control.Join) {
	return func(j *control.Join) { j.Player.Skill = skill }
}
func with(party ...string) func(*control.Join) { return func(j *control.Join) { j.Party = party } }
func version(name string) func(*control.Join)  { return func(j *control.Join) { j.Version = name } }
func inLobby(j *control.Join)                  { j.Experience = "lobby" }

func (w *world) join(player string, options ...func(*control.Join)) control.Placement {
	w.t.Helper()
	placement, err := w.Join(w.ctx, request(player, options...))
	require.NoError(w.t, err)
	return placement
}

func (w *world) refusal(player string, options ...func(*control.Join)) error {
	_, err := w.Join(w.ctx, request(player, options...))
	return err
}

// seat joins, and needs a seat at once.
func (w *world) seat(player string, options ...func(*control.Join)) control.Placement {
	w.t.Helper()
	placement := w.join(player, options...)
	require.NotNil(w.t, placement.Session, "%s has no seat", player)
	return placement
}

// wait joins, and needs a ticket.
func (w *world) wait(player string, options ...func(*control.Join)) *control.Ticket {
	w.t.Helper()
	placement := w.join(player, options...)
	require.Nil(w.t, placement.Session, "%s did not wait", player)
	return placement.Ticket
}

func (w *world) poll(ticket *control.Ticket) control.Placement {
	w.t.Helper()
	placement, err := w.Poll(w.ctx, ticket.Player.ID, ticket.ID)
	require.NoError(w.t, err)
	return placement
}

// placed polls some tickets for some seconds, and returns the players who then have seats.
func (w *world) placed(seconds int, tickets ...*control.Ticket) (players []string) {
	w.t.Helper()
	for range seconds {
		w.pass(time.Second)
		players = nil
		for _, ticket := range tickets {
			if w.poll(ticket).Session != nil {
				players = append(players, ticket.Player.ID)
			}
		}
	}
	return players
}

func (w *world) change(s *control.Session, change func(*match)) {
	for _, h := range w.hosts {
		h.change(s.ID, change)
	}
}

// play takes a seat, as a client does with its token.
func (w *world) play(player string, placement control.Placement) control.Placement {
	w.change(placement.Session, func(m *match) { m.seated[player], m.spent[player] = true, time.Duration(placement.Until.UnixNano()) })
	return placement
}

func (w *world) spec(s *control.Session) (spec control.Spec) {
	w.t.Helper()
	require.NotNil(w.t, s)
	w.change(s, func(m *match) { spec = m.spec })
	return spec
}

func (w *world) sessions() (count int) {
	for _, h := range w.hosts {
		census, _ := h.Census(w.ctx)
		count += len(census)
	}
	return count
}

func (w *world) leave(player string, s *control.Session) error {
	return w.Leave(w.ctx, player, s.ID, func(route *control.Route) error { return w.agents.Evict(w.ctx, route.Process, s.ID, player) })
}

// line returns who is in the arena's line for a region, or for "" in its queue.
func (w *world) line(region string) []registry.Item {
	items, err := w.config.Registry.Items(w.ctx, "line:{arena/"+region+"}", 1000)
	require.NoError(w.t, err)
	return items
}

// interrupted is a registry that runs a function once, just after its first reservation.
type interrupted struct {
	registry.Registry
	then func()
	once sync.Once
}

func (i *interrupted) Reserve(ctx context.Context, now time.Time, request registry.Request) (string, error) {
	defer i.once.Do(i.then)
	return i.Registry.Reserve(ctx, now, request)
}
