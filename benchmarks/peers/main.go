// Command peers measures the crowd's replication in Tickwire and in
// @colyseus/schema, in one run and on the same poses. Start it from the root of
// the repository with "make bench-peers [TRACE=path]".
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickwire/tickwire/examples/crowd"
)

const (
	players  = 100
	duration = time.Minute
	frames   = int(duration/time.Second) * crowd.FrameRate
	seed     = 1

	evenLink   = "rtt=60ms"
	unevenLink = "rtt=20ms..200ms,loss=2%"
)

type options struct {
	Trace  string `help:"Movement trace for the crowd. Without one, a seeded generator moves it." placeholder:"FILE"`
	Rounds int    `help:"Times to run each contender." default:"5"`
}

// figures is what a contender prints.
type figures struct {
	PassMicros      float64 `json:"replicate_us"`
	SetFieldsMicros float64 `json:"set_fields_us"` // Colyseus only; part of the pass
	BytesPerUpdate  float64 `json:"bytes_per_update"`
}

type contender struct {
	name    string
	command []string
	input   []byte
	rounds  []figures
}

func main() {
	var opts options
	cli := kong.Parse(&opts)
	cli.FatalIfErrorf(run(opts))
}

func run(opts options) error {
	if opts.Rounds < 1 {
		return fmt.Errorf("--rounds must be at least 1, not %d", opts.Rounds)
	}
	poses, err := encodePoses(opts.Trace)
	if err != nil {
		return err
	}
	views, broadcast := colyseus("views", poses), colyseus("broadcast", poses)
	even, uneven := tickwire(evenLink, opts.Trace), tickwire(unevenLink, opts.Trace)
	contenders := []*contender{views, even, broadcast, uneven}

	// Taking turns spreads the machine's slow spells over all contenders.
	for round := range opts.Rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, opts.Rounds)
		for _, c := range contenders {
			if err := c.measure(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}

	fmt.Printf("\n%d clients that each see %d entities at 20 Hz for %v; medians of %d rounds\n\n",
		players, players, duration, opts.Rounds)
	if err := printTable(views, broadcast, even, uneven); err != nil {
		return err
	}
	fmt.Printf("\nTickwire's pass on the uneven links costs %.2f times that on the even ones.\n",
		uneven.median().PassMicros/even.median().PassMicros)
	fmt.Println("Its pass includes acks, quantizing, interest, encoding and encryption.")
	fmt.Printf("Colyseus's includes setting the fields (%.1f µs) and encoding, and assumes a reliable link.\n",
		views.median().SetFieldsMicros)
	return nil
}

// encodePoses returns every pose of the run as the Node script reads them.
func encodePoses(trace string) ([]byte, error) {
	motion := crowd.Generate(seed)
	if trace != "" {
		var err error
		if motion, err = crowd.Load(trace); err != nil {
			return nil, err
		}
	}
	poses := make([]crowd.Pose, 0, frames*players)
	for frame := range frames {
		for entity := range players {
			poses = append(poses, motion.Pose(entity, frame))
		}
	}
	return binary.Append(nil, binary.LittleEndian, poses)
}

func colyseus(mode string, poses []byte) *contender {
	return &contender{
		name:    "@colyseus/schema, " + mode,
		command: []string{"node", "benchmarks/peers/colyseus.js", mode, strconv.Itoa(players)},
		input:   poses,
	}
}

func tickwire(link, trace string) *contender {
	command := strings.Fields(fmt.Sprintf(
		"go run ./cmd/tickwire bench --game crowd --players %d --duration %v --seed %d --link %s --json",
		players, duration, seed, link))
	if trace != "" {
		command = append(command, "--trace="+trace)
	}
	return &contender{name: "Tickwire, " + link, command: command}
}

// measure runs one more round in a process of its own.
func (c *contender) measure() error {
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(c.input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	var f figures
	if err := json.Unmarshal(out, &f); err != nil {
		return err
	}
	if f.PassMicros <= 0 || f.BytesPerUpdate <= 0 {
		return fmt.Errorf("no replicate_us or bytes_per_update in %s", out)
	}
	c.rounds = append(c.rounds, f)
	return nil
}

func (c *contender) median() figures {
	of := func(figure func(figures) float64) float64 {
		values := make([]float64, len(c.rounds))
		for i, f := range c.rounds {
			values[i] = figure(f)
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return figures{
		PassMicros:      of(func(f figures) float64 { return f.PassMicros }),
		SetFieldsMicros: of(func(f figures) float64 { return f.SetFieldsMicros }),
		BytesPerUpdate:  of(func(f figures) float64 { return f.BytesPerUpdate }),
	}
}

// printTable gives each contender's figures, and their ratios to the first's.
func printTable(contenders ...*contender) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tµs a pass\tratio\tbytes an update\tratio")
	base := contenders[0].median()
	for _, c := range contenders {
		f := c.median()
		fmt.Fprintf(table, "%s\t%9.1f\t%.3f\t%15.2f\t%.3f\n", c.name,
			f.PassMicros, f.PassMicros/base.PassMicros, f.BytesPerUpdate, f.BytesPerUpdate/base.BytesPerUpdate)
	}
	return table.Flush()
}
