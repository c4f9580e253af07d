// Package client is a player's end of a session: it connects, keeps time with
// the server, sends inputs and mirrors what the player sees.
//
// Like the server's side it does no I/O, starts no goroutine and reads no clock,
// so the same code runs in a game, in a browser, and in tests in virtual time.
package client

import (
	"cmp"
	"crypto/rand"
	"io"
	"math"
	"net/netip"
	"slices"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// eventRoom is the bits of a packet that events may take, leaving the rest to inputs.
const eventRoom = 8 * 600

// Config sets up a [Client]. Game, Token and Out are required.
type Config struct {
	Game   *ecs.Game
	Server netip.AddrPort
	Token  transport.Token
	// Out takes the datagrams that the client sends.
	Out transport.Sender
	// Bot, if set, plays in place of [SetInput].
	Bot Bot
	// Seed starts [View.Rand].
	Seed uint64
	// OnMisprediction, if set, is told each time that a snapshot disagrees with what was predicted.
	OnMisprediction func(Misprediction)
	// OnShot, if set, is told this client's own verdict on each shot that the game notes.
	OnShot func(rewind.Shot)
	// OnTier, if set, is told each time that the server changes the link's grade.
	OnTier func(governor.Tier)
	// Resumable says that the caller heeds [Client.WantsToken], so that a lost connection is not the end.
	Resumable bool
	// OnState, if set, is told of each change of [Client.State], from [Client.Update].
	OnState func(State)
	// OnReset, if set, is told when a resume has emptied the view, just before it fills again.
	// Reliable events that were on their way, in either direction, may or may not have arrived.
	OnReset func()
	// Device, unless zero, is reported to the server as this device's speed; see [MeasureDevice].
	Device float64
	// Random defaults to crypto/rand, which only tests should replace.
	Random io.Reader
}

// Stats counts what a client has seen since it started.
type Stats struct {
	// Snapshots counts the frames of which a packet arrived.
	Snapshots uint64
	// Desyncs counts the times that decoded state failed the server's checksum.
	Desyncs uint64
	// Replays counts the times that prediction started again from a snapshot, and
	// Corrections those in which the controlled entity was wrong through no act of the server's.
	Replays, Corrections uint64
	// BytesIn and BytesOut include IP and UDP headers, and leave out the handshake.
	BytesIn, BytesOut uint64
	// PacketsIn counts the server's packets, and PacketsLost the gaps in their numbers, which a late one fills.
	PacketsIn, PacketsLost uint64
	Tier                   governor.Tier
	RTT                    time.Duration
	// Resumes counts resumes and migrations, LongestSilence is the longest that one
	// took, and MostTicksLost the furthest that one set the match back.
	Resumes, MostTicksLost uint64
	LongestSilence         time.Duration
}

// Client is one player in a session. It is not safe for concurrent use.
type Client struct {
	config    Config
	game      *ecs.Game
	motion    *motion.Rules
	casual    bool
	dialer    *transport.Dialer
	view      *View
	debug     Debug
	handlers  [][]func(unsafe.Pointer) // by event
	listeners map[string]listener
	outcome   string
	ended     bool
	now       time.Duration
	held      []byte // the input for the next tick
	recovery  recovery
	connection

	stats Stats
	buf   [transport.MaxPayload + codec.Slack]byte
}

// connection is all that a reset forgets.
type connection struct {
	mirror    *replication.Mirror
	predictor *predictor // nil if the game has nothing to predict
	lanes     [stream.Lanes]stream.Receiver
	mailbox   *events.Mailbox
	replicas  *replica.Mirror
	newestSeq uint64
	deviceSeq uint64  // the first packet that held the device's speed
	device    float64 // until the server has it

	inputClock inputClock
	viewClock  viewClock

	seat      stream.Seat
	seatFrame uint64
	applied   uint64
	desynced  bool
	arrived   bool // a packet, since the last update

	seen    glimpse
	history *input.History
	tick    uint64 // of the newest input
}

// New returns a client that starts connecting at its first [Client.Update].
// It panics if the bot is for another game's input.
func New(config Config) *Client {
	game := config.Game
	c := &Client{
		config: config, game: game, motion: motion.NewRules(game),
		casual:   slices.ContainsFunc(game.Components(), func(c ecs.ComponentInfo) bool { return c.Policy&ecs.ClientOwned != 0 }),
		handlers: make([][]func(unsafe.Pointer), len(game.Events())), listeners: map[string]listener{},
	}
	c.config.Random = cmp.Or(config.Random, rand.Reader)
	c.dialer = c.dial(config.Token)
	if component := game.Input(); component != nil {
		c.held = make([]byte, component.Plan.Size)
	}
	if config.Bot.play != nil {
		c.checkInput(config.Bot.input)
	}
	On(c, func(ended ecs.Ended) { c.outcome, c.ended = ended.Reason, true })
	c.view = newView(c, config.Seed)
	c.begin()
	return c
}

func (c *Client) dial(token transport.Token) *transport.Dialer {
	return transport.NewDialer(c.config.Server, token, c.game.Schema(), c.config.Random)
}

// begin sets up for a connection's first snapshot.
func (c *Client) begin() {
	game := c.game
	c.connection = connection{
		mirror: replication.NewMirror(game), mailbox: events.NewMailbox(game), replicas: replica.NewMirror(game), history: input.NewHistory(game),
		inputClock: newInputClock(game.Rates()), viewClock: newViewClock(game.Rates(), c.motion.Delay), device: c.config.Device,
	}
	c.mailbox.Deliver = c.handle
	if c.predictor = newPredictor(c); c.predictor != nil {
		c.predictor.world.Raw().OnEmit(func(info *ecs.EventInfo, _ ecs.Target, value unsafe.Pointer) { c.handle(info, value) })
	}
}

// View returns what the player sees.
func (c *Client) View() *View { return c.view }

// Joined reports whether a snapshot has arrived.
func (c *Client) Joined() bool { return c.stats.Snapshots > 0 }

// Outcome returns the reason for which the game ended the match, or "".
func (c *Client) Outcome() string { return c.outcome }

// Applied returns the tick of the last input that the server has reported applying.
func (c *Client) Applied() uint64 { return c.applied }

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	stats := c.stats
	stats.Tier = governor.Tier(c.seat.Tier)
	if conn := c.dialer.Conn(); conn != nil {
		stats.RTT = conn.RTT()
		arrived, missing := conn.Received()
		stats.PacketsIn, stats.PacketsLost = stats.PacketsIn+arrived, stats.PacketsLost+missing
	}
	return stats
}

