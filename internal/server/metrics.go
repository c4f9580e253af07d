package server

import (
	"bytes"
	"context"
	"time"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/wire/transport"
)

// Status is a server's counters at one instant.
type Status struct {
	session.Stats
	Sessions int
	Socket   netio.Stats
	Web      web.Stats
	Drops    transport.Drops
	// Busy is the time spent in ticks, and OverBudget the ticks that took longer than their period.
	Busy       time.Duration
	OverBudget uint64
	// CheckpointAge is that of the oldest among each session's newest, and Unguarded the sessions that lack the standby they ask for.
	CheckpointAge time.Duration
	Unguarded     int
}

// Status returns the counters after the next tick.
func (s *Server) Status(ctx context.Context) (Status, error) {
	l := s.loop
	return ask(ctx, l, func(now time.Duration) Status {
		status := Status{l.totals(), len(l.rooms), s.socket.Stats(), s.hub.Stats(), l.host.Drops(), l.busy, l.overBudget, 0, 0}
		for _, r := range l.rooms {
			status.CheckpointAge = max(status.CheckpointAge, now-time.Duration(r.savedAt.Load()))
			if r.spec.Standby && l.peers != nil && !r.guarded.Load() {
				status.Unguarded++
			}
		}
		return status
	})
}

// metrics answers even while a tick hangs, with the series that need no word from the loop.
func (s *Server) metrics(ctx context.Context, p metricsPage) {
	ticking := 0
	if status, err := s.Status(ctx); err == nil {
		ticking = 1
		status.writeSessions(p)
		status.writeSocket(p)
		status.writeWeb(p)
	}
	p.gauge("ticking", "1 if a tick ended within 3 s of this scrape. Most other series are absent while it is 0.", ticking)
	p.single("tickwire_tick_budget_seconds", "gauge", "The period of a tick.", s.loop.budget.Seconds())

	var text bytes.Buffer
	s.loop.metrics.WritePrometheus(&text)
	p.adopt(text.Bytes(), "tickwire_ticks_hung_total", "counter", "Ticks that ran for over a second.")
	p.adopt(text.Bytes(), "tickwire_replay_dropped_ticks_total", "counter", "Ticks that a recording had to leave out.")
	p.adopt(text.Bytes(), "tickwire_telemetry_bytes_total", "counter", "Bytes of telemetry written.")
	p.adopt(text.Bytes(), "tickwire_telemetry_dropped_ticks_total", "counter", "Ticks that telemetry had to leave out.")
	p.adopt(text.Bytes(), "tickwire_flags_total", "counter", "Flags for implausible play, by check.")
	p.adopt(text.Bytes(), "tickwire_checkpoint_write_seconds", "histogram", "Time to encode and store a checkpoint.")
	p.adopt(text.Bytes(), "tickwire_checkpoint_bytes_total", "counter", "Bytes of checkpoints stored.")
	p.adopt(text.Bytes(), "tickwire_checkpoint_failures_total", "counter", "Checkpoints that could not be stored.")
	p.adopt(text.Bytes(), "tickwire_epoch_check_failures_total", "counter", "Checks of epochs that the database did not answer.")
	p.adopt(text.Bytes(), "tickwire_sessions_gained_total", "counter", "Sessions that came here from a checkpoint, as a standby, or by migration.")
	p.adopt(text.Bytes(), "tickwire_sessions_yielded_total", "counter", "Sessions that left here by a fault of their own, by being fenced, or by migration.")
	p.adopt(text.Bytes(), "tickwire_tick_seconds", "histogram", "Time for one tick of all sessions.")
	p.adopt(text.Bytes(), "tickwire_rtt_seconds", "histogram", "Each player's round trip, sampled once a second.")
	p.adopt(text.Bytes(), "tickwire_client_bytes_per_second", "histogram", "Bytes sent to each player in each second, with IP and UDP headers.")
}

