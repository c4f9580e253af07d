package fuzz

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func saveGame() *ecs.Game {
	type Pos struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64"`
	}
	type Brain struct {
		Awake  bool
		Target ecs.Entity
	}
	type Frozen struct{}
	type Keys struct{ Turn int16 }
	type Round struct{ Over bool }
	return ecs.Define("base",
		ecs.Component[Pos](ecs.Predicted), ecs.Component[Brain](), ecs.Component[Frozen](), ecs.Input[Keys](), ecs.Resource(Round{}),
		ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(Pos{X: 1}, Brain{Awake: true})) }),
		ecs.Server(func(w *ecs.World) {
			space := ecs.SpaceOf[Pos](w)
			ecs.Each2(w, func(e ecs.Entity, p *Pos, b *Brain) {
				w.Despawn(b.Target)
				b.Target = space.Nearest(ecs.Vec3{X: p.X, Y: p.Y}, 9, func(o ecs.Entity) bool { return o != e })
				ecs.Add(w, e, Frozen{})
			})
			for range 40 {
				w.Spawn(Pos{Y: w.Rand().Float32()})
			}
		}))
}

// FuzzRestore repairs the checksum, so that mutations reach the parser. A save
// that it accepts must give a world that runs, and that saves and restores exactly.
func FuzzRestore(f *testing.F) {
	game := saveGame()
	fixture, err := os.ReadFile("../ecs/testdata/version1.save")
	require.NoError(f, err)
	f.Add(fixture[:len(fixture)-crc32.Size])
	w := ecs.NewWorld(game, ecs.Settings{})
	for range 3 {
		save := w.Save(nil)
		f.Add(save[:len(save)-crc32.Size])
		_, err := w.Join("ann")
		require.NoError(f, err)
		w.Step()
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))
		w, err := ecs.Restore(game, binary.LittleEndian.AppendUint32(slices.Clip(body), sum))
		if err != nil {
			return
		}
		twin, err := ecs.Restore(game, w.Save(nil))
		require.NoError(t, err)
		for _, w := range []*ecs.World{w, twin} {
			if seat, err := w.Join("bob"); err == nil {
				w.Leave(seat)
			}
			w.Step()
			w.Step()
			ecs.NewFrames(w).Capture(1)
		}
		require.Equal(t, w.Save(nil), twin.Save(nil))
	})
}
