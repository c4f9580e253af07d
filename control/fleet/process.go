// Package fleet runs the processes that host sessions. An [Agent] in each game
// server reports to the registry every second, and a [Manager] for each region
// keeps warm processes ready and starts sessions on them.
//
// Game servers are the truth, and the registry a copy of it. So no match depends
// on the manager or the registry staying up.
package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
)

// Process is what a game server says of itself.
type Process struct {
	ID     string `json:"id"`
	Region string `json:"region"`
	// Host names its machine, so that sessions can be packed onto few.
	Host string `json:"host"`
	PID  int    `json:"pid,omitempty"`
	// URL is its internal listener, and Paths the UDP addresses of its tunnel, the best first.
	URL   string   `json:"url"`
	Paths []string `json:"paths,omitempty"`
	// Versions holds the version of each game that it runs.
	Versions map[string]string `json:"versions"`
	// Built orders builds: new sessions go to the newest that is compatible.
	Built time.Time `json:"built"`
	// Digest, if set, is the same for all copies of a build, which count as built when the newest of them was.
	Digest string `json:"digest,omitempty"`
	// Slots is the most sessions that it runs at once.
	Slots int `json:"slots"`

	Sessions []control.Session `json:"sessions,omitempty"`
	// Spares counts the slots that are kept for sessions which run elsewhere, as a standby's is.
	Spares   int  `json:"spares,omitempty"`
	Players  int  `json:"players"`
	Retiring bool `json:"retiring,omitempty"`
	// Beat counts its heartbeats.
	Beat uint64 `json:"beat"`
}

// Processes reaches game servers. [Client] does so over HTTP, and an [Agent] reaches itself.
type Processes interface {
	// Start opens a session. Its error is [control.ErrNoCapacity] if the process has no room.
	Start(ctx context.Context, url string, spec control.Spec) error
	// Evict frees a player's seat.
	Evict(ctx context.Context, url, session, player string) error
	// Retire has a process take no more sessions, and exit once it has none.
	Retire(ctx context.Context, url string) error
}

// List returns a region's game servers, as they last reported.
func List(ctx context.Context, r registry.Registry, region string) (processes []Process, _ error) {
	items, err := r.Items(ctx, processesList(region), maxProcesses)
	for _, item := range items {
		if process := (Process{}); control.Decode(item.Value, &process) {
			processes = append(processes, process)
		}
	}
	return processes, err
}

func (p *Process) lists(session string) bool {
	return slices.ContainsFunc(p.Sessions, func(s control.Session) bool { return s.ID == session })
}

func processesList(region string) string { return "processes:{" + region + "}" }
func managerKey(region string) string    { return "manager:{" + region + "}" }

// every runs step now and then once a period, until ctx ends.
func every(ctx context.Context, period time.Duration, step func(context.Context)) {
	everyOrWhen(ctx, period, nil, step)
}

func everyOrWhen(ctx context.Context, period time.Duration, hurried <-chan struct{}, step func(context.Context)) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		bounded, cancel := context.WithTimeout(ctx, period)
		step(bounded)
		cancel()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-hurried:
		}
	}
}
