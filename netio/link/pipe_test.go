package link_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/link"
)

const epoch = 1_800_000_123 * time.Second

// play sends count numbered datagrams of 72 bytes, gap apart, and returns the
// numbers and delays of those that arrive, in that order.
func play(p *link.Pipe, count int, gap time.Duration) (numbers []int, delays []time.Duration) {
	receive := func(now time.Duration) {
		for datagram, arrived, ok := p.Receive(now); ok; datagram, arrived, ok = p.Receive(now) {
			number, _ := binary.Varint(datagram)
			numbers = append(numbers, int(number))
			delays = append(delays, arrived-epoch-time.Duration(number)*gap)
		}
	}
	datagram := make([]byte, 72)
	for i := range count {
		now := epoch + time.Duration(i)*gap
		binary.PutVarint(datagram, int64(i))
		p.Send(now, datagram)
		receive(now)
	}
	receive(epoch + 24*time.Hour)
	return numbers, delays
}

func pipe(t testing.TB, spec string) *link.Pipe { return link.NewPipe(parse(t, spec), 1) }

func TestPerfectPipeDeliversAtOnce(t *testing.T) {
	numbers, delays := play(pipe(t, ""), 3, ms)
	assert.Equal(t, []int{0, 1, 2}, numbers)
	assert.Equal(t, []time.Duration{0, 0, 0}, delays)
}

func TestJitterVariesDelayButKeepsOrder(t *testing.T) {
	numbers, delays := play(pipe(t, "rtt=60ms,jitter=10ms"), 5000, 10*ms)
	assert.Len(t, numbers, 5000)
	assert.IsIncreasing(t, numbers)
	assert.InDelta(t, 20*ms, slices.Min(delays), float64(ms))
	assert.InDelta(t, 40*ms, slices.Max(delays), float64(ms))

	_, delays = play(pipe(t, "jitter=10ms"), 100, 50*ms)
	assert.Zero(t, slices.Min(delays), "nothing arrives before it is sent")
}

func TestChancesMatchTheirSettings(t *testing.T) {
	numbers, _ := play(pipe(t, "loss=30%"), 10_000, ms)
	assert.InDelta(t, 7000, len(numbers), 150)

	numbers, _ = play(pipe(t, "dup=10%"), 10_000, ms)
	assert.InDelta(t, 11_000, len(numbers), 100)
	assert.Len(t, slices.Compact(numbers), 10_000)

	numbers, _ = play(pipe(t, "reorder=10%"), 10_000, 10*ms)
	require.Len(t, numbers, 10_000)
	overtaken, newest := 0, 0
	for _, number := range numbers {
		if newest = max(newest, number); number < newest {
			overtaken++
		}
	}
	assert.InDelta(t, 1000, overtaken, 100)
}

func TestRateLimitQueuesThenDrops(t *testing.T) {
	// With headers a datagram is 100 bytes, so 40 pass in a second, of 100 offered.
	numbers, delays := play(pipe(t, "rate=4KB/s"), 1000, 10*ms)
	assert.Equal(t, []time.Duration{25 * ms, 40 * ms, 55 * ms}, delays[:3])
	assert.InDelta(t, 11*40, len(numbers), 2)
	assert.Equal(t, 1025*ms, slices.Max(delays))
}

func TestPipeIsBounded(t *testing.T) {
	numbers, _ := play(pipe(t, "rtt=1m"), 10_000, ms)
	assert.Len(t, numbers, 4096)
}

func TestSeedDecidesTheRun(t *testing.T) {
	run := func(seed uint64) []int {
		numbers, _ := play(link.NewPipe(parse(t, "jitter=5ms,loss=20%,dup=5%,reorder=5%"), seed), 200, ms)
		return numbers
	}
	first := run(7)
	assert.Equal(t, first, run(7))
	assert.NotEqual(t, first, run(8))
}

func TestSetSpecLeavesWhatIsInFlight(t *testing.T) {
	p := pipe(t, "rtt=100ms")
	p.Send(epoch, []byte("slow"))
	p.SetSpec(link.Spec{Loss: 1})
	p.Send(epoch, []byte("lost"))
	p.SetSpec(link.Spec{})
	p.Send(epoch+60*ms, []byte("fast"))

	for _, want := range []string{"slow 50ms", "fast 60ms"} {
		datagram, arrived, _ := p.Receive(epoch + time.Second)
		assert.Equal(t, want, fmt.Sprintf("%s %v", datagram, arrived-epoch))
	}
	_, pending := p.Next()
	assert.False(t, pending)
}

// stream returns a function that sends a datagram and takes those that are due.
func stream(t testing.TB) func() {
	p, now, datagram := pipe(t, "rtt=60ms,jitter=5ms,loss=1%,dup=1%,reorder=1%,rate=1MB/s"), epoch, make([]byte, 300)
	return func() {
		now += 10 * ms
		p.Send(now, datagram)
		for ok := true; ok; {
			_, _, ok = p.Receive(now)
		}
	}
}

func TestWarmPipeAllocatesNothing(t *testing.T) {
	step := stream(t)
	for range 100_000 {
		step()
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for range 1000 {
			step()
		}
	}))
}

func BenchmarkPipe(b *testing.B) {
	step := stream(b)
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
}

func ExamplePipe() {
	up := link.NewPipe(link.Spec{RTT: 60 * time.Millisecond}, 1)
	up.Send(0, []byte("jump"))

	_, _, early := up.Receive(29 * time.Millisecond)
	due, _ := up.Next()
	datagram, arrived, _ := up.Receive(due)
	fmt.Println(early, string(datagram), arrived)
	// Output: false jump 30ms
}
