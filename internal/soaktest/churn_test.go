//go:build linux

package soaktest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/examples/arena"
)

const (
	// Each experience takes the joins for one shift, and its sessions then empty and end.
	experiences = 16
	shift       = 10 * time.Second
	longestStay = 20 * time.Second
	// lapse outlasts a held seat.
	lapse = 65 * time.Second
)

// crowd is bots that come and go, each time as a new player.
type crowd struct {
	url      string
	began    time.Time
	running  sync.WaitGroup
	sessions sync.Map

	visits, played, vanished, absent, failed atomic.Int64
}

// churn keeps so many bots visiting until ctx ends.
func churn(ctx context.Context, t *testing.T, url string, bots int) *crowd {
	c := &crowd{url: url, began: time.Now()}
	t.Cleanup(c.running.Wait)
	for bot := range bots {
		random := rand.New(rand.NewPCG(1, uint64(bot)))
		c.running.Go(func() {
			for ctx.Err() == nil {
				if err := c.visit(ctx, random); err != nil && ctx.Err() == nil {
					c.failed.Add(1)
					t.Log(err)
					time.Sleep(time.Second)
				}
			}
		})
	}
	return c
}

func (c *crowd) visit(ctx context.Context, random *rand.Rand) error {
	config := remote.Config{
		URL: c.url, Game: arena.Game, Bot: client.BotOf(arena.Bot), Seed: random.Uint64(), SkipDevice: true,
		Player:     fmt.Sprint("p", c.visits.Add(1)),
		Experience: fmt.Sprint("e", int(time.Since(c.began)/shift)%experiences),
		Transport:  []remote.Transport{remote.UDP, remote.WebSocket}[random.IntN(2)],
	}
	if random.IntN(20) == 0 { // takes a seat, and never connects
		c.absent.Add(1)
		_, err := remote.Join(ctx, c.url, remote.JoinRequest{ExperienceID: config.Experience, PlayerID: config.Player})
		return err
	}
	conn, err := remote.Dial(ctx, config)
	if err != nil {
		return err
	}
	c.sessions.Store(conn.SessionID, nil)
	playWhile := func(more func() bool) {
		for ; more() && conn.Err() == nil && ctx.Err() == nil; time.Sleep(30 * time.Millisecond) {
			conn.Poll()
		}
	}
	if playWhile(func() bool { return !conn.Joined() }); conn.Joined() {
		c.played.Add(1)
	}
	until := time.Now().Add(time.Duration(random.Int64N(int64(longestStay))))
	playWhile(func() bool { return time.Now().Before(until) })

	if err = conn.Err(); err != nil || random.IntN(4) > 0 {
		_ = conn.Close()
		return err
	}
	c.vanished.Add(1)
	c.running.Go(func() { // silent, until the server has given up on it
		select {
		case <-time.After(lapse):
		case <-ctx.Done():
		}
		_ = conn.Close()
	})
	return nil
}

func (c *crowd) sessionCount() (n int) {
	for range c.sessions.Range {
		n++
	}
	return n
}

func (c *crowd) String() string {
	return fmt.Sprintf("%d players played in %d sessions, and %d of them vanished; %d never connected; %d visits failed",
		c.played.Load(), c.sessionCount(), c.vanished.Load(), c.absent.Load(), c.failed.Load())
}
