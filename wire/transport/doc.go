// Package transport carries encrypted, acknowledged datagrams between a game
// server and its clients.
//
// A gateway calls [Mint] and gives the [Token] to a player over HTTPS. The
// player's [Dialer] presents it to the server's [Listener], and each side ends
// up with a [Conn]. A payload arrives at most once, possibly out of order, and
// is never sent again: the sender asks [Conn.Acked] what got through and decides
// what is still worth saying.
//
// The package does no I/O, starts no goroutine and reads no clock. The caller
// hands in datagrams, the time (a duration since the Unix epoch) and a source of
// randomness, which must be crypto/rand outside tests; datagrams leave through a
// [Sender]. Only Mint is safe for concurrent use. Sending, receiving and
// dropping allocate nothing.
//
// docs/transport.md specifies the bytes.
package transport
