package remote

import (
	"context"
	"errors"
	"time"
)

const (
	// fallbackDelay is how long UDP has to answer before WebSocket is tried.
	fallbackDelay = 1500 * time.Millisecond
	// An attempt lasts up to openTime, and none starts within attemptPeriod of the last.
	openTime      = 3 * time.Second
	attemptPeriod = 250 * time.Millisecond
)

// steering replaces a route whose edge has died, or on which UDP is blocked. The game's connection goes on.
type steering struct {
	edges                []Edge
	fallbackAt, earliest time.Duration

	cancel context.CancelFunc
	opened chan *route // nil between attempts; it gets nil if one fails
}

func (c Config) auto() bool { return c.Transport == "" || c.Transport == Auto }

// connect opens the first route that will open.
func (c *Conn) connect(ctx context.Context) (failures error) {
	transports := []Transport{c.config.Transport}
	if c.config.auto() {
		transports = []Transport{UDP, WebSocket}
	}
	s := &c.steering
	s.edges = c.Reply.edges()
	for _, transport := range transports {
		opened, err := c.config.openAny(ctx, transport, s.edges, 0)
		if err == nil {
			c.route = opened
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// steer moves an attempt on without waiting. The old route serves until a new one is open, and stays if it recovers.
func (c *Conn) steer(now time.Duration) {
	s := &c.steering
	if s.fallbackAt == 0 {
		s.fallbackAt = now + fallbackDelay
	}
	blocked := c.config.auto() && c.route.transport == UDP && !c.answered.Load() && now >= s.fallbackAt
	dead := c.pin.Dead() || len(c.Reply.RoutingTicket) > 0 && c.route.ended.Load()
	switch {
	case !blocked && !dead, c.released, c.Err() != nil:
		c.dropAttempt()
	case len(s.opened) > 0:
		if opened := <-s.opened; opened != nil {
			c.replace(opened)
			c.pin.Move(now)
		}
		c.dropAttempt()
	case s.opened != nil || now < s.earliest:
	case blocked:
		c.attempt(now, WebSocket)
	default:
		c.attempt(now, c.route.transport)
	}
}

// attempt starts to open a route to the edges that follow the one in use.
func (c *Conn) attempt(now time.Duration, transport Transport) {
	s := &c.steering
	s.earliest = now + attemptPeriod
	ctx, cancel := context.WithTimeout(context.Background(), openTime)
	edges, next, result := s.edges, c.route.index+1, make(chan *route, 1)
	s.cancel, s.opened = cancel, result
	go func() {
		defer close(result)
		opened, _ := c.config.openAny(ctx, transport, edges, next)
		result <- opened
	}()
}

func (c *Conn) replace(opened *route) {
	old := c.route
	c.background.Go(func() { _ = old.Close() })
	c.route = opened
	c.listen()
}

func (c *Conn) dropAttempt() {
	result := c.steering.opened
	if result == nil {
		return
	}
	c.steering.cancel()
	c.steering.opened = nil
	c.background.Go(func() {
		if unused := <-result; unused != nil {
			_ = unused.Close()
		}
	})
}
