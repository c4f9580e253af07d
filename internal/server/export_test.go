package server

import "github.com/tickwire/tickwire/control/fleet"

// DrainTo has a server that stands alone move its sessions to a fleet.
func (s *Server) DrainTo(peers fleet.Client) {
	s.loop.peers = &peers
	s.loop.drain()
}
