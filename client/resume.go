package client

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// suspicion is the silence after which a server may be dead.
	suspicion = 400 * time.Millisecond
	// The wait between two questions is an eighth of the silence within these bounds, less up to half.
	minBackoff, maxBackoff = 100 * time.Millisecond, time.Second
	// askPatience is how long an answer may take, and dialPatience the rest of a handshake that has begun.
	askPatience, dialPatience = 2 * time.Second, time.Second
	// headStart lets a connection that returns along with its server be heard before it is replaced.
	headStart = 75 * time.Millisecond
)

// State is where a client stands with its session.
type State uint8

// The states.
const (
	Connecting State = iota
	Playing
	// Reconnecting is a resumable client whose server is silent, or has lost the session.
	Reconnecting
	Closed
)

// String returns the state's name in lower case.
func (s State) String() string {
	return [...]string{"connecting", "playing", "reconnecting", "closed"}[s]
}

// recovery is a client's way back into its session.
type recovery struct {
	next      *transport.Dialer // that is to replace the connection
	nextSince time.Duration     // when it first got an answer
	replacing bool              // a request of ours may have closed the connection
	askAt     time.Duration
	failure   error
	told      State

	takeover   stream.Takeover // the latest known
	tickBefore uint64          // the newest seen before the last reset
	snapshotAt time.Duration
	// gap is the longest between two snapshots in about the last second, and ended at gapAt.
	gap, gapAt time.Duration
}

// State returns where the client stands.
func (c *Client) State() State {
	conn := c.dialer.Conn()
	switch {
	case c.Err() != nil:
		return Closed
	case c.config.Resumable && conn != nil && (c.recovery.next != nil || c.interrupted()):
		return Reconnecting
	case c.Joined():
		return Playing
	}
	return Connecting
}

func (c *Client) interrupted() bool { return c.dialer.Err() != nil || c.silence() >= suspicion }

func (c *Client) silence() time.Duration { return c.now - c.dialer.Conn().LastHeard() }

// Err returns nil until the client is [Closed], and then why: a
// [transport.Reason], or the error given to [Client.NoToken].
func (c *Client) Err() error {
	if c.recovery.failure != nil {
		return c.recovery.failure
	}
	if conn := c.dialer.Conn(); conn != nil && c.config.Resumable {
		if why := conn.Closed(); why == transport.TimedOut || why == transport.Interrupted || why == transport.Replaced && c.recovery.replacing {
			return nil
		}
	}
	return c.dialer.Err()
}

// WantsToken reports, once for each attempt, that the caller should ask the
// gateway for a token to resume with, and then call [Client.Resume] or
// [Client.NoToken]. Poll it after [Client.Update].
func (c *Client) WantsToken() bool {
	if c.State() != Reconnecting || c.now < c.recovery.askAt {
		return false
	}
	c.recovery.askAt = c.now + askPatience
	return true
}

// Resume dials with a token, beside the connection that has gone silent. If that
// one comes back first, the client carries on untouched; otherwise it is reset.
// Resume does nothing unless the client is [Reconnecting].
func (c *Client) Resume(token transport.Token) {
	r := &c.recovery
	switch {
	case c.State() != Reconnecting, r.next != nil && c.now < r.nextSince+dialPatience:
		return
	case r.next != nil && !r.next.Answered():
		r.next.SetToken(token) // the answer to an earlier greeting stays good
	default:
		r.next, r.nextSince = c.dial(token), 0
	}
	if c.dialer.Err() == nil {
		r.next.Patience = headStart
	}
	c.backOff()
}

// NoToken says that the gateway gave none. With nil the client asks again
// later; an error is final, and closes it unless its connection has come back.
func (c *Client) NoToken(final error) {
	switch {
	case c.State() != Reconnecting:
	case final != nil:
		c.end(c.now, final)
	default:
		c.backOff()
	}
}

