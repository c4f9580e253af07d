package remote

import "github.com/tickwire/tickwire/wire/transport"

// The bodies of a gateway's requests and replies. docs/openapi.yaml describes the same.

// JoinRequest is the body of POST /join.
type JoinRequest struct {
	ExperienceID string `json:"experienceId"`
	// PlayerID is a guest's own choice. With a credential it may be left out, and must otherwise be the credential's subject.
	PlayerID string `json:"playerId,omitempty"`
	// Version is that of the client's build of the game; without it, the newest is taken.
	Version string `json:"version,omitempty"`
	// Party lists the ids of all who are to play together. Each sends the same list.
	Party []string `json:"party,omitempty"`
	// Pings holds the round trip to each region's beacon, in milliseconds.
	Pings map[string]float64 `json:"pings,omitempty"`
}

// Edge is a place to send game packets to.
type Edge struct {
	// EdgeAddr is its host and port for UDP.
	EdgeAddr string `json:"edgeAddr"`
	// WebTransportURL is absent if it has WebTransport off.
	WebTransportURL string `json:"webTransportUrl,omitempty"`
	// CertificateHashes are the SHA-256 hashes of the certificates to trust at
	// WebTransportURL. They are absent if an authority vouches for it.
	CertificateHashes [][]byte `json:"certificateHashes,omitempty"`
	// WebSocketURL is the way in where UDP is blocked.
	WebSocketURL string `json:"webSocketUrl"`
}

// JoinReply says where a player has been placed. It comes with status 200.
type JoinReply struct {
	SessionID string `json:"sessionId"`
	// ServerAddr is an opaque handle of the session, not a network address.
	ServerAddr string `json:"serverAddr"`
	Region     string `json:"region"`
	// PreferredRegion, if present, is the best region for the player, which was full or dead.
	PreferredRegion string `json:"preferredRegion,omitempty"`

	Edge
	// RoutingTicket is present if the edge is a relay. SpareEdges are others to pin if it dies.
	RoutingTicket []byte `json:"routingTicket,omitempty"`
	SpareEdges    []Edge `json:"spareEdges,omitempty"`

	// JoinToken holds the connection's secret, so it must travel over HTTPS or loopback.
	JoinToken transport.Token `json:"joinToken"`
	// ResumeToken gets the player a new reply for the same seat, or gives the seat up.
	ResumeToken string `json:"resumeToken"`
}

func (r JoinReply) edges() []Edge { return append([]Edge{r.Edge}, r.SpareEdges...) }

// TicketReply says that a player must wait. It comes with status 202.
type TicketReply struct {
	TicketID string `json:"ticketId"`
	// WaitingFor is "room", "party", "match" or "region".
	WaitingFor string `json:"waitingFor"`
}

// SeatRequest is the body of POST /sessions/{id}/leave and /resume. It needs a
// resume token, unless the request has the identity that a join would.
type SeatRequest struct {
	ResumeToken string `json:"resumeToken,omitempty"`
	PlayerID    string `json:"playerId,omitempty"`
}

// SessionReply is the body of GET /sessions/{id}.
type SessionReply struct {
	SessionID string `json:"sessionId"`
	Live      bool   `json:"live"`
	// Restoring says that the session has lost its server, and is expected back.
	Restoring  bool   `json:"restoring,omitempty"`
	ServerAddr string `json:"serverAddr,omitempty"`
}

// Beacon is one entry of GET /regions: where to measure the round trip to a region.
type Beacon struct {
	Region string `json:"region"`
	// UDP answers a ping of the first hop's protocol, and URL any GET.
	UDP string `json:"udp"`
	URL string `json:"url"`
}

// Refusal is the body of any answer from 400 up.
type Refusal struct {
	Error string `json:"error"`
}
