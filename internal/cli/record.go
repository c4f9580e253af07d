package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/session/replay"
)

// The labels by which a recording says how its game was built.
const (
	traceLabel = "trace"
	seedLabel  = "seed"
	sightLabel = "line_of_sight"
)

// label has a game's recordings name the flags that built it.
func (f gameFlags) label(game *ecs.Game, host hostFlags) *ecs.Game {
	trace := f.Trace
	if absolute, err := filepath.Abs(trace); trace != "" && err == nil {
		trace = absolute
	}
	return game.With(replay.Label(traceLabel, trace), replay.Label(seedLabel, strconv.FormatUint(f.Seed, 10)),
		replay.Label(sightLabel, strconv.FormatBool(host.LineOfSight)))
}

// recordTo has a bench write its match to a file, if path names one. finish completes the file.
func recordTo(path string, plan *load.Plan) (finish func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	var (
		recorder *replay.Recorder
		encoder  replay.Encoder
		failure  error
	)
	write := func(data []byte) {
		if failure == nil {
			_, failure = file.Write(data)
		}
	}
	plan.Started = func(w *ecs.World) {
		recorder = replay.Record(w, replay.Options{Sink: func(b *replay.Block) bool {
			write(encoder.Block(nil, b)) // in virtual time, a tick can wait
			b.Release()
			return true
		}})
		header := recorder.Header()
		header.Started = time.Now().UTC().Truncate(time.Second)
		write(encoder.Begin(nil, header))
	}
	return func() error {
		if recorder != nil {
			recorder.Close()
			write(encoder.End(nil))
		}
		if err := errors.Join(failure, file.Close()); err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		return nil
	}, nil
}
