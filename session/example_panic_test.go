package session_test

import (
	"fmt"
	"log/slog"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

// A panic in game code stops its own session, and no other.
func ExampleSession_Ended() {
	host := session.NewHost(session.Config{Logger: slog.New(slog.DiscardHandler)}) // with no players, it sends nothing
	sound, _ := host.Open("sound", ecs.Define("idle"), ecs.Settings{})
	faulty, _ := host.Open("faulty", ecs.Define("bug", ecs.Server(func(*ecs.World) { panic("oops") })), ecs.Settings{})
	host.Tick(0)

	for _, s := range []*session.Session{sound, faulty} {
		ended, err := s.Ended()
		fmt.Printf("%s: ended %v, with a stack trace %v\n", s.ID(), ended, err != nil)
	}
	// Output:
	// sound: ended false, with a stack trace false
	// faulty: ended true, with a stack trace true
}
