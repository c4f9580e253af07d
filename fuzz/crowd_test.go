package fuzz

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/crowd"
)

func FuzzMovementTrace(f *testing.F) {
	const header = "frame,entity,x,y,z,yaw,pitch\n"
	f.Add([]byte(header+"0,0,1,2,3,0.5,-0.5\n400,7,-512,512,0,1e300,0\n"), uint16(3), uint16(100))
	f.Add([]byte(header+"1728000,2147483647,0,0,0,0,0\n"), uint16(65535), uint16(65535))
	f.Add([]byte(header+"5,1,0,0,0,0,0\n5,1,0,0,0,0,0\n"), uint16(0), uint16(0))
	f.Add([]byte(header+"-0.5,1e99,513,0,0,0,0\n"), uint16(0), uint16(0))
	path := filepath.Join(f.TempDir(), "match.csv")
	f.Fuzz(func(t *testing.T, content []byte, entity, frame uint16) {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		motion, err := crowd.Load(path)
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		pose := motion.Pose(int(entity), int(frame))
		require.InDeltaSlice(t, []float32{0, 0, 0}, []float32{pose.X, pose.Y, pose.Z}, 512)
		require.InDeltaSlice(t, []float32{0, 0}, []float32{pose.Yaw, pose.Pitch}, math.Pi+1e-6)
	})
}
