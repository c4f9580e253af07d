package server

import (
	"context"
	"log/slog"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/tickwire/tickwire/netio"
)

// hangTime is how long a tick may run before it is reported.
const hangTime = time.Second

// watch reports each tick that hangs, once, with the stacks that show where, until ctx ends.
func (l *loop) watch(ctx context.Context, log *slog.Logger) {
	checks := time.NewTicker(hangTime / 2)
	defer checks.Stop()
	for reported := int64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-checks.C:
		}
		began := l.tickBegan.Load()
		if running := netio.Now() - time.Duration(began); began != 0 && began != reported && running > hangTime {
			reported = began
			l.hangs.Inc()
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			log.Error("a tick is hanging, and holds up every session of this process", "for", running, "stacks", stacks.String())
		}
	}
}
