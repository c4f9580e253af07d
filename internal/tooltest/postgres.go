package tooltest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// PostgresServer is a PostgreSQL of a test's own.
type PostgresServer struct {
	// URL names the database "postgres", which needs no password.
	URL string

	t              testing.TB
	bin, dir, port string
	running        *exec.Cmd
}

// Postgres starts a server on a free loopback port until the test ends. It skips as [Need] does.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	program := "postgres"
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(debian) > 0 {
		program = debian[len(debian)-1]
	}
	s := &PostgresServer{t: t, bin: filepath.Dir(Need(t, program))}
	var err error
	s.dir, err = os.MkdirTemp("", "postgres") //nolint:usetesting // another user could not reach the test's own
	require.NoError(t, err)
	t.Cleanup(func() { s.Stop(); _ = os.RemoveAll(s.dir) })

	output, err := s.command("initdb", "-D", ".", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", output)
	s.port = FreePorts(t, 1)[0]
	s.URL = "postgres://postgres@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	s.Start()
	return s
}

// Start returns once the server, which must be stopped, accepts connections.
func (s *PostgresServer) Start() {
	s.t.Helper()
	// Without fsync, commits still outlive the server's crash, if not the machine's.
	server := s.command("postgres", "-D", ".", "-p", s.port, "-h", "127.0.0.1", "-k", "", "-F", "-c", "shared_buffers=16MB")
	log, err := server.StderrPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, server.Start())
	s.running = server
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if said = append(said, lines.Text()); strings.Contains(lines.Text(), "ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
	}
	s.t.Fatalf("PostgreSQL did not start:\n%s", strings.Join(said, "\n"))
}

// Stop ends the server as a crash would, and keeps its files.
func (s *PostgresServer) Stop() {
	if s.running != nil {
		crash(s.running.Process)
		_ = s.running.Wait()
		s.running = nil
	}
}

func (s *PostgresServer) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...) //nolint:noctx // Stop ends it, with its children
	cmd.Dir = s.dir
	require.NoError(s.t, dropRoot(cmd))
	return cmd
}
