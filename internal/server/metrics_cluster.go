package server

import (
	"bytes"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/netio/edge"
)

func (p metricsPage) joins(set *metrics.Set) {
	var text bytes.Buffer
	set.WritePrometheus(&text)
	p.adopt(text.Bytes(), "tickwire_joins_total", "counter", "Joins, by region and outcome: placed, queued, refused as bad, or failed.")
	p.adopt(text.Bytes(), "tickwire_join_seconds", "histogram", "Time to answer a join.")
	p.adopt(text.Bytes(), "tickwire_placed_rtt_seconds", "histogram", "Each placed player's round trip to its region.")
}

func (p metricsPage) fleet(region string, s fleet.Stats, wanted int) {
	regional := func(name, kind, help string, value uint64) {
		p.family("fleet_"+name, kind, "region", help, []labelled{{region, value}})
	}
	regional("processes", "gauge", "Living game servers.", uint64(s.Processes))
	regional("hosts", "gauge", "Machines that run them.", uint64(s.Hosts))
	regional("sessions", "gauge", "Open sessions.", uint64(s.Sessions))
	regional("players", "gauge", "Seated players.", uint64(s.Players))
	regional("warm_sessions", "gauge", "Sessions that could start at once.", uint64(s.Warm))
	regional("wanted_sessions", "gauge", "Sessions that the region should hold, running or warm.", uint64(wanted))
	regional("heartbeats_missed_total", "counter", "Heartbeats missed.", s.MissedHeartbeats)
	regional("deaths_total", "counter", "Game servers that exited unannounced, or missed three heartbeats.", s.Deaths)
	regional("sessions_lost_total", "counter", "Sessions that died with them.", s.SessionsLost)
	regional("sessions_restored_total", "counter", "Sessions that this manager had restored.", s.SessionsRestored)
	regional("sessions_given_up_total", "counter", "Sessions that no process restored while their seats were held.", s.SessionsGivenUp)
	regional("session_seconds_total", "counter", "Time that sessions have run.", uint64(s.SessionTime.Seconds()))
}

func (p metricsPage) edge(s edge.Stats) {
	p.gauge("edge_flows", "Players being relayed.", s.Flows)
	p.gauge("edge_servers", "Game servers with a tunnel.", s.Servers)
	p.gauge("edge_servers_on_second_path", "Those reached by their second path.", s.ServersOnSecondPath)
	p.counter("edge_path_switches_total", "Tunnels moved to another path.", s.PathSwitches)
	p.counter("edge_resolve_errors_total", "Routes that no gateway could give.", s.ResolveErrors)
	p.family("edge_hellos_total", "counter", "fate", "Requests for a flow.", []labelled{{"admitted", s.Admitted}, {"refused", s.Refused}})
	p.family("edge_packets_total", "counter", "direction", "Game packets relayed.", []labelled{{"up", s.PacketsUp}, {"down", s.PacketsDown}})
	p.family("edge_packets_recovered_total", "counter", "direction", "Packets sent again on the first hop.", []labelled{{"up", s.Recovered}, {"down", s.Resent}})
	p.family("edge_dropped_total", "counter", "reason", "Datagrams dropped, by reason.", []labelled{
		{"malformed", s.DroppedMalformed}, {"forged", s.DroppedForged}, {"flood", s.DroppedFlood},
		{"full", s.DroppedFull}, {"no_route", s.DroppedNoRoute}, {"send_error", s.SendErrors},
	})
}
