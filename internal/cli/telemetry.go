package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/tickwire/tickwire/internal/telemetry"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/systems/moderation"
)

const (
	followPeriod = 250 * time.Millisecond
	kickTime     = 5 * time.Second
)

type telemetryCommand struct {
	From        string  `arg:"" help:"A server's telemetry.to: a directory, one of its files, or a redis:// URL."`
	Follow      bool    `help:"Skip what is stored, and check what comes, until Ctrl-C."`
	Kick        string  `placeholder:"URL" help:"With --follow, kick flagged players through this admin address."`
	TokenFile   string  `placeholder:"FILE" help:"The file that holds the admin token, for --kick."`
	MaxSpeed    float32 `placeholder:"N" help:"Replace the game's limit of speed."`
	MaxAccuracy float32 `placeholder:"SHARE" help:"Replace the game's limit of accuracy."`

	token string
}

func (c *telemetryCommand) Run(e *env) error {
	referee := replay.Referee{Limits: moderation.Limits{Speed: c.MaxSpeed, Accuracy: c.MaxAccuracy}}
	if err := errors.Join(referee.Limits.Check(), c.readToken()); err != nil {
		return err
	}
	store, err := telemetry.Open(c.From, telemetry.Bounds{})
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }()

	var batches, flagged, damages int
	damaged := func(err error) {
		damages++
		e.log.Warn("skipping damaged telemetry", "err", err)
	}
	judge := func(b replay.Batch) {
		flags, err := referee.Judge(b)
		if batches, flagged = batches+1, flagged+len(flags); err != nil {
			damaged(fmt.Errorf("session %q after tick %d: %w", b.Session, b.After, err))
		}
		for _, flag := range flags {
			c.report(e, flag)
		}
	}
	if c.Follow {
		err = follow(e, store, judge, damaged)
	} else if err = store.Read(e.ctx, judge, damaged); err == nil && damages > 0 {
		err = errors.New("some of it could not be read")
	} else if err == nil && batches == 0 {
		err = errors.New("there is no telemetry there; a server writes it where its telemetry.to says")
	}
	if batches > 0 {
		e.log.Info("checked", "batches", batches, "flags", flagged)
	}
	return err
}

// follow reads a store until the command is stopped, and waits out its failures.
func follow(e *env, store telemetry.Store, visit func(replay.Batch), damaged func(error)) error {
	if err := store.Skip(e.ctx); err != nil {
		return err
	}
	e.log.Info("following")
	for beat, failing := time.Tick(followPeriod), false; ; {
		select {
		case <-e.ctx.Done():
			return nil
		case <-beat:
		}
		err := store.Read(e.ctx, visit, damaged)
		if err != nil && !failing && e.ctx.Err() == nil {
			e.log.Warn("cannot read the telemetry; trying on", "err", err)
		}
		failing = err != nil
	}
}

func (c *telemetryCommand) readToken() error {
	if c.Kick == "" {
		return nil
	}
	if !c.Follow || c.TokenFile == "" || !strings.HasPrefix(c.Kick, "http") {
		return errors.New("--kick takes a URL such as http://127.0.0.1:9090, and needs --follow and --token-file")
	}
	text, err := os.ReadFile(c.TokenFile)
	c.token = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	return err
}

func (c *telemetryCommand) report(e *env, flag replay.Flag) {
	_ = json.NewEncoder(e.stdout).Encode(flag) // nobody is reading
	if c.Kick == "" {
		return
	}
	if err := c.kick(e.ctx, flag); err != nil {
		e.log.Warn("cannot kick", "session", flag.Session, "player", flag.Player, "err", err)
	}
}

func (c *telemetryCommand) kick(ctx context.Context, flag replay.Flag) error {
	ctx, cancel := context.WithTimeout(ctx, kickTime)
	defer cancel()
	body, _ := json.Marshal(map[string]string{"session": flag.Session, "reason": flag.String()}) // strings always encode
	player := strings.ReplaceAll(url.PathEscape(flag.Player), ".", "%2E")                        // an id of dots would leave the path
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.Kick, "/")+"/players/"+player+"/kick", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if answer, _ := io.ReadAll(io.LimitReader(response.Body, 1024)); response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(answer))
	}
	return nil
}
