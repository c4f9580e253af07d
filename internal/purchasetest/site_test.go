//go:build unix

package purchasetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/systems/progress"
)

// site is one `serve` after another behind one address.
type site struct {
	t                               *testing.T
	dir, data, database, credential string
	log                             *os.File
	front                           *httptest.Server
	public, internal                atomic.Value // the addresses of the newest server
	requests                        atomic.Int64

	server  *exec.Cmd
	started time.Time
}

func newSite(t *testing.T, database string) *site {
	s := &site{t: t, dir: t.TempDir(), data: t.TempDir(), database: database}
	require.NoError(t, server.WriteSecrets(s.dir))
	secret, err := os.ReadFile(filepath.Join(s.dir, server.BackendSecret))
	require.NoError(t, err)
	s.credential = strings.TrimSpace(string(secret))
	s.log = tooltest.LogFile(t)
	s.start()
	s.front = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: s.public.Load().(string)}) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(s.front.Close)
	return s
}

func (s *site) start() {
	public, internal, config := tooltest.FreeAddress(s.t), tooltest.FreeAddress(s.t), filepath.Join(s.dir, "config.toml")
	require.NoError(s.t, os.WriteFile(config, fmt.Appendf(nil,
		"database = %q\ninternal = %q\nsecret_file = %q\nwebtransport = 'off'\nallow_guests = true\naddress_rate = 1e4\nplayer_rate = 1e3\n",
		s.database, internal, filepath.Join(s.dir, server.ClusterSecret)), 0o600))
	cmd := exec.CommandContext(s.t.Context(), os.Args[0], "serve", "--http", public, "--udp", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--data", s.data, "--config", config)
	cmd.Stderr = s.log
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Wait() })
	s.server, s.started = cmd, time.Now()
	s.public.Store(public)
	s.internal.Store(internal)
}

func (s *site) signal(cmd *exec.Cmd, signal syscall.Signal) {
	require.NoError(s.t, cmd.Process.Signal(signal))
}

func (s *site) kill() {
	s.signal(s.server, syscall.SIGKILL)
	require.EqualError(s.t, s.server.Wait(), "signal: killed")
}

// moveData gives the next server a copy of the data directory, which a paused one keeps locked.
func (s *site) moveData() {
	next := s.t.TempDir()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) { // a file may be renamed until the pause has taken hold
		require.NoError(t, os.RemoveAll(next))
		require.NoError(t, os.CopyFS(next, os.DirFS(s.data)))
	}, patience, time.Millisecond)
	s.data = next
}

func (s *site) newestCheckpoint() (newest string) {
	var at time.Time
	_ = filepath.WalkDir(filepath.Join(s.data, "checkpoints"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.ModTime().After(at) {
				newest, at = path, info.ModTime()
			}
		}
		return nil
	})
	return newest
}

// awaitCheckpoint returns when the next one is being written, or after half a second.
func (s *site) awaitCheckpoint() {
	for last, began := s.newestCheckpoint(), time.Now(); s.newestCheckpoint() == last && time.Since(began) < time.Second/2; {
		time.Sleep(time.Millisecond)
	}
}

// loseNewestCheckpoint tears it, so that the next server may restore one that is behind the database.
func (s *site) loseNewestCheckpoint() { require.NoError(s.t, os.Truncate(s.newestCheckpoint(), 9)) }

// send reports each purchase as a backend does: again and again, until it is acknowledged.
func (s *site) send(orders []progress.Order) {
	backend := http.Client{Timeout: time.Second}
	for ctx := s.t.Context(); len(orders) > 0 && ctx.Err() == nil; {
		body, _ := json.Marshal(orders[0])
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.internal.Load().(string)+"/purchases", bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+s.credential)
		s.requests.Add(1)
		reply, err := backend.Do(request)
		if err == nil {
			_ = reply.Body.Close()
		}
		if err != nil || reply.StatusCode == http.StatusServiceUnavailable {
			time.Sleep(20 * time.Millisecond)
			continue
		}
		assert.Contains(s.t, []int{http.StatusOK, http.StatusCreated}, reply.StatusCode)
		orders = orders[1:]
	}
}
