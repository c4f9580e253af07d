// Package registry is the state that a cluster's roles share: who sits where,
// which sessions have room, and who waits. It holds no policy, and nothing that
// running game servers do not write again within a second, apart from tickets.
package registry

import (
	"context"
	"time"
)

// Registry is the contract that [Memory] and [Redis] both keep. Each method is
// atomic, and touches only keys that share a Redis Cluster slot, except Renew.
type Registry interface {
	// Get returns a key's value, or "" if it has none.
	Get(ctx context.Context, key string) (string, error)
	// Swap sets a key for a time if its value is old, and returns the value that it
	// found. As either value, "" means none.
	Swap(ctx context.Context, key, old, value string, ttl time.Duration) (found string, err error)
	// Renew sets many keys for a time, each on its own.
	Renew(ctx context.Context, values map[string]string, ttl time.Duration) error

	// Put adds an item to the end of a list, or changes its value where it stands.
	// A list that nothing is put in for an hour lapses.
	Put(ctx context.Context, list string, item Item) error
	// Items returns the first items of a list, at most limit.
	Items(ctx context.Context, list string, limit int) ([]Item, error)
	// Drop removes items from a list.
	Drop(ctx context.Context, list string, ids ...string) error

	// Publish records what a game server says of one of its sessions.
	Publish(ctx context.Context, now time.Time, report Report) (Published, error)
	// Reserve takes seats for all of some players or none, and returns the record of
	// their session, or "" if there is none with room. Players who already hold a seat
	// in that session need no other, and have their reservations extended.
	Reserve(ctx context.Context, now time.Time, request Request) (record string, err error)
	// Vacate frees a player's seat and reservation.
	Vacate(ctx context.Context, pool Pool, session, player string) error
	// Remove forgets a session.
	Remove(ctx context.Context, pool Pool, session string) error
}

// Item is one entry of a list.
type Item struct{ ID, Value string }

// Pool is the sessions among which a join may be placed.
type Pool struct{ Experience, Region, Version string }

// Report is the state of a session, as its server knows it.
type Report struct {
	Pool    Pool
	Session string
	// Record is what [Registry.Reserve] returns for the session.
	Record string
	Seats  int
	// Joinable is false once no new player may come at all, which ends their reservations.
	// Listed is false if only requests that name the session may.
	Joinable, Listed bool
	// Until is when the session stops taking reservations, unless it is published again.
	Until time.Time

	// Seated replaces the list of players who are in the session.
	Seated []string
	// Spent holds, by player, the expiry of the newest token that was used. Reservations up to that time end.
	Spent map[string]time.Time
	// RemoveIfEmpty removes the session if it has no player and no reservation.
	RemoveIfEmpty bool
}

// Published is the outcome of a [Report].
type Published struct {
	// New says that the registry did not know the session.
	New bool
	// Removed says that RemoveIfEmpty applied.
	Removed bool
	// Taken counts the players who are seated or hold a reservation.
	Taken int
}

// Request asks for seats.
type Request struct {
	Pool Pool
	// Session names the session. If it is empty, the fullest listed one that has room is
	// taken, and of equals the least by name.
	Session string
	Players []string
	// Until is when the reservations lapse. It counts in whole milliseconds.
	Until time.Time
	// OnlyIfHeld takes no new seat: it succeeds only if each player has one in Session.
	OnlyIfHeld bool
}

// retention is how long a list, or a session that is no longer published, is kept.
const retention = time.Hour
