package main

import (
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tickwire/tickwire/ecs"
)

// The map is embedded because the browser predicts against the same walls.
//
//go:embed island.txt
var islandText string

const (
	squareSize = 5   // metres
	maxSquares = 100 // along a side, which keeps within the range of Pos
	legend     = ".#SAHGT"
)

// Island is the map: rows of equal length, in the characters of the legend.
type Island struct{ Rows []string }

func loadIsland() *Island {
	island, err := parseIsland(islandText)
	if err != nil {
		panic("island.txt: " + err.Error())
	}
	return island
}

func parseIsland(text string) (*Island, error) {
	var rows []string
	text = strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		row := strings.ToUpper(strings.TrimSpace(line))
		if row == "" || row[0] == ';' {
			continue
		}
		for column, square := range row {
			if !strings.ContainsRune(legend, square) {
				return nil, fmt.Errorf("line %d, square %d: %q is none of %s; a map is UTF-8 text", i+1, column+1, square, legend)
			}
		}
		if rows = append(rows, row); len(row) != len(rows[0]) {
			return nil, fmt.Errorf("line %d has %d squares, and the first row has %d", i+1, len(row), len(rows[0]))
		}
		if max(len(row), len(rows)) > maxSquares {
			return nil, fmt.Errorf("line %d: a side has at most %d squares", i+1, maxSquares)
		}
	}
	if !strings.Contains(strings.Join(rows, ""), "S") {
		return nil, errors.New("no square is an S, where squads start")
	}
	return &Island{Rows: rows}, nil
}

// all yields the middle of each square of one kind.
func (m *Island) all(kind rune) iter.Seq[Pos] {
	return func(yield func(Pos) bool) {
		for y, row := range m.Rows {
			for x, square := range row {
				if square == kind && !yield(Pos{X: (float32(x) + 0.5) * squareSize, Y: (float32(y) + 0.5) * squareSize}) {
					return
				}
			}
		}
	}
}

func (m *Island) size() ecs.Vec3 {
	return ecs.Vec3{X: float32(len(m.Rows[0])), Y: float32(len(m.Rows))}.Scale(squareSize)
}

// solid reports a wall, or the sea.
func (m *Island) solid(at ecs.Vec3) bool {
	x, y := int(at.X/squareSize), int(at.Y/squareSize)
	return at.X < 0 || at.Y < 0 || y >= len(m.Rows) || x >= len(m.Rows[y]) || m.Rows[y][x] == '#'
}

// clearance returns how far a unit direction is free of walls, up to a limit.
func (m *Island) clearance(from, way ecs.Vec3, limit float32) (far float32) {
	for far < limit && !m.solid(from.Add(way.Scale(far))) {
		far += 0.5
	}
	return far
}
