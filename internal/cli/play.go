package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/netio/link"
)

const maxPlayers = 10_000

// playFlags are those that bots and bench share.
type playFlags struct {
	gameFlags
	Players  int           `default:"100" placeholder:"N" help:"How many bots play (default: ${default})."`
	Duration time.Duration `default:"10s" placeholder:"D" help:"How long they play after the last has joined (default: ${default})."`
	Link     link.Spec     `placeholder:"L" help:"A simulated link: rtt=60ms,jitter=5ms,loss=1% (any subset; also dup, reorder, rate, rtt=20ms..200ms) or a link trace's path."`
	JSON     bool          `name:"json" help:"Print the report as one JSON object."`
}

// Validate is called by the parser.
func (f playFlags) Validate() error {
	switch {
	case f.Players < 1 || f.Players > maxPlayers:
		return fmt.Errorf("--players is %d; it must be from 1 to %d", f.Players, maxPlayers)
	case f.Duration <= 0:
		return fmt.Errorf("--duration is %v; it must be above zero", f.Duration)
	}
	return nil
}

func (f playFlags) plan(e *env, host hostFlags) (load.Plan, error) {
	game, err := f.load(e, host)
	return load.Plan{Game: game, Bot: f.chosen(e).Bot, Players: f.Players, Duration: f.Duration, Link: f.Link, Seed: f.Seed}, err
}

type botsCommand struct {
	URL         string `name:"url" default:"http://127.0.0.1:8080" help:"The server's HTTP address."`
	Experience  string `placeholder:"ID" help:"The experience to join (default: the one named after the game)."`
	Credentials string `placeholder:"FILE" help:"A file with a JWT on each line, one for each bot (default: join as guests)."`
	playFlags
}

// Validate is called by the parser.
func (c *botsCommand) Validate() error {
	if parsed, err := url.Parse(c.URL); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("--url is %q; it must look like http://127.0.0.1:8080", c.URL)
	}
	return c.playFlags.Validate()
}

func (c *botsCommand) Run(e *env) error {
	plan, err := c.plan(e, hostFlags{})
	if err != nil {
		return err
	}
	plan.Experience = c.Experience
	if plan.Credentials, err = load.ReadCredentials(c.Credentials); err != nil {
		return err
	}
	report, err := load.Bots(e.ctx, c.URL, plan, func(r load.Report) {
		e.status.set(fmt.Sprintf("%.0f s · %d playing · %.1f KB/s down · %.1f KB/s up · %.0f ms · %d desyncs",
			r.Seconds, r.Joined-r.Disconnects, r.DownBytes/1000, r.UpBytes/1000, r.RTTMillis, r.Desyncs))
	})
	return e.print(report, c.JSON, err)
}

type benchCommand struct {
	playFlags
	hostFlags
	Record   string `placeholder:"FILE" help:"Write the match to a file, for replay."`
	Settings string `placeholder:"JSON" help:"The match's settings, over the game's defaults."`
}

func (c *benchCommand) Run(e *env) error {
	plan, err := c.plan(e, c.hostFlags)
	if err != nil {
		return err
	}
	if err := plan.Game.CheckSettings(c.Settings); err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	plan.Settings = c.Settings
	finish, err := recordTo(c.Record, &plan)
	if err != nil {
		return err
	}
	e.status.set(fmt.Sprintf("playing %v of %s with %d bots…", plan.Duration, c.Game, plan.Players))
	report, err := load.Bench(e.ctx, plan)
	return e.print(report, c.JSON, errors.Join(err, finish()))
}

// print writes the report of a run, unless the run failed before anyone played.
func (e *env) print(report load.Report, asJSON bool, runErr error) (err error) {
	e.status.set("")
	switch {
	case runErr != nil && report.Joined == 0:
	case asJSON:
		err = json.NewEncoder(e.stdout).Encode(report)
	default:
		_, err = fmt.Fprint(e.stdout, report)
	}
	return errors.Join(runErr, err)
}
