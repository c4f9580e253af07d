package server

import (
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/fleet"
)

// DrainTo has a server that stands alone move its sessions to a fleet.
func (s *Server) DrainTo(peers fleet.Client) {
	s.loop.peers = &peers
	s.loop.drain()
}

// WrapStore puts something between a server and its checkpoints.
func (s *Server) WrapStore(wrap func(checkpoint.Store) checkpoint.Store) {
	s.loop.checkpoints = wrap(s.loop.checkpoints)
}

// MaxYoungDeaths lets a test count up to it.
const MaxYoungDeaths = maxYoungDeaths

// GrowUpFast has a restore count as having worked after a tick.
func (s *Server) GrowUpFast() { s.loop.youth = 0 }
