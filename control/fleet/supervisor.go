package fleet

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	defaultMaxProcesses = 64
	// infancy is how long a process must live for its start to have worked.
	infancy = 5 * time.Second
	// The pause after a failed start doubles from minBackoff to maxBackoff.
	minBackoff, maxBackoff = time.Second, 30 * time.Second
)

// Supervisor is a [Provider] that starts game servers on this machine. They outlive
// it, so that matches survive their manager. It is safe for concurrent use.
type Supervisor struct {
	// Command is the program and its arguments.
	Command []string
	// Slots is the sessions that one process holds (1 by default), and Max the most processes that it runs at once (64).
	Slots, Max int
	// Output takes what they print, which is otherwise discarded. A pipe would break with its reader.
	Output *os.File
	// Logger defaults to [slog.Default].
	Logger *slog.Logger

	mu       sync.Mutex
	children int
	failed   int // sessions' worth that died at once, and that the manager may still be counting on
	backoff  time.Duration
	resume   time.Time
}

// Start implements [Provider]. It starts nothing at its limit, or soon after a start that failed.
func (s *Supervisor) Start(ctx context.Context, sessions int) (started int, err error) {
	if len(s.Command) == 0 {
		return 0, errors.New("fleet: the supervisor has no command")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for started < sessions && s.children < cmp.Or(s.Max, defaultMaxProcesses) && !time.Now().Before(s.resume) && ctx.Err() == nil {
		child := exec.Command(s.Command[0], s.Command[1:]...) //nolint:gosec,noctx // the operator's command, which must outlive ctx
		if child.SysProcAttr = ownGroup(); s.Output != nil {
			child.Stdout, child.Stderr = s.Output, s.Output
		}
		if err := child.Start(); err != nil {
			s.backOff()
			return started, err
		}
		s.children, started = s.children+1, started+s.slots()
		go s.reap(child, time.Now())
	}
	return started, nil
}

func (s *Supervisor) slots() int { return max(s.Slots, 1) }

func (s *Supervisor) reap(child *exec.Cmd, born time.Time) {
	err := child.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.children--
	lived := time.Since(born)
	if lived < infancy {
		s.failed += s.slots()
		s.backOff()
	}
	if err != nil || lived < infancy {
		cmp.Or(s.Logger, slog.Default()).Warn("a game server has exited", "pid", child.Process.Pid, "after", lived, "state", child.ProcessState.String())
	}
}

func (s *Supervisor) backOff() {
	now := time.Now()
	if now.Before(s.resume) {
		return // a batch that dies together is one failure
	}
	if now.Sub(s.resume) > maxBackoff {
		s.backoff = 0
	}
	s.backoff = min(max(2*s.backoff, minBackoff), maxBackoff)
	s.resume = now.Add(s.backoff)
}

// failures returns the sessions' worth of processes that have died at once since it was last called.
func (s *Supervisor) failures() (sessions int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sessions, s.failed = s.failed, 0
	return sessions
}
