//go:build unix

package cluster_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tooltest"
)

// served is a match on a real "serve" process.
type served struct {
	*match
	dir, http, udp string
	process        *exec.Cmd
}

func startServe(t testing.TB, players int) *served {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &served{match: &match{t: t}, dir: t.TempDir(), http: tooltest.FreeAddress(t), udp: udp.LocalAddr().String()}
	_ = udp.Close()
	s.start()
	s.playUntil(func() bool {
		response, err := http.Get("http://" + s.http + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	s.seat("http://"+s.http, players)
	return s
}

func (s *served) start() {
	process := exec.Command(os.Args[0], "serve", "--http", s.http, "--udp", s.udp, "--admin", "127.0.0.1:0")
	process.Dir, process.Stderr, process.Env = s.dir, s.t.Output(), append(os.Environ(), hangVariable+"=hang")
	process.Path, _ = os.Executable()
	require.NoError(s.t, process.Start())
	s.t.Cleanup(func() { _, _ = process.Process.Kill(), process.Wait() })
	s.process = process
}

// restart starts the next process at once, while the last may still hold the lock.
func (s *served) restart(signal syscall.Signal) func() {
	return func() {
		require.NoError(s.t, s.process.Process.Signal(signal))
		s.start()
	}
}

func TestServeBringsItsSessionsBack(t *testing.T) {
	t.Parallel()
	s := startServe(t, 3)
	assert.Zero(t, s.survive(s.restart(syscall.SIGTERM)).ticks, "the final checkpoint has every tick")
	s.survive(s.restart(syscall.SIGKILL))
	s.survive(func() { require.NoError(t, os.WriteFile(filepath.Join(s.dir, "hang"), nil, 0o600)) })
	assert.DirExists(t, filepath.Join(s.dir, "tickwire-data", "arena", "checkpoints"))
}
