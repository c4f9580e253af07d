package edge

import "github.com/tickwire/tickwire/netio/web"

// Stats counts what a [Relay] has done since [Listen].
type Stats struct {
	// These are counts of what there is now.
	Flows, Routes, Servers, ServersOnSecondPath int

	Admitted uint64 // flows
	Refused  uint64 // hellos with a bad or expired ticket, or for no session
	Pings    uint64

	PacketsUp, PacketsDown uint64 // game packets passed on
	Recovered              uint64 // packets that a client was asked for, and sent again
	Resent                 uint64 // packets sent again to a client

	Resolves, ResolveErrors uint64
	PathSwitches            uint64

	DroppedMalformed uint64
	DroppedForged    uint64 // not authentic, replayed, or for a former tunnel
	DroppedFlood     uint64 // over a flow's or a source's rate
	DroppedFull      uint64 // hellos over a limit on flows
	DroppedNoRoute   uint64 // packets with no flow or no tunnel to take
	SendErrors       uint64 // refused by the kernel

	Web web.Stats
}
