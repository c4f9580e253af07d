package session_test

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestFiftyThousandJunkDatagramsASecondChangeNothing(t *testing.T) {
	const ticks = 120
	play := func(junkPerTick int) (outcome []any, dropped uint64) {
		m := sessiontest.New(t, walk(), sessiontest.Config{})
		var genuine [][]byte // these have all reached the server before they are reused
		for range 3 {
			m.Join(hiker).TapUp = func(datagram []byte) bool {
				if len(datagram) < 100 {
					genuine = append(genuine, bytes.Clone(datagram))
				}
				return true
			}
		}
		m.Run(time.Second)
		samples := slices.Clone(genuine[len(genuine)-40 : len(genuine)-10])
		noise := rand.NewChaCha8([32]byte{})
		rng, buf := rand.New(noise), make([]byte, 1500)
		for range ticks {
			for i := range junkPerTick {
				junk := buf[:copy(buf, samples[rng.IntN(len(samples))])]
				switch i % 4 {
				case 0: // replayed
				case 1:
					junk = junk[:rng.IntN(len(junk))]
				case 2:
					junk[rng.IntN(len(junk))] ^= 1 << rng.IntN(8)
				case 3:
					junk = buf[:rng.IntN(len(buf))]
					_, _ = noise.Read(junk)
				}
				m.Host().Receive(m.Now(), netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(rng.IntN(8))}), 50000), junk)
			}
			m.Step()
		}
		for _, p := range m.Players() {
			assertPlaying(t, m.World(), p.Client)
			outcome = append(outcome, p.Stats())
		}
		for _, count := range m.Host().Drops() {
			dropped += count
		}
		return append(outcome, m.World().Save(nil), m.Session().Stats().Inputs), dropped
	}
	const junkPerTick = 50_000/60 + 1
	calm, _ := play(0)
	flooded, dropped := play(junkPerTick)
	assert.Equal(t, calm, flooded)
	assert.EqualValues(t, ticks*junkPerTick, dropped)
}