// Close leaves the session.
func (c *Client) Close(now time.Duration) { c.end(now, transport.Left) }

// Update moves the client on to now: it takes an input for each tick that has
// come due, predicts the tick, and sends the inputs. Call it every frame, after the datagrams that were waiting.
func (c *Client) Update(now time.Duration) {
	c.inputClock.dialed = cmp.Or(c.inputClock.dialed, now)
	if c.now = now; c.viewClock.begun && c.dialer.Err() == nil {
		c.moveView(now)
		c.view.stale = true
		due, jumped := c.inputClock.due(now)
		if jumped {
			c.tick = due - 1
		}
		c.absorb(jumped)
		for c.tick < due {
			c.runTick(now)
		}
	}
	c.dialer.Update(now, c.config.Out)
	c.recover(now)
}

// absorb takes in the snapshots that have arrived, all at once.
func (c *Client) absorb(jumped bool) {
	p := c.predictor
	if p != nil && jumped {
		p.jump(c.tick)
	}
	if !c.arrived {
		return
	}
	c.arrived = false
	changed := c.mirror.Changed()
	c.view.timeline.take(changed)
	if p != nil {
		p.take(changed)
		p.reconcile()
	}
}

func (c *Client) runTick(now time.Duration) {
	c.tick++
	c.takeInput()
	if p := c.predictor; p != nil {
		p.step()
		c.history.Claim(p.world, c.seat.Controls)
		c.view.stale = true
	}
	if c.tick%uint64(c.game.Rates().TicksPerInput()) == 0 {
		c.sendInputs(now)
	}
}

func (c *Client) sendInputs(now time.Duration) {
	var w codec.Writer
	w.Reset(c.buf[:])
	if c.desynced {
		stream.WriteTag(&w, stream.Resync)
		c.desynced = false
	}
	conn := c.dialer.Conn()
	if c.device != 0 {
		stream.WriteTag(&w, stream.Device)
		w.Bits(uint64(math.Float32bits(float32(c.device))), 32)
		if c.deviceSeq = cmp.Or(c.deviceSeq, conn.NextSeq()); conn.NewestAcked() >= c.deviceSeq {
			c.device = 0 // it was in every packet since then, so it has arrived
		}
	}
	c.mailbox.Write(&w, conn, eventRoom)
	c.history.Thorough = now-c.recovery.snapshotAt > 3*c.game.Rates().Tick()*time.Duration(c.game.Rates().TicksPerFrame())/2
	c.history.Write(&w)
	c.inputClock.sent(c.tick)
	_, size := conn.Send(now, w.Bytes(), c.config.Out)
	c.stats.BytesOut += uint64(size + stream.IPHeader)
}
