package remote_test

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

// A player joins the arena over real sockets, and runs until its legs are seen to move.
func ExampleDial() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := remote.Dial(ctx, remote.Config{URL: serve(ctx), Game: arena.Game, Player: "ada"})
	if err != nil {
		panic(err)
	}
	defer func() { _ = conn.Close() }()

	for frames := time.Tick(time.Second / 60); conn.Err() == nil && ctx.Err() == nil; <-frames {
		client.SetInput(conn.Client, arena.Input{Forward: 1})
		conn.Poll()
		if stance, _ := ecs.Read[arena.Stance](conn.View().World(), conn.View().Me()); stance.Animation == arena.Running {
			fmt.Println("running")
			break
		}
	}
	// Output: running
}

// serve stands in for a game's own server, on free ports, and returns its URL.
func serve(ctx context.Context) string {
	const anyPort = "127.0.0.1:0"
	s, err := server.Listen(arena.Game, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		panic(err)
	}
	go func() { _ = s.Run(ctx) }()
	return s.URL()
}
