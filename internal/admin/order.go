package admin

import (
	"encoding/json"
	"fmt"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/ecs"
)

// The verbs of an [Order].
const (
	List    = "list"
	Show    = "show"
	End     = "end"
	Command = "command"
	Kick    = "kick"
	// Sync has a process read and enforce the bans and mutes at once.
	Sync = "sync"
)

// Order is what the API asks of a process that hosts sessions.
type Order struct {
	Verb, Session string
	// Name is the player to kick, or the command.
	Name string
	Body json.RawMessage `json:",omitempty"`
}

// Session is a live session. Seats and Commands are filled in only for [Show].
type Session struct {
	control.Session
	Tick     uint64         `json:"tick"`
	Players  int            `json:"players"`
	Seats    []Seat         `json:"seats,omitempty"`
	Commands map[string]any `json:"commands,omitempty"`
}

// Seat is one player in a session.
type Seat struct {
	Seat      ecs.SeatID `json:"seat"`
	Player    string     `json:"playerId"`
	Connected bool       `json:"connected"`
	Suspicion float32    `json:"suspicion"`
}

// Answer is a process's answer to an order.
type Answer struct {
	Sessions []Session
	Refusal  *Refusal
}

// Refusal is an error with its HTTP status.
type Refusal struct {
	Status int
	Cause  string
}

func (r *Refusal) Error() string { return r.Cause }

// Refuse returns a refusal.
func Refuse(status int, format string, args ...any) *Refusal {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}
