package codec_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tickwire/tickwire/wire/codec"
)

// benchFrames makes a run too long for a branch predictor to learn.
const benchFrames = 1000

func reportPer(b *testing.B, count int, unit string) {
	b.Helper()
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/"+unit)
}

func BenchmarkSize(b *testing.B) {
	for _, load := range workloads {
		for _, ages := range someAges {
			b.Run(fmt.Sprintf("%s/%d,%d,%d", load.name, ages[0], ages[1], ages[2]), func(b *testing.B) {
				rec := record(load.move, load.fields, benchFrames)
				var size float64
				for b.Loop() {
					size = rec.meanBits(ages)
				}
				b.ReportMetric(size, "bits/record")
				b.ReportMetric(rec.plainBits(ages), "plain-bits/record")
			})
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	rec := record(player, pose, benchFrames)
	w := rec.writer()
	for b.Loop() {
		w.Truncate(0)
		rec.encode(w, usualAges)
	}
	reportPer(b, rec.records(), "record")
}

func BenchmarkDecode(b *testing.B) {
	rec := record(player, pose, benchFrames)
	w, frames := rec.writer(), rec.byEntity()
	rec.encode(w, usualAges)
	for b.Loop() {
		rec.decode(newReader(w.Bytes()), usualAges, frames)
	}
	reportPer(b, rec.records(), "record")
}

func BenchmarkNewPredictor(b *testing.B) {
	for b.Loop() {
		codec.NewPredictor(usualAges)
	}
}

func BenchmarkSplice(b *testing.B) {
	for _, size := range [][2]int{{15, 40}, {25, 60}, {1900, 2100}} {
		b.Run(fmt.Sprintf("%d-%dbits", size[0], size[1]), func(b *testing.B) {
			const perPacket, srcBits = 4, 1 << 14
			rng, src := rand.New(rand.NewPCG(1, 2)), make([]byte, srcBits/8+codec.Slack)
			runs := make([][2]int, 1<<16)
			for i := range runs {
				runs[i] = [2]int{rng.IntN(srcBits - size[1]), size[0] + rng.IntN(size[1]-size[0]+1)}
			}
			packet := make([]byte, perPacket*size[1]/8+1+codec.Slack)
			var w codec.Writer
			for b.Loop() {
				for i, run := range runs {
					if i%perPacket == 0 {
						w.Reset(packet)
					}
					w.Splice(src, run[0], run[1])
				}
			}
			reportPer(b, len(runs), "splice")
		})
	}
}
