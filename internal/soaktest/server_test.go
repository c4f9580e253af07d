//go:build linux

package soaktest

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tooltest"
)

const (
	heap = iota
	resident
	goroutines
	descriptors
	data
	sessions
	players
	held
)

// resources are the gauges that must stay flat.
var resources = []int{heap, resident, goroutines, descriptors, data}

var gauges = [...]struct {
	name, series string
	unit         float64
}{
	heap:        {"heap_MB", "go_memstats_heap_alloc_bytes", 1e6},
	resident:    {"resident_MB", "process_resident_memory_bytes", 1e6},
	goroutines:  {"goroutines", "go_goroutines", 1},
	descriptors: {"descriptors", "process_open_fds", 1},
	data:        {"data_MB", "", 1e6},
	sessions:    {"sessions", "tickwire_sessions", 1},
	players:     {"players", "tickwire_players", 1},
	held:        {"held", "tickwire_seats_held", 1},
}

type sample [len(gauges)]float64

func (s sample) String() string {
	var text strings.Builder
	for g, value := range s {
		fmt.Fprintf(&text, " %s=%.1f", gauges[g].name, value)
	}
	return text.String()
}

func mean(samples []sample) (m sample) {
	for _, s := range samples {
		for g, value := range s {
			m[g] += value / float64(len(samples))
		}
	}
	return m
}

// server is a `serve` process.
type server struct {
	t                *testing.T
	url, admin, data string
}

func serve(t *testing.T) *server {
	s, dir := &server{t: t, data: t.TempDir()}, t.TempDir()
	config := "seats = 16\nwebtransport = 'off'\naddress_rate = 1e4\n"
	for e := range experiences {
		config += fmt.Sprintf("[[experience]]\nid = 'e%d'\n", e)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600))
	log := tooltest.LogFile(t)
	const anyPort = "127.0.0.1:0"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "serve", "--http", anyPort, "--udp", anyPort, "--admin", anyPort,
		"--data", s.data, "--config", filepath.Join(dir, "config.toml"))
	cmd.Stderr = log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	serving := regexp.MustCompile(`http=(\S+) .*metrics=(\S+)/metrics`)
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(log.Name())
		found := serving.FindStringSubmatch(string(text))
		if found != nil {
			s.url, s.admin = found[1], found[2]
		}
		return found != nil
	}, patience, 10*time.Millisecond, "the server starts")
	return s
}

func (s *server) get(path string) string {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.admin+path, nil)
	require.NoError(s.t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = reply.Body.Close() }()
	require.Equal(s.t, http.StatusOK, reply.StatusCode, path)
	body, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return string(body)
}

func (s *server) sample() (now sample) {
	s.get("/debug/pprof/heap?gc=1") // so that garbage does not count
	page := s.get("/metrics")
	for g, gauge := range gauges {
		if g == data {
			now[g] = float64(sizeOf(s.data)) / gauge.unit
			continue
		}
		found := regexp.MustCompile(`(?m)^` + gauge.series + ` (\S+)$`).FindStringSubmatch(page)
		require.NotNil(s.t, found, "/metrics has %s", gauge.series)
		value, err := strconv.ParseFloat(found[1], 64)
		require.NoError(s.t, err)
		now[g] = value / gauge.unit
	}
	return now
}

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil { // checkpoints come and go meanwhile
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
