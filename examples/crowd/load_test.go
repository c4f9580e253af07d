package crowd_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/crowd"
)

func load(t *testing.T, rows string) (*crowd.Motion, error) {
	path := filepath.Join(t.TempDir(), "match.csv")
	require.NoError(t, os.WriteFile(path, []byte("frame,entity,x,y,z,yaw,pitch\n"+rows), 0o600))
	return crowd.Load(path)
}

func TestACrowdPlaysOffsetCopiesOfEachTrack(t *testing.T) {
	// Two tracks of 1,000 frames, out of order. x is the row's frame, halved.
	m, err := load(t, `
999,70,499.5,70,0,0,0
300,9,150,9,1,2,-1
790,9,395,9,0,0,0
100,9,50,9,0,0,0
301,9,150.5,9,0,0,0
300,70,150,70,0,0,0
`)
	require.NoError(t, err)
	assert.Equal(t, crowd.Pose{X: 150, Y: 9, Z: 1, Yaw: 2, Pitch: -1}, m.Pose(0, 0))
	for name, c := range map[string]struct {
		entity, frame int
		x, y          float32
	}{
		"the next frame":             {0, 1, 150.5, 9},
		"tracks are in id order":     {1, 0, 150, 70},
		"a gap holds the last pose":  {0, 489, 150.5, 9},
		"a copy starts 490 later":    {2, 0, 395, 9},
		"the last frame":             {1, 699, 499.5, 70},
		"a hold lasts past the wrap": {0, 799, 395, 9},
		"time wraps":                 {0, 800, 50, 9},
		"offsets wrap":               {4, 20, 150, 9},
	} {
		pose := m.Pose(c.entity, c.frame)
		assert.Equal(t, [2]float32{c.x, c.y}, [2]float32{pose.X, pose.Y}, name)
	}
}

func TestABadRowIsNamedByFileAndLine(t *testing.T) {
	for row, want := range map[string]string{
		"-1,0,0,0,0,0,0":    "frame -1 is not a whole number from 0 to 1728000",
		"1.5,0,0,0,0,0,0":   "frame 1.5 is not a whole number",
		"1e18,0,0,0,0,0,0":  "frame 1e+18 is not a whole number",
		"1,0.5,0,0,0,0,0":   "entity 0.5 is not a whole number",
		"1,-2,0,0,0,0,0":    "entity -2 is not a whole number",
		"0,0,1,1,1,0,0":     "entity 0 already has frame 0, on line 2",
		"1,0,0,512.5,0,0,0": "y 512.5 is outside ±512 m",
		"1,0,0,0,-600,0,0":  "z -600 is outside ±512 m",
		"1,0,0,0,0,left,0":  "yaw",
	} {
		_, err := load(t, "0,0,0,0,0,0,0\n"+row+"\n")
		assert.ErrorContains(t, err, "match.csv: line 3", row)
		assert.ErrorContains(t, err, want, row)
	}
}
