//go:build unix

// Package teleporttest_test plays two sessions of a real cluster, each in a process of its own.
package teleporttest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/systems/work"
)

type (
	// Passport counts the trips that a player was booked on, less those that failed.
	Passport struct{ Trips int }
	Input    struct{ Idle bool }
	Lookup   struct{ Word string }
	Chat     struct{ Player, Text string }

	// Order is a command in words, and Answer whatever a client is told.
	Order struct {
		Text string `net:"len=100"`
	}
	Answer struct {
		Text string `net:"len=250"`
	}
)

var game = ecs.Define("travel",
	ecs.Input[Input](), ecs.Event[Answer](ecs.Reliable),
	ecs.ClientEvent(obey, ecs.Guard[Order]{PerSecond: 200, Open: true}, ecs.Reliable),
	systems.Progress(Passport{}),
	moderation.Chat(func(_ *ecs.World, _ *ecs.Seat, line *moderation.Line) bool {
		line.Text = strings.ReplaceAll(line.Text, "darn", "****")
		return true
	}),
	systems.Topic(func(w *ecs.World, _ string, chat Chat) { tell(w, chat.Player+": "+chat.Text) }),
	systems.Work(func(w *ecs.World, _ Lookup, found string, err error) { tell(w, fmt.Sprint("found ", found, " ", err)) }),
	systems.Leaderboard("trips", systems.Sum, func(w *ecs.World, s systems.Standings, err error) { tell(w, fmt.Sprint("board ", s.Top, s.Own, err)) }),
	systems.OnTeleport(func(w *ecs.World, trip systems.Trip, err error) {
		if err != nil {
			stamp(w, seatsOf(w, trip.Players), -1)
			tell(w, "failed: "+err.Error())
		}
	}),
	ecs.OnJoin(func(*ecs.World, *ecs.Seat) { dieAt("arrival") }),
	ecs.OnLeave(func(*ecs.World, *ecs.Seat) { dieAt("departure") }),
)

func obey(w *ecs.World, from *ecs.Seat, order Order) {
	switch verb, rest, _ := strings.Cut(order.Text, " "); verb {
	case "say":
		if text, ok := moderation.Screen(w, from, "world", rest); ok {
			must(systems.Publish(w, Chat{from.Player(), text}))
		}
	case "hush":
		moderation.Mute(w, from, moderation.Forever, "")
	case "find":
		must(systems.Start(w, rest, Lookup{rest}))
	case "board":
		_ = systems.ReadLeaderboard(w, "trips", 3, from.Player()) // the same may be pending
	case "visit", "enter":
		to, party := systems.Destination{Session: rest}, seatsOf(w, []string{"guest:ann", "guest:bob"})
		if verb == "enter" {
			to = systems.Destination{Experience: rest}
		}
		must(systems.Teleport(w, to, party...))
		stamp(w, party, 1)
		dieAt("request")
	case "census":
		var present []string
		for seat := range w.Seats() {
			present = append(present, fmt.Sprint(strings.TrimPrefix(seat.Player(), "guest:"), systems.ProgressOf[Passport](w, seat).Trips))
		}
		slices.Sort(present)
		ecs.Emit(w, Answer{fmt.Sprint("census ", rest, " ", len(work.Of(w).Pending()), " ", present)}, ecs.Only(from))
	}
}

func stamp(w *ecs.World, seats []*ecs.Seat, trips int) {
	for _, seat := range seats {
		systems.ProgressOf[Passport](w, seat).Trips += trips
		must(systems.Submit(w, "trips", fmt.Sprint(w.Tick(), " ", trips), seat.Player(), int64(trips)))
	}
}

func seatsOf(w *ecs.World, players []string) []*ecs.Seat {
	return slices.DeleteFunc(slices.Collect(w.Seats()), func(s *ecs.Seat) bool { return !slices.Contains(players, s.Player()) })
}

func tell(w *ecs.World, text string) { ecs.Emit(w, Answer{text}) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// trapsVariable names a directory. A process that passes a point with a file there removes it, and is killed.
const trapsVariable = "TRAVEL_TEST_TRAPS"

func dieAt(point string) {
	if os.Remove(filepath.Join(os.Getenv(trapsVariable), point)) == nil {
		must(syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
}

// TestMain makes this binary the game's too, for the processes that a cluster starts.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		tickwire.Main(game, func(*client.View) Input { return Input{} },
			tickwire.Worker(func(_ context.Context, key string, _ Lookup) (string, error) { return key, nil }))
	}
	m.Run()
}
