package client

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// A server may be dead once so many of its packets in a row are missing, and minSuspicion has passed.
	suspectPackets, minSuspicion = 8, 400 * time.Millisecond
	// maxBeat is about how often a server that has nothing to say sends a keep-alive.
	maxBeat = 250 * time.Millisecond
	// The wait between two questions is an eighth of the silence within these bounds, less up to half.
	minBackoff, maxBackoff = 100 * time.Millisecond, time.Second
	// askPatience is how long the gateway's answer may take.
	askPatience = 2 * time.Second
	// joinPatience is how long a client that has never joined goes on trying.
	joinPatience = 10 * time.Second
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
	lostAt    time.Duration     // when it was last needed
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
	switch {
	case c.Err() != nil:
		return Closed
	case !c.Joined():
		return Connecting
	case c.lost():
		return Reconnecting
	}
	return Playing
}

// lost reports whether the client is looking for a new connection.
func (c *Client) lost() bool {
	return c.config.Resumable && c.Err() == nil && c.interrupted()
}

func (c *Client) interrupted() bool {
	if c.dialer.Conn() == nil {
		return c.dialer.Err() != nil || !c.dialer.Answered() && c.silence() >= c.dialPatience()
	}
	return c.dialer.Err() != nil || c.silence() >= max(suspectPackets*c.beat(), minSuspicion)
}

// beat returns the usual time between the server's packets.
func (c *Client) beat() time.Duration {
	return min(time.Second/time.Duration(c.game.Rates().Replicate), maxBeat)
}

func (c *Client) silence() time.Duration {
	if conn := c.dialer.Conn(); conn != nil {
		return c.now - conn.LastHeard()
	}
	return c.now - c.inputClock.dialed
}

// dialPatience returns how long a step of a handshake may take.
func (c *Client) dialPatience() time.Duration {
	if conn := c.dialer.Conn(); conn != nil {
		return time.Second + conn.RTT()
	}
	return 2 * time.Second
}

// reasonOf returns why a dialer has ended, or Open.
func reasonOf(d *transport.Dialer) transport.Reason {
	why, _ := d.Err().(transport.Reason) //nolint:errorlint // a dialer's errors are never wrapped
	return why
}

// Err returns nil until the client is [Closed], and then why: a
// [transport.Reason], or the error given to [Client.NoToken].
func (c *Client) Err() error {
	if c.recovery.failure != nil {
		return c.recovery.failure
	}
	why := reasonOf(c.dialer)
	passing := why == transport.TimedOut || why == transport.Interrupted || why == transport.NoSuchSession || why == transport.Replaced && c.recovery.replacing
	if passing && c.config.Resumable {
		return nil
	}
	return c.dialer.Err()
}

// WantsToken reports, once for each attempt, that the caller should ask the
// gateway for a token to resume with, and then call [Client.Resume] or
// [Client.NoToken]. Poll it after [Client.Update].
func (c *Client) WantsToken() bool {
	if !c.lost() || c.now < c.recovery.askAt {
		return false
	}
	c.recovery.askAt = c.now + askPatience
	return true
}

// Resume dials with a token, beside the connection that has gone silent. If that
// one comes back first, the client carries on untouched; otherwise it is reset.
// Resume does nothing unless the client is [Reconnecting], or its first handshake is stuck.
func (c *Client) Resume(token transport.Token) {
	r := &c.recovery
	switch {
	case !c.lost(), r.next != nil && c.now < r.nextSince+c.dialPatience():
		return
	case r.next != nil && !r.next.Answered():
		r.next.SetToken(token) // the answer to an earlier greeting stays good
	default:
		r.next, r.nextSince = c.dial(token), 0
	}
	if c.Joined() && c.dialer.Err() == nil {
		// A connection that returns along with its server must be heard before it is replaced.
		r.next.Patience = 3 * c.beat() / 2
	}
	c.backOff()
}

// NoToken says that the gateway gave none. With nil the client asks again
// later; an error is final, and closes it unless its connection has come back.
func (c *Client) NoToken(final error) {
	switch {
	case !c.lost():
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
	switch silence := c.silence(); {
	case !c.lost():
		r.askAt = 0
	case silence >= stream.HoldTime, silence >= joinPatience && !c.Joined():
		c.end(now, cmp.Or(reasonOf(c.dialer), transport.TimedOut))
	}
	if state := c.State(); state != r.told && c.config.OnState != nil {
		r.told = state
		c.config.OnState(state)
	}
}

func (c *Client) redial(now time.Duration) {
	r := &c.recovery
	if !c.lost() && r.next.Conn() == nil {
		// The old connection is back. A request already on its way may yet replace it, but none is repeated.
		if c.Err() != nil || !r.next.Requested() || now > r.lostAt+c.dialPatience() {
			r.next, r.replacing = nil, false
		}
		return
	}
	r.lostAt = now
	r.next.Update(now, c.config.Out)
	r.replacing = r.replacing || r.next.Requested()
	if r.nextSince == 0 && r.next.Answered() {
		r.nextSince, r.askAt = now, now+c.dialPatience()
	}
	switch why := reasonOf(r.next); why {
	case transport.Open:
	case transport.NoSuchSession, transport.NotJoinable, transport.Interrupted, transport.TimedOut, transport.BadToken, transport.TokenExpired, transport.ServerFull:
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
	r, replicas, resumed := &c.recovery, c.replicas, c.Joined()
	if c.stats = c.Stats(); resumed {
		c.countResume(now - r.snapshotAt)
	}
	r.tickBefore = c.mirror.Newest() * uint64(c.game.Rates().TicksPerFrame())
	c.dialer, r.next, r.replacing = r.next, nil, false
	c.begin()
	c.inputClock.dialed = r.nextSince
	c.view.reset()
	if c.notify(replicas.Clear()); resumed && c.config.OnReset != nil {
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
