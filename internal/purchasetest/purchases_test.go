//go:build unix

// Package purchasetest sends purchases through real servers that are killed and paused, and a database that goes away.
package purchasetest

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

var (
	full = flag.Bool("full", false, "send 10,000 purchases to 100 players through 50 kills")
	seed = flag.Uint64("seed", 1, "the seed of the purchases' order and of the faults")
)

const patience = time.Minute

type (
	// shelf counts the grants of each item. A player buys each once, so a loss cannot hide a repeat.
	shelf struct{ Grants map[string]int }
	input struct{ Wave bool }
)

var game = ecs.Define("shop", ecs.Input[input](), systems.Progress(shelf{Grants: map[string]int{}}),
	systems.OnPurchase(func(w *ecs.World, seat *ecs.Seat, p systems.Purchase) error {
		systems.ProgressOf[shelf](w, seat).Grants[p.Item] += p.Quantity
		return nil
	}))

// TestMain is also the game's command line.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		tickwire.Main(game, func(*client.View) input { return input{} })
	}
	os.Exit(m.Run())
}

func TestEachPurchaseIsGrantedOnce(t *testing.T) {
	players, items, kills := 10, 30, 3
	if *full {
		players, items, kills = 100, 100, 50
	}
	random, postgres := rand.New(rand.NewPCG(*seed, 0)), tooltest.Postgres(t)
	db, err := durable.Open(t.Context(), postgres.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s, c := newSite(t, postgres.URL), &crowd{t: t, db: db}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)

	var orders []progress.Order
	for p := range players {
		running.Go(func() { c.play(s.front.URL, fmt.Sprint("p", p), rand.New(rand.NewPCG(*seed, uint64(p)+1))) })
		for i := range items {
			orders = append(orders, progress.Order{Player: fmt.Sprint("guest:p", p), Purchase: progress.Purchase{Receipt: fmt.Sprint(p, "-", i), Item: strconv.Itoa(i), Quantity: 1}})
		}
	}
	random.Shuffle(len(orders), func(i, j int) { orders[i], orders[j] = orders[j], orders[i] })

	// Each round sends its share of the purchases and half as many repeats, and a fault strikes meanwhile.
	rounds := kills + 2
	for round := range rounds {
		require.Eventually(t, func() bool { return c.hearing(s.started) >= players*3/4 }, patience, 5*time.Millisecond, "round %d: the players are back", round)
		from, to := round*len(orders)/rounds, (round+1)*len(orders)/rounds
		batch := append([]progress.Order(nil), orders[from:to]...)
		for range len(batch) / 2 {
			batch = append(batch, orders[random.IntN(to)])
		}
		random.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
		running.Go(func() { s.send(batch) })
		time.Sleep(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
		if random.IntN(2) == 0 { // the moments between a checkpoint and its commit are few, so aim at them
			s.awaitCheckpoint()
			time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond))))
		}
		switch round {
		case rounds / 3:
			paused := s.server
			s.signal(paused, syscall.SIGSTOP)
			s.moveData()
			s.start()
			require.Eventually(t, func() bool { return c.hearing(s.started) > 0 }, patience, 5*time.Millisecond, "the successor has taken over")
			s.signal(paused, syscall.SIGCONT)
		case rounds * 2 / 3:
			postgres.Stop()
			time.Sleep(time.Second)
			lately := time.Now()
			require.Eventually(t, func() bool { return c.hearing(lately) > 0 }, patience, 5*time.Millisecond, "play goes on")
			postgres.Start()
		default:
			s.kill()
			if random.IntN(5) == 0 {
				s.loseNewestCheckpoint()
			}
			s.start()
		}
	}

	deadline := time.Now().Add(patience)
	for _, order := range orders {
		for c.state(order.Receipt) != progress.Granted {
			require.True(t, time.Now().Before(deadline), "%s is still %q", order.Receipt, c.state(order.Receipt))
			time.Sleep(20 * time.Millisecond)
		}
	}
	s.signal(s.server, syscall.SIGTERM) // commits whatever else the world holds
	require.NoError(t, s.server.Wait())
	for p := range players {
		var stored shelf
		data, err := db.Progress(t.Context(), game.Name(), fmt.Sprint("guest:p", p))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal([]byte(data), &stored))
		for i := range items {
			require.Equal(t, 1, stored.Grants[strconv.Itoa(i)], "the grants of item %d to player %d", i, p)
		}
	}
	assert.Positive(t, c.confirmed.Load())
	t.Logf("%d purchases in %d requests, %d kills, %d joins, %d confirmations", len(orders), s.requests.Load(), kills, c.joins.Load(), c.confirmed.Load())
}

// crowd is the players.
type crowd struct {
	t                *testing.T
	db               *durable.DB
	heard            sync.Map // by player, when a snapshot last came
	joins, confirmed atomic.Int64
}

// play keeps a player in the game until the test ends. Now and then it leaves and joins at once.
func (c *crowd) play(url, name string, random *rand.Rand) {
	for ctx := c.t.Context(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		joining, cancel := context.WithTimeout(ctx, 3*time.Second)
		conn, err := remote.Dial(joining, remote.Config{URL: url, Game: game, Player: name, Transport: remote.UDP})
		if cancel(); err != nil {
			continue
		}
		c.joins.Add(1)
		client.On(conn.Client, func(p systems.Purchased) {
			c.confirmed.Add(1)
			assert.NotEqual(c.t, progress.Pending, c.state(p.Receipt), "%s is confirmed before its commit", p.Receipt)
		})
		var snapshots uint64
		for stay := time.Now().Add(time.Duration(random.Int64N(int64(time.Minute)))); ctx.Err() == nil && conn.Err() == nil && time.Now().Before(stay); {
			time.Sleep(25 * time.Millisecond)
			if conn.Poll(); conn.Stats().Snapshots != snapshots {
				snapshots = conn.Stats().Snapshots
				c.heard.Store(name, time.Now())
			}
		}
		_ = conn.Close()
	}
}

// hearing counts the players who have had a snapshot since a time, and not merely from a socket's buffer.
func (c *crowd) hearing(since time.Time) (n int) {
	for _, at := range c.heard.Range {
		if at.(time.Time).Sub(since) > 100*time.Millisecond {
			n++
		}
	}
	return n
}

// state is empty while the database is away.
func (c *crowd) state(receipt string) progress.State {
	purchase, _ := c.db.Purchase(c.t.Context(), game.Name(), receipt)
	return purchase.State
}
