package remote

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/internal/pin"
)

const (
	// askTime bounds a request for a token, which a gateway holds for up to 2 s.
	askTime = 3 * time.Second
	// heldTime tells a gateway that waited for the session from one that refused at once.
	heldTime = time.Second
)

// resumer fetches tokens for a client that is reconnecting, or whose first handshake is stuck. The client says when.
type resumer struct {
	tried time.Duration // since when tokens have been tried on this socket, in this outage

	cancel   context.CancelFunc
	answered chan renewal // nil between requests
}

// renewal is the outcome of asking for a seat back.
type renewal struct {
	reply JoinReply
	route *route // nil if the one in use will do
	err   error
}

// resume moves a request on without waiting.
func (c *Conn) resume(now time.Duration) {
	r := &c.resumer
	wanted := c.WantsToken()
	switch {
	case c.State() == client.Playing, c.Err() != nil, c.released:
		r.tried = 0
		c.dropRequest()
	case len(r.answered) > 0:
		c.renew(now, <-r.answered)
		c.dropRequest()
	case !wanted || r.answered != nil:
	case c.pin.Mending(now):
		c.NoToken(nil)
	default:
		c.request(now)
	}
}

func (c *Conn) request(now time.Duration) {
	ctx, cancel := context.WithCancel(context.Background())
	answered := make(chan renewal, 1)
	c.resumer.cancel, c.resumer.answered = cancel, answered
	config, former, current := c.config, c.Reply, c.route
	// An edge shows that the socket works. Without one, tokens that do not help put it in doubt: the device may be on another network.
	trusted := len(former.RoutingTicket) > 0 || c.resumer.tried == 0 || now-c.resumer.tried < pin.Trial
	go func() {
		defer close(answered)
		var next renewal
		next.reply, next.err = config.gateway().awaitResume(ctx, former)
		if next.err == nil && (!trusted || !current.serves(next.reply)) {
			opening, stop := context.WithTimeout(ctx, openTime)
			defer stop()
			next.route, next.err = config.openAny(opening, current.transport, next.reply.edges(), 0)
		}
		answered <- next
	}()
}

// awaitResume asks again at once for as long as the gateway holds each request, since then it sets the pace.
func (g Gateway) awaitResume(ctx context.Context, seat JoinReply) (JoinReply, error) {
	for {
		began := time.Now()
		asking, cancel := context.WithTimeout(ctx, askTime)
		reply, err := g.Resume(asking, seat.SessionID, seat.ResumeToken)
		cancel()
		if refused, _ := errors.AsType[*RefusedError](err); refused == nil || refused.Status != http.StatusServiceUnavailable || time.Since(began) < heldTime {
			return reply, err
		}
	}
}

// serves reports whether a route is open, and leads to the server that a reply names, or to an edge: steering replaces a dead one.
func (r *route) serves(reply JoinReply) bool {
	return !r.ended.Load() && (len(reply.RoutingTicket) > 0 || reflect.DeepEqual(reply.Edge, r.edge))
}

func (c *Conn) renew(now time.Duration, next renewal) {
	if next.err != nil {
		if !isFinal(next.err) {
			next.err = nil
		}
		c.NoToken(next.err)
		return
	}
	c.Reply, c.SessionID, c.steering.edges = next.reply, next.reply.SessionID, next.reply.edges()
	if c.resumer.tried == 0 { // UDP may be blocked where the device is now
		c.answered.Store(false)
		c.resumer.tried, c.steering.fallbackAt = now, now+fallbackDelay
	}
	c.pin.Renew(now, next.reply.RoutingTicket)
	if next.route != nil {
		c.dropAttempt()
		c.replace(next.route)
		c.resumer.tried = now
	}
	c.Resume(next.reply.JoinToken)
}

func (c *Conn) dropRequest() {
	answered := c.resumer.answered
	if answered == nil {
		return
	}
	c.resumer.cancel()
	c.resumer.answered = nil
	c.background.Go(func() {
		if unused := (<-answered).route; unused != nil {
			_ = unused.Close()
		}
	})
}
