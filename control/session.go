package control

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

const (
	// ReservationTime is how long a placed player has to connect.
	ReservationTime = 30 * time.Second
	// ResumeTime is how long the seats of a session that has lost its server are held.
	ResumeTime = 60 * time.Second
	// HeartbeatPeriod is how often a game server reports.
	HeartbeatPeriod = time.Second
	// Lifetime is how long a report holds: three missed heartbeats, and some slack.
	Lifetime = 3*HeartbeatPeriod + HeartbeatPeriod/2
)

// ErrNoCapacity is the error of an [Allocator] that has no process for a session.
var ErrNoCapacity = errors.New("no game server has room")

// Session names a session, and says where it runs.
type Session struct {
	ID         string `json:"id"`
	Experience string `json:"experience"`
	Region     string `json:"region"`
	Version    string `json:"version"`
}

// Handle returns the opaque "region/session" by which edges find the session.
func (s Session) Handle() string { return s.Region + "/" + s.ID }

// Pool returns the sessions that this one is among.
func (s Session) Pool() registry.Pool {
	return registry.Pool{Experience: s.Experience, Region: s.Region, Version: s.Version}
}

// Spec is all that a game server needs to start a session.
type Spec struct {
	Session
	Game     string          `json:"game"`
	Tier     string          `json:"tier,omitempty"`
	Seats    int             `json:"seats"`
	Seed     uint64          `json:"seed,string"`
	Settings json.RawMessage `json:"settings,omitempty"`
	Record   bool            `json:"record,omitempty"`
	Standby  bool            `json:"standby,omitempty"`
	// Roster, if not empty, lists the only players who may join.
	Roster []Member `json:"roster,omitempty"`
}

// Member is one player on a roster.
type Member struct {
	Player string `json:"playerId"`
	Party  string `json:"party,omitempty"`
	Team   uint8  `json:"team,omitempty"`
}

// Allocator starts sessions. When Allocate returns, the session is in the registry.
type Allocator interface {
	Allocate(ctx context.Context, spec Spec) error
}

// The registry's keys. What is in braces picks the Redis Cluster slot.

// routeKey holds a session's [Route].
func routeKey(session string) string { return "route:{" + session + "}" }

// ClaimKey holds what a player is doing: see [SeatClaim].
func ClaimKey(player string) string { return "player:" + player }

// VersionsKey holds the versions of a game that run in a region, the newest first.
func VersionsKey(region, game string) string { return "versions:{" + region + "}:" + game }

// Encode returns the form in which the registry holds a value.
func Encode(value any) string {
	text, _ := json.Marshal(value) // the types of this package always encode
	return string(text)
}

// Decode reads what [Encode] wrote, and reports whether there was anything.
func Decode(text string, value any) bool {
	return text != "" && json.Unmarshal([]byte(text), value) == nil
}

// Lease makes holder the only one with a name for a time, or extends that time, and reports whether it is.
func Lease(ctx context.Context, r registry.Registry, name, holder string, ttl time.Duration) (bool, error) {
	found, err := r.Swap(ctx, "lease:"+name, holder, holder, ttl)
	if err == nil && found == "" {
		found, err = r.Swap(ctx, "lease:"+name, "", holder, ttl)
	}
	return err == nil && (found == "" || found == holder), err
}
