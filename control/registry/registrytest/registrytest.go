// Package registrytest runs real Redis servers for tests, on loopback.
package registrytest

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/registry"
)

const (
	patience = 20 * time.Second
	poll     = 5 * time.Millisecond
	slots    = 16384
)

// Server is one redis-server, which keeps no data across a restart. It ends with its test.
type Server struct {
	// URL is what [registry.OpenRedis] takes, and Addr the host and port in it.
	URL, Addr string

	t       testing.TB
	args    []string
	process *exec.Cmd
}

// Cluster is a Redis Cluster of three masters. It ends with its test.
type Cluster struct {
	// URL is what [registry.OpenRedis] takes.
	URL   string
	Nodes []*Server
}

// Start starts a server. Where Redis is missing it skips the test, or fails it if CI is "true".
func Start(t testing.TB) *Server {
	t.Helper()
	return start(t, freePorts(t, 1)[0])
}

// StartCluster is [Start] for a cluster, and takes about two seconds.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	const size = 3
	c, ports := &Cluster{}, freePorts(t, 2*size)
	for i := range size {
		node := start(t, ports[i], "--cluster-enabled", "yes", "--cluster-port", ports[size+i])
		node.Do("cluster", "addslotsrange", i*slots/size, (i+1)*slots/size-1)
		node.Do("cluster", "set-config-epoch", i+1)
		for earlier := range i {
			node.Do("cluster", "meet", "127.0.0.1", ports[earlier], ports[size+earlier])
		}
		c.Nodes = append(c.Nodes, node)
	}
	for _, node := range c.Nodes {
		node.awaitCluster()
	}
	c.URL = "redis+cluster://" + c.Nodes[0].Addr + "?addr=" + c.Nodes[1].Addr + "&addr=" + c.Nodes[2].Addr
	return c
}

// Open returns the registry at a URL, and closes it when the test ends.
func Open(t testing.TB, url string) *registry.Redis {
	t.Helper()
	r, err := registry.OpenRedis(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func start(t testing.TB, port string, args ...string) *Server {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI must have Redis: %v", err)
	} else if err != nil {
		t.Skip("this test needs redis-server, which is not installed")
	}
	s := &Server{t: t, Addr: "127.0.0.1:" + port, URL: "redis://127.0.0.1:" + port}
	s.args = append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save", ""}, args...)
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// freePorts holds each port until it has all, so that they differ.
func freePorts(t testing.TB, count int) (ports []string) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// Kill ends the server at once, if it runs.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // it reports the kill
		s.process = nil
	}
}

// Restart kills the server, and returns when an empty one answers at its address.
// A node keeps its place in its cluster, and serves again about two seconds later.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	process := exec.CommandContext(context.Background(), "redis-server", s.args...)
	require.NoError(s.t, process.Start())
	s.process = process
	require.Eventually(s.t, func() bool { _, err := s.do("ping"); return err == nil }, patience, poll, "Redis did not start")
}

// Do runs a command, such as FLUSHALL, on a connection of its own, and returns the reply.
func (s *Server) Do(command ...any) any {
	s.t.Helper()
	reply, err := s.do(command...)
	require.NoError(s.t, err)
	return reply
}

func (s *Server) do(command ...any) (any, error) {
	conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", s.Addr) // the client would log a refusal
	if err != nil {
		return nil, err
	}
	dial := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	client := redis.NewClient(&redis.Options{Addr: s.Addr, Dialer: dial, Protocol: 2, MaxRetries: -1})
	defer func() { _ = client.Close() }()
	return client.Do(context.Background(), command...).Result()
}

func (s *Server) awaitCluster() {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		reply, _ := s.do("cluster", "info")
		info, _ := reply.(string)
		return strings.Contains(info, "cluster_state:ok")
	}, patience, 10*poll, "the cluster did not form")
}
