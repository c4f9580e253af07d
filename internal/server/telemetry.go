package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/internal/audit"
	"github.com/tickwire/tickwire/internal/telemetry"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/systems/moderation"
)

// What a server does about its own flags.
const (
	logFlags  = "log"
	kickFlags = "kick"
)

func (c Config) withTelemetry() (Config, error) {
	t := &c.Telemetry
	switch t.MB, t.Batches = cmp.Or(t.MB, 1024), cmp.Or(t.Batches, 10_000); {
	case t.MB < 0 || t.MB > mostMB:
		return c, fmt.Errorf("telemetry.mb is %d; it must be from 1 to %d", t.MB, mostMB)
	case t.Batches < 0:
		return c, fmt.Errorf("telemetry.batches is %d; it must be at least 1", t.Batches)
	case t.Flags != "" && t.Flags != logFlags && t.Flags != kickFlags:
		return c, fmt.Errorf("telemetry.flags is %q; it must be %q or %q", t.Flags, logFlags, kickFlags)
	case (moderation.Limits{Speed: float32(t.MaxSpeed)}).Check() != nil:
		return c, fmt.Errorf("telemetry.max_speed is %v; it must be above zero", t.MaxSpeed)
	case (moderation.Limits{Accuracy: float32(t.MaxAccuracy)}).Check() != nil:
		return c, fmt.Errorf("telemetry.max_accuracy is %v; it must be a share, above 0 and at most 1", t.MaxAccuracy)
	}
	return c, nil
}

// openTelemetry gives the loop a pipe, if the configuration asks for one.
func (s *Server) openTelemetry() (err error) {
	t := s.config.Telemetry
	if t.To == "" && t.Flags == "" {
		return nil
	}
	var sink telemetry.Store
	if t.To != "" {
		if sink, err = telemetry.Open(t.To, telemetry.Bounds{Bytes: int64(t.MB) << 20, Batches: int64(t.Batches)}); err != nil {
			return fmt.Errorf("telemetry.to: %w", err)
		}
	}
	var watch func(replay.Batch)
	if t.Flags != "" {
		referee := replay.Referee{Limits: moderation.Limits{Speed: float32(t.MaxSpeed), Accuracy: float32(t.MaxAccuracy)}}
		watch = func(b replay.Batch) {
			flags, _ := referee.Judge(b) // this process has just made it
			for _, flag := range flags {
				s.loop.flag(flag, t.Flags == kickFlags)
			}
		}
	}
	s.loop.telemetry = telemetry.NewPipe(sink, watch, s.loop.metrics, s.config.Logger)
	s.held = append(s.held, s.loop.telemetry)
	return nil
}

// flag acts on implausible play. It runs off the loop.
func (l *loop) flag(f replay.Flag, kick bool) {
	l.metrics.GetOrCreateCounter(`tickwire_flags_total{check="` + f.Check + `"}`).Inc()
	l.log.Warn("a player is flagged", "session", f.Session, "tick", f.Tick, "player", f.Player, "cause", f.String())
	entry := audit.Entry{Kind: "flag", By: "telemetry", Session: f.Session, Tick: f.Tick, Player: f.Player, Name: f.Check, Text: f.String()}
	if kick {
		kicked, _ := ask(context.Background(), l, func(time.Duration) bool {
			r, refusal := l.openRoom(f.Session)
			return refusal == nil && r.kick(f.Player)
		})
		if kicked { // otherwise it has left, or will be flagged again
			entry.Outcome = "kicked"
		}
	}
	l.audit.Add(entry)
}
