// Package control decides where players play. A [Placer] turns joins into seats,
// by one policy over any registry: the region, the session to fill, the ticket to
// wait on, the match to form. The packages below it serve that over HTTP (gateway)
// and run the processes that host sessions (fleet).
package control
