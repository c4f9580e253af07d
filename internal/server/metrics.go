package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/wire/transport"
)

// Status is a server's counters at one instant.
type Status struct {
	session.Stats
	Sessions int
	Socket   netio.Stats
	Drops    transport.Drops
	// Busy is the time spent in ticks, and OverBudget the ticks that took longer than their period.
	Busy       time.Duration
	OverBudget uint64
}

// Status returns the counters after the next tick.
func (s *Server) Status(ctx context.Context) (Status, error) {
	l := s.loop
	return ask(ctx, l, func(time.Duration) Status {
		return Status{l.lobby.totals(), len(l.lobby.rooms), s.socket.Stats(), l.host.Drops(), l.busy, l.overBudget}
	})
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	status, err := s.Status(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.loop.metrics.WritePrometheus(w)
	status.write(w)
	metrics.WriteProcessMetrics(w)
}

func (s *Status) write(w io.Writer) {
	count := func(name string, value uint64) { metrics.WriteCounterUint64(w, "tickwire_"+name, value) }
	metrics.WriteGaugeUint64(w, "tickwire_sessions", uint64(s.Sessions))
	metrics.WriteGaugeUint64(w, "tickwire_players", uint64(s.Players))
	metrics.WriteCounterFloat64(w, "tickwire_replication_seconds_total", s.Replicating.Seconds())
	count("ticks_total", s.Socket.Ticks)
	count("ticks_over_budget_total", s.OverBudget)
	count("ticks_skipped_total", s.Socket.TicksSkipped)
	count("datagrams_received_total", s.Socket.DatagramsIn)
	count("datagrams_sent_total", s.Socket.DatagramsOut)
	count("received_bytes_total", s.Socket.BytesIn)
	count("sent_bytes_total", s.Socket.BytesOut)
	count("send_errors_total", s.Socket.SendErrors)
	count("entity_records_total", s.Entities.Records)
	count("resyncs_total", s.Resyncs)
	count(`inputs_total{fate="applied"}`, s.Inputs.Applied)
	count(`inputs_total{fate="late"}`, s.Inputs.Late)
	count(`inputs_total{fate="early"}`, s.Inputs.Early)
	count(`inputs_total{fate="lost"}`, s.Inputs.Lost)
	count(`inputs_total{fate="rejected"}`, s.Inputs.Rejected)
	count("moves_corrected_total", s.Inputs.Corrected)
	count(`events_sent_total{fate="sent"}`, s.Events.Sent)
	count(`events_sent_total{fate="shed"}`, s.Events.Shed)
	count(`events_sent_total{fate="dropped"}`, s.Events.Dropped)
	count(`events_received_total{fate="handled"}`, s.Events.Handled)
	count(`events_received_total{fate="invalid"}`, s.Events.Invalid)
	count(`events_received_total{fate="limited"}`, s.Events.Limited)
	count("tier_changes_total", s.Links.Changes)
	for tier, links := range [...]int{s.Links.Good, s.Links.Strained, s.Links.Poor} {
		metrics.WriteGaugeUint64(w, fmt.Sprintf("tickwire_links{tier=%q}", governor.Tier(tier)), uint64(links))
	}

	dropped := func(reason string, value uint64) {
		count(fmt.Sprintf("datagrams_dropped_total{reason=%q}", reason), value)
	}
	dropped("oversize", s.Socket.DroppedOversize)
	dropped("ring_full", s.Socket.DroppedRingFull)
	dropped("receive_buffer_full", s.Socket.DroppedByKernel)
	for cause, value := range s.Drops {
		dropped(transport.Drop(cause).String(), value)
	}
}
