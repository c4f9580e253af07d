package server

import (
	"context"
	"errors"
	"log/slog"
	"runtime/pprof"
	"strings"
	"time"
)

const (
	// A loop that has not ticked for hangTime is reported. If game code holds it for giveUpTime, the process must be replaced.
	hangTime, giveUpTime = time.Second, 5 * time.Second
	watchPeriod          = 100 * time.Millisecond
)

// ErrHung is the end of a process in which game code does not return. Go cannot stop it, so the process must exit.
var ErrHung = errors.New("a session has stopped ticking, so this process must be replaced")

// watch reports each hang, once, with the stacks that show where, until ctx ends. It
// counts its own looks, and not time, so that a pause of the whole process is no hang.
func (l *loop) watch(ctx context.Context, log *slog.Logger, giveUp func()) {
	for seen, stuck := l.ticks.Load(), -l.budget; sleep(ctx, watchPeriod); {
		before := stuck
		if stuck += watchPeriod; l.ticks.Load() != seen {
			seen, stuck = l.ticks.Load(), -l.budget
		}
		culprit, log := l.host.Running(), log
		if culprit != nil {
			log = culprit.Log()
		}
		if before <= 0 && stuck > 0 && culprit != nil && l.db != nil {
			l.suspect(ctx, culprit.ID())
		}
		if before < hangTime && stuck >= hangTime {
			l.hangs.Inc()
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			log.Error("a tick is hanging, and holds up every session of this process", "stacks", stacks.String())
		}
		if stuck >= giveUpTime && culprit != nil {
			blaming, cancel := context.WithTimeout(ctx, hangTime)
			faults, err := l.db.Blame(blaming, culprit.ID())
			cancel()
			log.Error("a session has stopped ticking; this process gives up all of its", "faults", faults, "error", err)
			giveUp()
			return
		}
	}
}