func (c *Client) backOff() {
	var jitter [1]byte
	_, _ = c.config.Random.Read(jitter[:])
	wait := min(max(c.silence()/8, minBackoff), maxBackoff)
	c.recovery.askAt = c.now + wait - wait*time.Duration(jitter[0])/512
}

func (c *Client) end(now time.Duration, why error) {
	r := &c.recovery
	r.failure = cmp.Or(c.Err(), why)
	if c.dialer.Close(now, c.config.Out); r.next != nil {
		r.next.Close(now, c.config.Out)
		r.next = nil
	}
}

// recover moves a resume along, and tells of changes of state.
func (c *Client) recover(now time.Duration) {
	r := &c.recovery
	if r.next != nil {
		c.redial(now)
	}
	state := c.State()
	if state == Reconnecting && c.silence() >= stream.HoldTime {
		c.end(now, transport.TimedOut)
		state = Closed
	}
	if state == Playing {
		r.askAt = 0
	}
	if changed := state != r.told; changed && c.config.OnState != nil {
		r.told = state
		c.config.OnState(state)
	}
}

func (c *Client) redial(now time.Duration) {
	r := &c.recovery
	if c.Err() != nil || !c.interrupted() && !r.next.Requested() {
		r.next = nil
		return
	}
	r.next.Update(now, c.config.Out)
	r.replacing = r.replacing || r.next.Requested()
	if r.nextSince == 0 && r.next.Answered() {
		r.nextSince, r.askAt = now, now+dialPatience
	}
	switch why, _ := r.next.Err().(transport.Reason); why { //nolint:errorlint // a dialer's errors are never wrapped
	case transport.Open:
	case transport.NoSuchSession, transport.Interrupted, transport.TimedOut, transport.BadToken, transport.TokenExpired, transport.ServerFull:
		r.next = nil
		c.backOff()
	default:
		c.end(now, why)
	}
}

// route gives a datagram to its dialer. The first payload of a new connection resets the client.
func (c *Client) route(now time.Duration, datagram []byte) (transport.Packet, bool) {
	next := c.recovery.next
	if next == nil || next.Conn() == nil && !transport.IsHandshake(datagram) {
		return c.dialer.Receive(now, datagram, c.config.Out)
	}
	packet, ok := next.Receive(now, datagram, c.config.Out)
	if ok {
		c.reset(now)
	}
	return packet, ok && c.Err() == nil
}

func (c *Client) reset(now time.Duration) {
	r, replicas, dialed := &c.recovery, c.replicas, c.recovery.nextSince
	c.stats = c.Stats()
	c.countResume(now - cmp.Or(r.snapshotAt, now))
	r.tickBefore = c.mirror.Newest() * uint64(c.game.Rates().TicksPerFrame())
	c.dialer, r.next, r.replacing = r.next, nil, false
	c.begin()
	c.inputClock.dialed = dialed
	c.view.reset()
	if c.notify(replicas.Clear()); c.config.OnReset != nil {
		c.config.OnReset()
	}
}

func (c *Client) countResume(silence time.Duration) {
	c.stats.Resumes++
	c.stats.LongestSilence = max(c.stats.LongestSilence, silence)
}

// noteTakeover takes in, as a payload arrives, the news that another process has the session.
func (c *Client) noteTakeover(now time.Duration) {
	r := &c.recovery
	if gap := now - cmp.Or(r.snapshotAt, now); gap > r.gap || now > r.gapAt+time.Second {
		r.gap, r.gapAt = gap, now
	}
	r.snapshotAt = now
	news := stream.UnpackTakeover(c.dialer.Conn().Notice())
	if news.Mark == 0 || news.Mark == r.takeover.Mark && news.Tick == r.takeover.Tick {
		return
	}
	if r.takeover = news; !news.Carried {
		c.stats.MostTicksLost = max(c.stats.MostTicksLost, r.tickBefore-min(r.tickBefore, news.Tick))
		return
	}
	c.countResume(r.gap)
	c.inputClock.ridePause(now)
	c.viewClock.paused = true
}
