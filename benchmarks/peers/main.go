// Command peers measures the crowd in Tickwire and in Colyseus, in one run and on
// the same poses: a replication pass in memory, and then whole servers with real
// clients. Start it from the root of the repository with "make bench-peers".
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickwire/tickwire/benchmarks/internal/rig"
	"github.com/tickwire/tickwire/examples/crowd"
)

const (
	players = 100
	seed    = 1
	scripts = "benchmarks/peers/"
)

type options struct {
	Trace  string        `help:"Movement trace for the crowd. Without one, a seeded generator moves it." placeholder:"FILE"`
	Rounds int           `help:"Times to run each contender." default:"3"`
	Only   string        `help:"Measure only passes, or only servers." enum:"passes,servers," default:"" placeholder:"PART"`
	Match  time.Duration `help:"Play that a round of passes covers, in virtual time." default:"1m"`
	WarmUp time.Duration `help:"Time that a server has its clients before it is measured." default:"3s"`
	Watch  time.Duration `help:"Time for which a server is measured." default:"4s"`
	Chart  string        `help:"Draw the results in an SVG file." placeholder:"FILE"`
}

// Validate is called by the parser.
func (o *options) Validate() error {
	if o.Rounds < 1 || o.Match < time.Second || o.Watch < time.Second || o.WarmUp < 0 {
		return errors.New("--rounds must be at least 1, --match and --watch at least 1s, and --warm-up not negative")
	}
	return nil
}

// bench is what all contenders share.
type bench struct {
	options
	dir    string // removed at the end
	motion *crowd.Motion
	// The paths of the command, and of the poses as the Node scripts read them.
	tickwire, poses string
}

func main() {
	var b bench
	cli := kong.Parse(&b.options)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	cli.FatalIfErrorf(err)
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.dir, err = os.MkdirTemp("", "peers"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	b.tickwire, b.poses = filepath.Join(b.dir, "tickwire.exe"), filepath.Join(b.dir, "poses")
	if err = b.writePoses(); err != nil {
		return err
	}
	if err = rig.Build(ctx, "cmd/tickwire", b.tickwire); err != nil {
		return err
	}
	var panels []panel
	for _, part := range []struct {
		name    string
		measure func(context.Context) ([]panel, error)
	}{{"passes", b.passes}, {"servers", b.servers}} {
		if b.Only != "" && b.Only != part.name {
			continue
		}
		drawn, err := part.measure(ctx)
		if err != nil {
			return err
		}
		panels = append(panels, drawn...)
	}
	if b.Chart == "" {
		return nil
	}
	return os.WriteFile(b.Chart, chart(panels), 0o644) //nolint:gosec // it is for publishing
}

func (b *bench) writePoses() (err error) {
	if b.motion = crowd.Generate(seed); b.Trace != "" {
		if b.motion, err = crowd.Load(b.Trace); err != nil {
			return err
		}
	}
	var poses []crowd.Pose
	for frame := range int(b.Match * crowd.FrameRate / time.Second) {
		for entity := range players {
			poses = append(poses, b.motion.Pose(entity, frame))
		}
	}
	encoded, err := binary.Append(nil, binary.LittleEndian, poses)
	return errors.Join(err, os.WriteFile(b.poses, encoded, 0o600))
}

// contender is one row of a table, whose rounds each give a T.
type contender[T any] struct {
	name    string
	measure func(context.Context) (T, error)
	rounds  []T
}

// compete has contenders take turns, which spreads the machine's slow spells over all of them.
func compete[T any](ctx context.Context, rounds int, contenders ...*contender[T]) error {
	for round := range rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, rounds)
		for _, c := range contenders {
			result, err := c.measure(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.rounds = append(c.rounds, result)
		}
	}
	return nil
}

func (c *contender[T]) median(figure func(T) float64) float64 {
	var values []float64
	for _, round := range c.rounds {
		values = append(values, figure(round))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
