package load

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/netio"
)

const (
	// pollPeriod is the bots' frame time, and so the grain of a simulated link's delay.
	pollPeriod   = 4 * time.Millisecond
	joinsAtOnce  = 32
	leavesAtOnce = 256
	joinTimeout  = 10 * time.Second
	progressStep = time.Second
)

// Bots plays against the server at a URL until the plan's duration has passed,
// every bot is gone or its match is over, or ctx ends. A zero duration never passes.
// progress, if not nil, gets a report every second.
func Bots(ctx context.Context, url string, plan Plan, progress func(Report)) (Report, error) {
	if count := len(plan.Credentials); count > 0 && count < plan.Players {
		return Report{}, fmt.Errorf("%d bots need a credential each, and there are %d", plan.Players, count)
	}
	conns, err := dialAll(ctx, url, plan)
	defer closeAll(conns)
	switch {
	case ctx.Err() != nil:
		return Report{}, nil
	case err != nil:
		return Report{}, err
	}
	var t tally
	sessions := map[string]bool{}
	for _, c := range conns {
		t.add(c.Client)
		sessions[c.SessionID] = true
	}
	report := func(now time.Duration) Report {
		r := t.report(now)
		r.Sessions = len(sessions)
		return r
	}

	frames := time.NewTicker(pollPeriod)
	defer frames.Stop()
	for reported := netio.Now(); ; <-frames.C {
		for _, c := range conns {
			c.Poll()
		}
		now := netio.Now()
		t.sample(now)
		if !t.running && t.settled() {
			t.start(now)
		}
		playing, cause := t.count()
		switch {
		case ctx.Err() != nil, t.finished(), t.running && plan.Duration > 0 && now-t.started >= plan.Duration:
			return report(now), nil
		case t.running && playing == 0:
			return report(now), fmt.Errorf("no bot is connected: %w", cause)
		case progress != nil && now-reported >= progressStep:
			reported = now
			progress(report(now))
		}
	}
}

// Rounds is [Bots] for as many matches as fit in the plan's duration. It reports on the last.
func Rounds(ctx context.Context, url string, plan Plan) (Report, error) {
	for mayRetry := false; ; {
		report, err := Bots(ctx, url, plan, nil)
		if err != nil && report.Joined == 0 && mayRetry { // they were placed in the match that had just ended
			mayRetry = false
			continue
		}
		mayRetry = true
		played := time.Duration(report.Seconds * float64(time.Second))
		if err != nil || ctx.Err() != nil || plan.Duration > 0 && plan.Duration-played < pollPeriod {
			return report, err
		}
		plan.Duration = max(plan.Duration-played, 0)
		plan.Seed++
	}
}

func dialAll(ctx context.Context, url string, plan Plan) ([]*remote.Conn, error) {
	defer http.DefaultClient.CloseIdleConnections()
	// Each run has its own names, or two runs would take each other's seats.
	run := strings.ToLower(rand.Text()[:4])
	conns := make([]*remote.Conn, plan.Players)
	pings, _ := remote.Gateway{URL: url}.Pings(ctx) // once, since all the bots are in one place
	group, ctx := errgroup.WithContext(ctx)
	turns := make(chan struct{}, joinsAtOnce)
	for i := range conns {
		turns <- struct{}{}
		group.Go(func() (err error) {
			// A bot that waits gives up its turn, since its match may need those behind it.
			yield := sync.OnceFunc(func() { <-turns })
			defer yield()
			ctx, cancel := context.WithTimeout(ctx, joinTimeout)
			defer cancel()
			config := remote.Config{
				URL: url, Game: plan.Game, Player: fmt.Sprintf("bot-%s-%d", run, i+1), Bot: plan.Bot,
				Link: plan.Link.Client(i, plan.Players), Seed: plan.Seed<<20 + uint64(i),
				Experience: plan.Experience, Pings: pings, OnWait: func(string) { yield() },
			}
			if len(plan.Credentials) > 0 {
				config.Player, config.Credential = "", plan.Credentials[i]
			}
			conns[i], err = remote.Dial(ctx, config)
			return err
		})
	}
	return conns, group.Wait()
}

func closeAll(conns []*remote.Conn) {
	defer http.DefaultClient.CloseIdleConnections()
	var group errgroup.Group
	group.SetLimit(leavesAtOnce)
	for _, c := range conns {
		if c != nil {
			group.Go(c.Close)
		}
	}
	_ = group.Wait()
}
