package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/benchmarks/internal/rig"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/systems/stream"
)

const inputRate = 30

// servers compares whole processes, each with its own real clients on loopback.
func (b *bench) servers(ctx context.Context) ([]panel, error) {
	floorProgram := filepath.Join(b.dir, "floor")
	if err := rig.Build(ctx, scripts+"floor", floorProgram); err != nil {
		return nil, fmt.Errorf("measuring servers needs Linux; elsewhere, pass --only passes: %w", err)
	}
	var traffic load.Report // of Tickwire's last round, which the floor repeats
	views, broadcast := b.colyseus("views"), b.colyseus("broadcast")
	tickwire := &contender[rig.Cost]{name: "Tickwire", measure: func(ctx context.Context) (rig.Cost, error) {
		data, err := os.MkdirTemp(b.dir, "data")
		if err != nil {
			return rig.Cost{}, err
		}
		plan := load.Plan{Game: crowd.New(b.motion), Bot: client.BotOf(crowd.Bot), Players: players, Seed: seed}
		return b.watch(ctx, rig.Serve(b.tickwire, data, "--game", "crowd", "--trace="+b.Trace), func(s *rig.Server) rig.Clients {
			return rig.Bots(s.Addresses["http"], plan, &traffic)
		})
	}}
	floor := &contender[rig.Cost]{name: "The floor", measure: func(ctx context.Context) (rig.Cost, error) {
		down, up := int(traffic.DownBytes/crowd.FrameRate)-stream.IPHeader, int(traffic.UpBytes/inputRate)-stream.IPHeader
		return b.watch(ctx, []string{floorProgram, strconv.Itoa(down)}, func(s *rig.Server) rig.Clients {
			return floorClients(s.Addresses["udp"], up)
		})
	}}
	rows := []*contender[rig.Cost]{views, broadcast, tickwire, floor}
	if err := compete(ctx, b.Rounds, rows...); err != nil {
		return nil, err
	}

	core := func(c rig.Cost) float64 { return c.Core }
	panels := []panel{
		panelOf("Server, % of a core", "%.2f", core, rows),
		panelOf("Resident memory, MB", "%.1f", func(c rig.Cost) float64 { return c.ResidentMB }, rows),
	}
	fmt.Printf("\nWhole servers, with %d real clients that send %d inputs a second; medians of %d rounds of %v\n\n", players, inputRate, b.Rounds, b.Watch)
	printTable(panels)
	fmt.Printf("\nTickwire takes %.2f of Colyseus's CPU with views (the target is 0.25), and %.2f times the floor's (1.6).\n",
		tickwire.median(core)/views.median(core), tickwire.median(core)/floor.median(core))
	fmt.Println("It encrypts and writes checkpoints. Colyseus does neither, and the floor only moves as many datagrams.")
	return panels, nil
}

// watch returns what a server costs under its clients.
func (b *bench) watch(ctx context.Context, command []string, clients func(*rig.Server) rig.Clients) (rig.Cost, error) {
	server, err := rig.Start(ctx, command...)
	if err != nil {
		return rig.Cost{}, err
	}
	defer server.Stop()
	return rig.Under(ctx, clients(server), b.WarmUp, func(ctx context.Context) (rig.Cost, error) { return server.Watch(ctx, b.Watch) })
}

func (b *bench) colyseus(mode string) *contender[rig.Cost] {
	clients := func(s *rig.Server) rig.Clients {
		return func(ctx context.Context, joined func()) error {
			cmd := exec.CommandContext(context.WithoutCancel(ctx), "node", scripts+"clients.js", mode, b.poses, s.Addresses["http"])
			cmd.Stderr = os.Stderr
			in, inErr := cmd.StdinPipe()
			out, outErr := cmd.StdoutPipe()
			if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
				return err
			}
			defer context.AfterFunc(ctx, func() { _ = in.Close() })()
			if bufio.NewScanner(out).Scan() {
				joined()
			}
			return cmd.Wait()
		}
	}
	return &contender[rig.Cost]{name: "Colyseus, " + mode, measure: func(ctx context.Context) (rig.Cost, error) {
		return b.watch(ctx, []string{"env", "NODE_ENV=production", "node", scripts + "server.js", mode, b.poses}, clients)
	}}
}

// floorClients use their sockets as bots do, with a goroutine that waits on each.
func floorClients(addr string, inputBytes int) rig.Clients {
	return func(ctx context.Context, joined func()) error {
		var received atomic.Int64
		conns := make([]net.Conn, players)
		for i := range conns {
			conn, err := new(net.Dialer).DialContext(ctx, "udp", addr)
			if err != nil {
				return err
			}
			defer conn.Close() //nolint:errcheck // Nothing is left to send.
			conns[i] = conn
			go func() {
				for buffer := make([]byte, netio.MaxDatagram); ; received.Add(1) {
					if _, err := conn.Read(buffer); err != nil {
						return
					}
				}
			}()
		}
		joined()
		began, input := time.Now(), make([]byte, inputBytes)
		for inputs := time.Tick(time.Second / inputRate); ctx.Err() == nil; <-inputs {
			for _, conn := range conns {
				if _, err := conn.Write(input); err != nil {
					return err
				}
			}
		}
		if due := time.Since(began).Seconds() * crowd.FrameRate * players; float64(received.Load()) < 0.95*due-players {
			return fmt.Errorf("the clients got %d datagrams of %.0f", received.Load(), due)
		}
		return nil
	}
}
