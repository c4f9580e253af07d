//go:build linux

package process

import (
	"context"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/benchmarks/internal/rig"
	"github.com/tickwire/tickwire/examples/crowd"
)

var (
	watch    = flag.Duration("watch", 20*time.Second, "how long a server is measured")
	warmUp   = flag.Duration("warm-up", 3*time.Second, "how long it has its clients before that")
	decoders = flag.Int("decoders", 10, "how many clients of the swarm decode and check it, from 1 to 100")
	command  = flag.String("tickwire", "", "the command to measure, in place of a new build")
)

// TestMain makes this binary the server of the swarm as well.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		tickwire.Main(swarm(), crowd.Bot)
	}
	m.Run()
}

func program(tb testing.TB) string {
	if *command != "" {
		return *command
	}
	path := filepath.Join(tb.TempDir(), "tickwire")
	require.NoError(tb, rig.Build(tb.Context(), "cmd/tickwire", path))
	return path
}

func start(tb testing.TB, command ...string) *rig.Server {
	server, err := rig.Start(tb.Context(), command...)
	require.NoError(tb, err)
	tb.Cleanup(server.Stop)
	return server
}

// startOnOneCore gives a server one core, with GOMAXPROCS=1, and moves this process to the others.
func startOnOneCore(b *testing.B, command ...string) *rig.Server {
	var allowed unix.CPUSet
	require.NoError(b, unix.SchedGetaffinity(0, &allowed))
	var cores []string
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, strconv.Itoa(core))
		}
	}
	if len(cores) < 2 {
		b.Skip("the clients need a core of their own")
	}
	confine := func(cores []string) {
		out, err := exec.CommandContext(context.Background(), "taskset", "-a", "-c", "-p", strings.Join(cores, ","), strconv.Itoa(os.Getpid())).CombinedOutput()
		require.NoError(b, err, "%s", out)
	}
	last := len(cores) - 1
	confine(cores[:last])
	b.Cleanup(func() { confine(cores) })
	return start(b, append([]string{"env", "GOMAXPROCS=1", "taskset", "-c", cores[last]}, command...)...)
}

// result is what a server cost while it was watched, and how far its metrics rose.
type result struct {
	rig.Cost
	rise    map[string]float64
	players float64
}

func measure(tb testing.TB, server *rig.Server, clients rig.Clients, warmUp, watch time.Duration) result {
	r, err := rig.Under(tb.Context(), clients, warmUp, func(ctx context.Context) (r result, err error) {
		before := scrape(tb, server)
		r.Cost, err = server.Watch(ctx, watch)
		r.rise = scrape(tb, server)
		r.players = r.rise["players"]
		for name, value := range before {
			r.rise[name] -= value
		}
		return r, err
	})
	require.NoError(tb, err)
	return r
}

func scrape(tb testing.TB, server *rig.Server) map[string]float64 {
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, server.Addresses["metrics"], nil)
	require.NoError(tb, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(tb, err)
	page, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	require.NoError(tb, response.Body.Close())
	values := map[string]float64{}
	for line := range strings.Lines(string(page)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[strings.TrimPrefix(name, "tickwire_")], _ = strconv.ParseFloat(value, 64) // comments count as zero
	}
	return values
}

// report gives the costs, and beside them the figures that show whether the load was all there.
func (r result) report(b *testing.B, players int) {
	require.EqualValues(b, players, r.players)
	ticks, skipped, datagrams := r.rise["ticks_total"], r.rise["ticks_skipped_total"], r.rise["datagrams_sent_total"]
	clientSeconds := r.players * (ticks + skipped) / 60
	for unit, value := range map[string]float64{
		"ns/op":              0,
		"%core":              r.Core,
		"MB":                 r.ResidentMB,
		"private-MB":         r.PrivateMB,
		"%ticks-on-time":     100 * (ticks - r.rise["ticks_late_total"]) / (ticks + skipped),
		"%inputs-applied":    100 * r.rise[`inputs_total{fate="applied"}`] / (r.players * ticks),
		"down-B/client/s":    (r.rise["sent_bytes_total"] + 28*datagrams) / clientSeconds,
		"datagrams/client/s": datagrams / clientSeconds,
		"records/client/s":   r.rise["entity_records_total"] / clientSeconds,
	} {
		b.ReportMetric(value, unit)
	}
}
