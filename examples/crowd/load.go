//go:build !js

package crowd

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/netio/trace"
)

const (
	maxFrame  = 24 * 60 * 60 * FrameRate
	maxMetres = 512
)

// Load reads a movement trace: a CSV file, as package trace takes them, with the
// columns frame, entity, x, y, z, yaw and pitch. Frames are at 20 Hz, count from
// zero and span at most a day; rows may be missing or out of order. An error
// names the file and the line.
func Load(path string) (*Motion, error) {
	rows, err := trace.ReadFile(path, "frame", "entity", "x", "y", "z", "yaw", "pitch")
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(rows))
	for i, row := range rows {
		if samples[i], err = parse(row); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, row.Line, err)
		}
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return cmp.Or(a.entity-b.entity, a.frame-b.frame, cmp.Compare(a.line, b.line))
	})

	m, previous := new(Motion), sample{entity: -1}
	for _, s := range samples {
		if s.entity != previous.entity {
			m.tracks = append(m.tracks, track{})
		} else if s.frame == previous.frame {
			return nil, fmt.Errorf("%s: line %d: entity %d already has frame %d, on line %d", path, s.line, s.entity, s.frame, previous.line)
		}
		m.tracks[len(m.tracks)-1].add(s.frame, s.pose)
		m.frames, previous = max(m.frames, s.frame+1), s
	}
	return m, nil
}

// sample is one checked row of a trace.
type sample struct {
	line, frame, entity int
	pose                Pose
}

func parse(row trace.Row) (sample, error) {
	frame, entity, position, view := row.Values[0], row.Values[1], row.Values[2:5], row.Values[5:]
	if err := cmp.Or(checkWhole("frame", frame, maxFrame), checkWhole("entity", entity, math.MaxInt32)); err != nil {
		return sample{}, err
	}
	for axis, metres := range position {
		if math.Abs(metres) > maxMetres {
			return sample{}, fmt.Errorf("%c %g is outside ±%d m", "xyz"[axis], metres, maxMetres)
		}
	}
	pose := Pose{float32(position[0]), float32(position[1]), float32(position[2]), wrap(view[0]), wrap(view[1])}
	return sample{row.Line, int(frame), int(entity), pose}, nil
}

func checkWhole(column string, value float64, most int) error {
	if value < 0 || value > float64(most) || value != math.Trunc(value) {
		return fmt.Errorf("%s %.10g is not a whole number from 0 to %d", column, value, most)
	}
	return nil
}
