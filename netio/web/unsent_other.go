//go:build !linux && !darwin

package web

import "net"

// limitUnsent leaves the send buffer as the only limit, for want of TCP_NOTSENT_LOWAT.
func limitUnsent(*net.TCPConn) (awaitRoom func() error) { return func() error { return nil } }
