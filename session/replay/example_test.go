package replay_test

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
)

// A game that reads a global is caught at the first tick on which that matters.
func Example() {
	type Weather struct{ Rain int32 }
	var drops int32
	game := ecs.Define("rain", ecs.Resource(Weather{}), ecs.Server(func(w *ecs.World) {
		if drops++; w.Tick() > 2 {
			ecs.ResourceOf[Weather](w).Rain = drops
		}
	}))

	var encoder replay.Encoder
	var file []byte
	w := ecs.NewWorld(game, ecs.Settings{})
	recorder := replay.Record(w, replay.Options{Sink: func(b *replay.Block) bool {
		file = encoder.Block(file, b)
		b.Release()
		return true
	}})
	file = encoder.Begin(file, recorder.Header())
	for range 10 {
		w.Step()
	}
	recorder.Close()

	fmt.Println(replay.Verify(game, encoder.End(file)))
	// Output: tick 3 differs from the recording in resource Weather.Rain
}
