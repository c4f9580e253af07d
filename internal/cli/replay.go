package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/inspect"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/session/replay"
)

type replayCommand struct {
	File    string `arg:"" help:"A recording, from serve --record or bench --record."`
	Trace   string `placeholder:"FILE" help:"The game's movement trace, if it is no longer where the recording says."`
	JSON    bool   `name:"json" help:"Print the report as one JSON object."`
	Inspect bool   `help:"Then show the match in the inspector, until Ctrl-C."`
	Admin   string `default:"127.0.0.1:0" placeholder:"ADDR" help:"The inspector's loopback address (default: a free port)."`
}

// verdict is the report of a replay.
type verdict struct {
	Game      string `json:"game"`
	Session   string `json:"session,omitempty"`
	FirstTick uint64 `json:"first_tick"`
	LastTick  uint64 `json:"last_tick"`
	// Matched counts the ticks that matched, up to the first that did not.
	Matched    uint64             `json:"ticks_matched"`
	Dropped    uint64             `json:"ticks_dropped"`
	Cut        bool               `json:"cut_short"`
	OK         bool               `json:"ok"`
	Difference *replay.Difference `json:"difference,omitempty"`
	Error      string             `json:"error,omitempty"`
	Seconds    float64            `json:"seconds"`
}

func (c *replayCommand) Run(e *env) error {
	file, err := readRecording(c.File)
	if err != nil {
		return err
	}
	game, err := c.gameOf(e, file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	player, err := replay.NewPlayer(game, file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	v, failure := verify(e, player, file)
	if failure != nil {
		failure = fmt.Errorf("%s: %w", c.File, failure)
	}
	if c.JSON {
		err = json.NewEncoder(e.stdout).Encode(v)
	} else {
		_, err = io.WriteString(e.stdout, v.text(file.TickRate))
	}
	if c.Inspect && err == nil && e.ctx.Err() == nil {
		err = c.inspect(e, game, file, v)
	}
	return errors.Join(failure, err)
}

func readRecording(path string) (*replay.File, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > replay.MaxFileSize:
		return nil, fmt.Errorf("%s is over %d GiB, which no recording is", path, replay.MaxFileSize>>30)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := replay.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// gameOf builds the recorded game, from the flags that [gameFlags.label] noted.
func (c *replayCommand) gameOf(e *env, file *replay.File) (*ecs.Game, error) {
	flags := gameFlags{Game: file.Game, Trace: file.Labels[traceLabel]}
	if !slices.ContainsFunc(e.games, func(g Game) bool { return g.Name == file.Game }) {
		return nil, fmt.Errorf("it is a recording of game %q, which this program does not have; use that game's own binary", file.Game)
	}
	flags.Seed, _ = strconv.ParseUint(file.Labels[seedLabel], 10, 64) // without one, the schema decides
	if c.Trace != "" {
		flags.Trace = c.Trace
	} else if info, err := os.Stat(flags.Trace); flags.Trace != "" && (err != nil || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("it was recorded with the trace %q, which is not there; give it with --trace", flags.Trace)
	}
	return flags.load(e, hostFlags{LineOfSight: file.Labels[sightLabel] == "true"})
}

func verify(e *env, player *replay.Player, file *replay.File) (v verdict, err error) {
	const ticksPerStatus = 1024
	v = verdict{Game: file.Game, Session: file.Session, FirstTick: file.First() + 1, LastTick: file.Last(), Dropped: file.DroppedTicks(), Cut: file.Cut}
	start := time.Now()
	for err = player.Step(); err == nil; err = player.Step() {
		if v.Matched++; v.Matched%ticksPerStatus == 0 {
			e.status.set(fmt.Sprintf("tick %d of %d…", player.World().Tick(), file.Last()))
		}
		if e.ctx.Err() != nil {
			err = errors.New("the replay was interrupted")
			break
		}
	}
	e.status.set("")
	if errors.Is(err, io.EOF) {
		err = file.Damage
	}
	if v.Seconds, v.OK = time.Since(start).Seconds(), err == nil; !v.OK {
		v.Error = err.Error()
		v.Difference, _ = errors.AsType[*replay.Difference](err)
	}
	return v, err
}

func (v verdict) text(tickRate int) string {
	played := time.Duration(float64(v.Matched) / float64(tickRate) * float64(time.Second)).Round(time.Second)
	text := fmt.Sprintf("%s, ticks %d to %d: ", v.Game, v.FirstTick, v.LastTick)
	if v.OK {
		text += "all"
	} else {
		text += "the first"
	}
	text += fmt.Sprintf(" %d match (%v of play, checked in %.2f s).\n", v.Matched, played, v.Seconds)
	if v.Dropped > 0 {
		text += fmt.Sprintf("It lacks %d ticks, which the server could not write in time.\n", v.Dropped)
	}
	if v.Cut {
		text += fmt.Sprintf("It is cut short after tick %d: its server crashed, or is still writing it.\n", v.LastTick)
	}
	return text
}

func (c *replayCommand) inspect(e *env, game *ecs.Game, file *replay.File, v verdict) error {
	if !v.OK {
		e.log.Error(v.Error)
	}
	mux := http.NewServeMux()
	if err := inspect.RouteReplay(mux, game, file, v.Difference); err != nil {
		return err
	}
	out := e.stdout
	if c.JSON {
		out = e.status
	}
	return server.ServePage(e.ctx, c.Admin, e.log, mux, func(url string) {
		_, _ = fmt.Fprintf(out, "Inspector: %s/ (Ctrl-C stops it)\n", url)
	})
}