func (s *Status) writeSessions(p metricsPage) {
	p.gauge("sessions", "Open sessions.", s.Sessions)
	p.gauge("sessions_without_standby", "Sessions that ask for a standby and have none.", s.Unguarded)
	p.single("tickwire_checkpoint_age_seconds", "gauge", "The most play that a crash would now cost a session.", s.CheckpointAge.Seconds())
	p.gauge("seats_held", "Seats held for players who may resume.", s.Held)
	p.gauge("players", "Seated players.", s.Players)
	p.counter("ticks_total", "Ticks run.", s.Socket.Ticks)
	p.counter("ticks_over_budget_total", "Ticks that took longer than their period.", s.OverBudget)
	p.counter("ticks_late_total", "Ticks that ended, their datagrams sent, after the next was due.", s.Socket.TicksLate)
	p.counter("ticks_skipped_total", "Ticks missed in a stall and not made up.", s.Socket.TicksSkipped)
	p.counter("replication_seconds_total", "Time spent replicating.", s.Replicating.Seconds())
	p.counter("entity_records_total", "Entity records sent.", s.Entities.Records)
	p.counter("resyncs_total", "Desyncs: failed checksums that clients reported.", s.Resyncs)
	p.family("inputs_total", "counter", "fate", "Players' inputs, by what became of them.", []labelled{
		{"applied", s.Inputs.Applied}, {"late", s.Inputs.Late}, {"early", s.Inputs.Early}, {"lost", s.Inputs.Lost}, {"rejected", s.Inputs.Rejected},
	})
	p.counter("moves_corrected_total", "Moves refused in the casual tier.", s.Inputs.Corrected)
	p.family("events_sent_total", "counter", "fate", "Events for players: sent, shed on a poor link, or dropped for want of budget.", []labelled{
		{"sent", s.Events.Sent}, {"shed", s.Events.Shed}, {"dropped", s.Events.Dropped},
	})
	p.family("events_received_total", "counter", "fate", "Events from players: handled, refused by a guard, or over their rate.", []labelled{
		{"handled", s.Events.Handled}, {"invalid", s.Events.Invalid}, {"limited", s.Events.Limited},
	})
	p.family("links", "gauge", "tier", "Players, by the tier of their links.", []labelled{
		{governor.Good.String(), uint64(s.Links.Good)}, {governor.Strained.String(), uint64(s.Links.Strained)}, {governor.Poor.String(), uint64(s.Links.Poor)},
	})
	p.counter("tier_changes_total", "Links moved from one tier to another.", s.Links.Changes)
}

func (s *Status) writeSocket(p metricsPage) {
	p.counter("datagrams_received_total", "Datagrams received.", s.Socket.DatagramsIn)
	p.counter("datagrams_sent_total", "Datagrams sent.", s.Socket.DatagramsOut)
	p.counter("received_bytes_total", "Bytes received, without IP and UDP headers.", s.Socket.BytesIn)
	p.counter("sent_bytes_total", "Bytes sent, without IP and UDP headers.", s.Socket.BytesOut)
	p.counter("send_errors_total", "Datagrams that the socket refused to send.", s.Socket.SendErrors)

	dropped := []labelled{{"oversize", s.Socket.DroppedOversize}, {"ring_full", s.Socket.DroppedRingFull}, {"receive_buffer_full", s.Socket.DroppedByKernel}}
	for cause, value := range s.Drops {
		dropped = append(dropped, labelled{transport.Drop(cause).String(), value})
	}
	p.family("datagrams_dropped_total", "counter", "reason", "Datagrams dropped, by reason.", dropped)
}

func (s *Status) writeWeb(p metricsPage) {
	p.family("web_connections", "gauge", "transport", "Open web connections.", []labelled{
		{"websocket", uint64(s.Web.WebSockets)}, {"webtransport", uint64(s.Web.WebTransports)},
	})
	p.family("web_packets_total", "counter", "direction", "Packets over web connections.", []labelled{{"in", s.Web.PacketsIn}, {"out", s.Web.PacketsOut}})
	p.family("web_bytes_total", "counter", "direction", "Their bytes, without framing.", []labelled{{"in", s.Web.BytesIn}, {"out", s.Web.BytesOut}})
	p.family("web_packets_dropped_total", "counter", "reason", "Packets of web connections dropped, by reason.", []labelled{
		{"unread", s.Web.DroppedUnread}, {"stale", s.Web.DroppedStale}, {"undeliverable", s.Web.Undeliverable},
	})
	p.family("web_connections_dropped_total", "counter", "reason", "Web connections refused or closed, by reason.", []labelled{
		{"refused", s.Web.Refused}, {"timed_out", s.Web.TimedOut}, {"flood", s.Web.Flooded}, {"malformed", s.Web.Malformed},
	})
}
