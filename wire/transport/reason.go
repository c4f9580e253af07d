package transport

import "strconv"

// Reason says why a connection was refused or ended. It is an error.
type Reason uint8

// The reasons. Their values travel on the wire, so new ones go at the end.
const (
	Open Reason = iota // not refused, and not ended
	WrongVersion
	WrongSchema
	BadToken
	TokenExpired
	SessionFull
	NoSuchSession
	TimedOut
	Left
	Replaced
	ServerShutdown
	SessionEnded
	Kicked
	ProtocolViolation
	ServerFull
	TooSlow
	Flooding
	NotJoinable
	Interrupted // the match goes on elsewhere: resume now
	SeatLost
	NoProgress

	// NotYet is what a [Handler] says to put off its decision. It is never sent.
	NotYet Reason = 255
)

var reasonTexts = [...]string{
	Open:              "open",
	WrongVersion:      "wrong protocol version: client and server are different builds",
	WrongSchema:       "wrong schema: client and server are different builds of the game",
	BadToken:          "bad join token",
	TokenExpired:      "join token expired",
	SessionFull:       "session full",
	NoSuchSession:     "no such session",
	TimedOut:          "timed out",
	Left:              "left",
	Replaced:          "replaced by a newer connection of the same player",
	ServerShutdown:    "server shut down",
	SessionEnded:      "session ended",
	Kicked:            "kicked",
	ProtocolViolation: "protocol violation",
	ServerFull:        "server full",
	TooSlow:           "the link cannot keep up with the reliable events",
	Flooding:          "the client sent events faster than the game allows",
	NotJoinable:       "the session is closed to this player",
	Interrupted:       "the server has lost the session, which may be resumed",
	SeatLost:          "the seat is no longer held",
	NoProgress:        "the player's progress could not be loaded",
}

// String describes the reason in words fit for a player.
func (r Reason) String() string {
	if int(r) < len(reasonTexts) {
		return reasonTexts[r]
	}
	return "reason " + strconv.Itoa(int(r))
}

// Error is the same as String.
func (r Reason) Error() string { return r.String() }
