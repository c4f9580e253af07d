package e2e_test

import (
	"context"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/wasm"
)

// dummy is the bot that stands still, to be shot. Its name is markup, which the page must show as it is.
const dummy = "<img src=x>dummy"

const anyPort = "127.0.0.1:0"

// match is an arena server with bots on UDP, whose world a test can reach into.
type match struct {
	t      *testing.T
	url    string
	visits chan func(*ecs.World)
}

// buildDir holds the one build that all tests share.
var buildDir string

var builtClient = sync.OnceValues(func() (_ fs.FS, err error) {
	if buildDir, err = os.MkdirTemp("", "client"); err != nil {
		return nil, err
	}
	return wasm.Build(context.Background(), wasm.Source{Package: ".", Dirs: []string{"../../cmd/tickwire"}}, buildDir, func(int, int) {})
})

func buildClient(t *testing.T) fs.FS {
	files, err := builtClient()
	require.NoError(t, err)
	return files
}

func startMatch(t *testing.T, browserClient fs.FS) *match {
	m := &match{t: t, visits: make(chan func(*ecs.World), 1)}
	s, err := server.ListenWith(arena.Game.With(ecs.Server(m.admit)), server.Config{
		HTTP: anyPort, UDP: anyPort, Admin: anyPort, Logger: slog.New(slog.DiscardHandler),
	}, server.Hooks{
		Site: server.Site{Page: arena.Page, Wasm: func() (fs.FS, error) { return browserClient, nil }},
	})
	require.NoError(t, err)
	m.url = s.URL()

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, s.Run(t.Context())) })
	for name, bot := range map[string]func(*client.View) arena.Input{dummy: idle, "ann": unarmed, "bob": unarmed} {
		conn, err := remote.Dial(t.Context(), remote.Config{
			URL: m.url, Game: arena.Game, Player: name, Transport: remote.UDP, Bot: client.BotOf(bot),
		})
		require.NoError(t, err)
		running.Go(func() { play(t.Context(), conn) })
	}
	return m
}

func idle(*client.View) arena.Input { return arena.Input{} }

func unarmed(v *client.View) arena.Input {
	in := arena.Bot(v)
	in.Rifle, in.Rocket = false, false
	return in
}

func play(ctx context.Context, conn *remote.Conn) {
	for frames := time.Tick(time.Second / 60); ctx.Err() == nil; <-frames {
		conn.Poll()
	}
	_ = conn.Close() // the server may have gone first
}

func (m *match) admit(w *ecs.World) {
	select {
	case visit := <-m.visits:
		visit(w)
	default:
	}
}

// visit runs a function in the server's next tick.
func (m *match) visit(f func(*ecs.World)) {
	done := make(chan struct{})
	m.visits <- func(w *ecs.World) {
		f(w)
		close(done)
	}
	select {
	case <-done:
	case <-time.After(patience):
		m.t.Fatal("the server has stopped ticking")
	}
}

// player runs a function on the server's own components of a player, who must be alive.
func (m *match) player(name string, f func(*arena.Pos, *arena.Aim)) {
	found := false
	m.visit(func(w *ecs.World) {
		ecs.Each2(w, func(e ecs.Entity, pos *arena.Pos, aim *arena.Aim) {
			if w.SeatOf(e).Player() == "guest:"+name {
				found = true
				f(pos, aim)
			}
		})
	})
	require.True(m.t, found, "%s is not in the hall", name)
}

func (m *match) findVisitor() (where ecs.Vec3, facing arena.Aim) {
	m.player(visitor, func(pos *arena.Pos, aim *arena.Aim) { where, facing = ecs.Vec3(*pos), *aim })
	return where, facing
}

func (m *match) place(name string, where ecs.Vec3) {
	m.player(name, func(pos *arena.Pos, _ *arena.Aim) { *pos = arena.Pos(where) })
}

// pass waits while the server runs some ticks.
func (m *match) pass(ticks int) {
	for range ticks {
		m.visit(func(*ecs.World) {})
	}
}
