package codec_test

import (
	"fmt"

	"github.com/tickwire/tickwire/wire/codec"
)

func Example() {
	lanes := []codec.Lane{{Bits: 17, Kind: codec.Linear}, {Bits: 10, Kind: codec.Angle}}
	predictor := codec.NewPredictor(codec.Ages{2, 3, 4})

	// The server holds a row for each lane; this entity is in slot 0.
	frame := func(x, yaw int32) []codec.Row { return []codec.Row{{x}, {yaw}} }
	var w codec.Writer
	w.Reset(make([]byte, (codec.MaxBits(lanes)+7)/8+codec.Slack))
	w.Delta(lanes, &predictor, frame(1081, 300), &[3][]codec.Row{frame(1040, 300), frame(1020, 300), frame(1000, 300)}, 0)

	// The client holds the same baselines, entity by entity.
	var r codec.Reader
	r.Reset(w.Bytes())
	now := make([]int32, len(lanes))
	r.Delta(lanes, &predictor, now, &[3][]int32{{1040, 300}, {1020, 300}, {1000, 300}})

	fmt.Println(now, "in", w.Len(), "bits; error:", r.Err())
	// Output: [1081 300] in 3 bits; error: <nil>
}
