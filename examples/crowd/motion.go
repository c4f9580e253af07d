package crowd

import (
	"math"
	"slices"
)

// The crowd skips the start of a match, and each copy of a track plays a different part of it.
const (
	firstFrame   = 300
	framesOffset = 490
)

// Motion is the movement of a few players, from which a crowd of any size is
// made. In the zero Motion everyone stands at the origin.
type Motion struct {
	tracks []track
	frames int
}

// track is one player's poses, and the rising frames at which it takes them.
type track struct {
	frames []int
	poses  []Pose
}

// Pose returns the pose of a crowd's entity at a frame, both counted from zero.
// Of k tracks, entity i plays track i mod k from frame 300 + 490·(i div k). It
// wraps at the end, and holds its last pose where the track has none.
// Pose may panic on a negative argument.
func (m *Motion) Pose(entity, frame int) Pose {
	k := len(m.tracks)
	if k == 0 {
		return Pose{}
	}
	return m.tracks[entity%k].at((firstFrame + framesOffset*(entity/k) + frame) % m.frames)
}

func (t *track) at(frame int) Pose {
	i, found := slices.BinarySearch(t.frames, frame)
	if !found {
		i = (i + len(t.poses) - 1) % len(t.poses)
	}
	return t.poses[i]
}

func (t *track) add(frame int, pose Pose) {
	t.frames, t.poses = append(t.frames, frame), append(t.poses, pose)
}

// wrap brings an angle within half a turn of zero.
func wrap(radians float64) float32 { return float32(math.Remainder(radians, 2*math.Pi)) }
