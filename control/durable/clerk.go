package durable

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
)

// A session's budget of requests: one of each kind at a time, and no more often than this.
const (
	saveEvery   = time.Minute
	commitGap   = 250 * time.Millisecond
	pollEvery   = 250 * time.Millisecond
	leaseGap    = 50 * time.Millisecond
	retryGap    = time.Second
	requestTime = 5 * time.Second
)

// Clerk keeps one world's ledger and the database in step. Its methods are for
// the goroutine that ticks the world, between ticks, and never wait: requests
// run on goroutines of their own, and [Clerk.Tick] applies their answers.
type Clerk struct {
	db     *DB
	tenure Tenure
	world  *ecs.World
	rules  *progress.Rules
	ledger *progress.Ledger
	log    *slog.Logger

	open    context.Context
	close   context.CancelFunc
	answers chan func()
	now     time.Duration

	leasing, polling, saving request
	joins                    map[string]*join
	saveAt                   time.Duration // when plain progress is next committed
	// unsaved is set from a cut until it, or a later one, is committed. commits counts those.
	unsaved bool
	commits int
	// flushed, unless nil, is closed by the commit of the next cut, and flushing by that of the latest.
	flushed, flushing chan struct{}
}

// request is one kind of request.
type request struct {
	outage
	busy bool
	next time.Duration
}

func (r *request) ready(now time.Duration) bool { return !r.busy && now >= r.next }

// NewClerk squares a world with its session's books, which are empty for a new
// session. It returns nil if the game has no durable state.
func NewClerk(db *DB, w *ecs.World, session string, epoch uint64, books Books, log *slog.Logger) *Clerk {
	rules := progress.RulesOf(w.Game())
	if rules == nil {
		return nil
	}
	c := &Clerk{
		db: db, tenure: Tenure{w.Game().Name(), session, epoch}, world: w, rules: rules, ledger: progress.Of(w), log: log,
		answers: make(chan func(), 3), joins: map[string]*join{},
	}
	c.leasing.outage = outage{log: log, what: "progress cannot be loaded; joins are refused"}
	c.polling.outage = outage{log: log, what: "purchases cannot be read; play goes on"}
	c.saving.outage = outage{log: log, what: "progress cannot be saved; the session keeps it and tries again"}
	c.open, c.close = context.WithCancel(context.Background())
	c.ledger.OnFault = func(player string, err error) {
		log.Error("the game's progress is at fault", "player", player, "error", err)
	}
	deliver(c, progress.Reopen, books)
	return c
}

// Close gives up the requests under way.
func (c *Clerk) Close() { c.close() }

// Tick applies answers and makes requests. It reports whether a checkpoint, and with it a [Clerk.Cut], is wanted now.
func (c *Clerk) Tick(now time.Duration) (wantsCut bool) {
	if c.now = now; c.saveAt == 0 {
		c.saveAt = now + saveEvery
	}
	for range len(c.answers) {
		(<-c.answers)()
	}
	if len(c.joins) > 0 {
		c.serveJoins()
	}
	if c.rules.Shape != nil && c.polling.ready(now) {
		c.poll()
	}
	return c.due()
}

func (c *Clerk) due() bool {
	return c.saving.ready(c.now) && !c.over() && (c.ledger.Urgent || c.unsaved || c.flushed != nil || c.now >= c.saveAt)
}

// over holds commits back while a match winds down, so that its result commits with its end.
func (c *Clerk) over() bool {
	_, ended := c.world.Ended()
	return ended
}

// Cut returns the commit of all that has changed, or nil if none is due. Call
// it just before a checkpoint is copied, and run the commit once, on any
// goroutine, after trying to write that checkpoint. A last commit also ends the
// session, and is to be repeated until it returns nil or [ErrFenced].
func (c *Clerk) Cut(last bool) func(context.Context) error {
	if !last && !c.due() {
		return nil
	}
	stamp := max(c.ledger.Stamp, c.tenure.Epoch<<32) + 1
	deliver(c, progress.Cut, stamp)
	c.saving.busy, c.saving.next, c.saveAt, c.unsaved = true, c.now+commitGap, c.now+saveEvery, true
	if c.flushing == nil {
		c.flushing, c.flushed = c.flushed, nil
	}
	changes := newCommit(c.tenure, c.ledger, last)
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, requestTime)
		defer cancel()
		err := c.db.commit(ctx, changes)
		if !last {
			c.answer(&c.saving, err, func() { c.committed(stamp, err) })
		} else if errors.Is(err, ErrEnded) {
			return nil
		}
		return err
	}
}

// Hurry makes a commit due now, unless one is under way.
func (c *Clerk) Hurry() { c.saveAt, c.saving.next = c.now, c.now }

// Flush makes a commit due, and returns a channel that is closed once all that has happened so far is in the database.
func (c *Clerk) Flush() <-chan struct{} {
	if c.flushed == nil {
		c.flushed = make(chan struct{})
	}
	return c.flushed
}

func (c *Clerk) committed(stamp uint64, err error) {
	if err != nil {
		return
	}
	c.unsaved = false
	c.commits++
	if deliver(c, progress.Saved, stamp); c.flushing != nil {
		close(c.flushing)
		c.flushing = nil
	}
}

// poll asks for purchases, and for the players whom other sessions wait for.
func (c *Clerk) poll() {
	var away []string
	for seat := range c.world.Seats() {
		if !seat.Connected() {
			away = append(away, seat.Player())
		}
	}
	commits := c.commits
	c.ask(&c.polling, pollEvery, func(ctx context.Context) (func(), error) {
		var purchases []Purchase
		wanted, err := c.db.wanted(ctx, c.tenure.Session)
		if err == nil && c.rules.Grant != nil {
			purchases, err = c.db.pending(ctx, c.tenure.Session, away)
		}
		return func() {
			if c.commits != commits { // the ledger has since forgotten receipts that this answer may list
				c.polling.next = c.now
			} else if !c.over() {
				c.act(wanted, purchases)
			}
		}, err
	})
}

func (c *Clerk) act(wanted []string, purchases []Purchase) {
	for _, player := range wanted {
		if c.holds(player) {
			deliver(c, progress.Evict, player)
		} else if c.joins[player] == nil {
			c.joins[player] = &join{since: c.now} // a lease that the world never heard of: it is loaded to be released
		}
	}
	for _, p := range purchases {
		if c.holds(p.Player) && c.ledger.Awaits(p.Order) {
			deliver(c, progress.Offer, p.Order)
		}
	}
}

func (c *Clerk) holds(player string) bool {
	a := c.ledger.Account(player)
	return a != nil && a.Leased
}

// ask makes a request off the tick, and has a later tick run the function that it returns.
func (c *Clerk) ask(r *request, gap time.Duration, do func(context.Context) (apply func(), err error)) {
	r.busy, r.next = true, c.now+gap
	go func() {
		ctx, cancel := context.WithTimeout(c.open, requestTime)
		defer cancel()
		apply, err := do(ctx)
		c.answer(r, err, apply)
	}()
}

// answer never blocks: the channel has room for one answer of each kind.
func (c *Clerk) answer(r *request, err error, apply func()) {
	c.answers <- func() {
		if r.busy = false; err != nil {
			r.next = c.now + retryGap
		}
		r.note(err)
		apply()
	}
}

func deliver[T any](c *Clerk, message progress.Message[T], value T) {
	if err := message.Deliver(c.world, value); err != nil {
		c.log.Error("the world refused a message", "error", err)
	}
}
