package transport

// Drop says why a datagram was dropped.
type Drop uint8

// The causes of a drop.
const (
	DropMalformed      Drop = iota // truncated, oversized or of no known kind
	DropNoConnection               // for a connection that is unknown or has ended
	DropForged                     // failed authentication
	DropReplayed                   // seen before, or from a superseded handshake
	DropTooOld                     // behind the replay window
	DropFalseAck                   // acknowledges a packet that was never sent
	DropFlood                      // over its connection's packet rate
	DropHandshakeFlood             // over a handshake rate
	DropWrongVersion               // a hello in another protocol version
	DropBadCookie                  // a request from an unproven address
	DropBadToken                   // a request with a false or expired token, or without its secret

	dropCauses
	kept = dropCauses // the verdict on a datagram that was not dropped
)

var dropNames = [dropCauses]string{
	DropMalformed:      "malformed",
	DropNoConnection:   "no_connection",
	DropForged:         "forged",
	DropReplayed:       "replayed",
	DropTooOld:         "too_old",
	DropFalseAck:       "false_ack",
	DropFlood:          "flood",
	DropHandshakeFlood: "handshake_flood",
	DropWrongVersion:   "wrong_version",
	DropBadCookie:      "bad_cookie",
	DropBadToken:       "bad_token",
}

// String returns a name that is safe as a metric label.
func (d Drop) String() string {
	if d < dropCauses {
		return dropNames[d]
	}
	return "unknown"
}

// Drops counts dropped datagrams, indexed by [Drop].
type Drops [dropCauses]uint64

func (d *Drops) count(verdict Drop) {
	if verdict != kept {
		d[verdict]++
	}
}
