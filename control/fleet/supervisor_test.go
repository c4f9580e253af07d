//go:build unix

package fleet_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/fleet"
)

// waitingChild is a command that prints a line, and another once the file "hold" has gone from a folder.
func waitingChild(dir string) []string {
	return []string{"sh", "-c", `echo started; while [ -e "$0/hold" ]; do sleep 0.02; done; echo finished`, dir}
}

// holding returns a folder whose children wait until the test ends, and the file for their output.
func holding(t *testing.T) (dir string, output *os.File) {
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hold"), nil, 0o600))
	output, err := os.Create(filepath.Join(dir, "output"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = output.Close() })
	return dir, output
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 20*time.Second, 10*time.Millisecond)
}

func printed(output *os.File, line string, times int) func() bool {
	return func() bool {
		text, _ := os.ReadFile(output.Name())
		return strings.Count(string(text), line) == times
	}
}

func TestTheSupervisorKeepsToItsLimitAndReaps(t *testing.T) {
	t.Parallel()
	dir, output := holding(t)
	s := &fleet.Supervisor{Command: waitingChild(dir), Slots: 4, Max: 3, Output: output, Logger: quiet}
	start := func(sessions int) int {
		started, err := s.Start(t.Context(), sessions)
		assert.NoError(t, err)
		return started
	}
	assert.Equal(t, []int{8, 4, 0}, []int{start(5), start(100), start(1)})
	require.NoError(t, os.Remove(filepath.Join(dir, "hold")))
	eventually(t, printed(output, "finished", 3))
	eventually(t, func() bool { return start(1) == 4 })
}

func TestTheSupervisorBacksOffFromACommandThatFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &fleet.Supervisor{Command: []string{filepath.Join(t.TempDir(), "missing")}}
		var tried []int
		for second := range 100 {
			if _, err := s.Start(t.Context(), 1); err != nil {
				require.ErrorIs(t, err, os.ErrNotExist)
				tried = append(tried, second)
			}
			time.Sleep(time.Second)
		}
		assert.Equal(t, []int{0, 1, 3, 7, 15, 31, 61, 91}, tried)
	})
}

func TestServersThatDieAtOnceAreStartedAgainAfterAPause(t *testing.T) {
	t.Parallel()
	_, output := holding(t)
	w := newWorld(t)
	w.pool.Warm = 1
	m := w.manage(&fleet.Supervisor{Command: []string{"sh", "-c", "echo failed; exit 1"}, Output: output, Logger: quiet})
	began := time.Now()
	w.pass(2 * time.Second)
	eventually(t, func() bool {
		m.Step(t.Context()) // its clock stands still, so it has not just given up on the first
		return printed(output, "failed", 2)()
	})
	assert.GreaterOrEqual(t, time.Since(began), time.Second)
}

func TestServersOutliveTheirSupervisor(t *testing.T) {
	const variable = "TICKWIRE_TEST_SUPERVISE"
	if dir := os.Getenv(variable); dir != "" {
		_, err := (&fleet.Supervisor{Command: waitingChild(dir), Output: os.Stdout}).Start(t.Context(), 1)
		require.NoError(t, err)
		time.Sleep(time.Minute)
		return
	}
	dir, output := holding(t)
	manager := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	manager.Env, manager.Stdout, manager.SysProcAttr = append(os.Environ(), variable+"="+dir), output, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, manager.Start())
	eventually(t, printed(output, "started", 1))
	require.NoError(t, syscall.Kill(-manager.Process.Pid, syscall.SIGKILL))
	require.Error(t, manager.Wait())
	require.NoError(t, os.Remove(filepath.Join(dir, "hold")))
	eventually(t, printed(output, "finished", 1))
}
