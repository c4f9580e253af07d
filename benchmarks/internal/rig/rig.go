// Package rig starts servers as real processes, and reads what they cost. The readings need Linux.
package rig

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// stopTime is how long a process may take to end before it is killed.
const stopTime = 10 * time.Second

// announcement finds the addresses in the line with which a server says that it is ready.
var announcement = regexp.MustCompile(`\b(http|udp|metrics)=(\S+)`)

// Server is a running process.
type Server struct {
	// Addresses holds those of "http", "udp" and "metrics" that it announced.
	Addresses map[string]string
	// Startup is the time that it took to announce them.
	Startup time.Duration

	cmd    *exec.Cmd
	cancel context.CancelFunc
	read   chan struct{} // closed at the end of its log
}

// Start runs a command until its standard error has a line with "serving" in it. Stop must follow.
func Start(ctx context.Context, command ...string) (*Server, error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &Server{Addresses: map[string]string{}, cmd: exec.CommandContext(ctx, command[0], command[1:]...), cancel: cancel, read: make(chan struct{})}
	s.cmd.Cancel, s.cmd.WaitDelay = func() error { return s.cmd.Process.Signal(os.Interrupt) }, stopTime
	began := time.Now()
	log, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if !strings.Contains(lines.Text(), "serving") {
			said.WriteString("\n" + lines.Text())
			continue
		}
		s.Startup = time.Since(began)
		for _, match := range announcement.FindAllStringSubmatch(lines.Text(), -1) {
			s.Addresses[match[1]] = match[2]
		}
		go func() {
			defer close(s.read)
			_, _ = io.Copy(io.Discard, log)
		}()
		return s, nil
	}
	defer cancel()
	return nil, errors.Join(fmt.Errorf("%s ended before it served:%s", command[0], &said), s.cmd.Wait())
}

// Serve returns the arguments that make a Tickwire program serve on free loopback ports.
func Serve(program, data string, flags ...string) []string {
	const anyPort = "127.0.0.1:0"
	return append([]string{program, "serve", "--http", anyPort, "--udp", anyPort, "--admin", anyPort, "--data", data}, flags...)
}

// Build compiles a package of this module into a file.
func Build(ctx context.Context, pkg, file string) error {
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", file, "github.com/tickwire/tickwire/"+pkg).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// Stop ends the process, and waits for it.
func (s *Server) Stop() {
	s.cancel()
	<-s.read
	_ = s.cmd.Wait() // its status is that of the signal
}

// Cost is what a process took over some time.
type Cost struct {
	// Core is its share of one core, in percent, with the kernel's work for it.
	Core float64
	// ResidentMB is its resident memory at the end, in millions of bytes, and PrivateMB the part that no file backs.
	ResidentMB, PrivateMB float64
}

// Watch returns what the process costs over the next while.
func (s *Server) Watch(ctx context.Context, while time.Duration) (cost Cost, err error) {
	pid, began := s.cmd.Process.Pid, time.Now()
	before, err := cpuTime(pid)
	if err != nil {
		return cost, err
	}
	select {
	case <-ctx.Done():
		return cost, context.Cause(ctx)
	case <-time.After(while):
	}
	after, clockErr := cpuTime(pid)
	cost.Core = 100 * float64(after-before) / float64(time.Since(began))
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(status)) {
		var kibibytes float64
		var name string
		switch _, _ = fmt.Sscan(line, &name, &kibibytes); name {
		case "VmRSS:":
			cost.ResidentMB = kibibytes * 1024 / 1e6
		case "RssAnon:":
			cost.PrivateMB = kibibytes * 1024 / 1e6
		}
	}
	return cost, errors.Join(clockErr, err)
}

// Clients plays until ctx ends, and calls joined once all are playing. It fails unless all were served to the end.
type Clients func(ctx context.Context, joined func()) error

// Under returns what measure does, which runs once the clients have played for the time to warm up.
func Under[T any](ctx context.Context, clients Clients, warmUp time.Duration, measure func(context.Context) (T, error)) (result T, err error) {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	warm, played := make(chan struct{}), make(chan error, 1)
	go func() {
		defer stop()
		played <- clients(playing, func() { time.AfterFunc(warmUp, func() { close(warm) }) })
	}()
	select {
	case <-warm:
		result, err = measure(playing)
	case <-playing.Done():
		err = errors.New("the clients ended early")
	}
	stop()
	return result, errors.Join(<-played, err)
}
