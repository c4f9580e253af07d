package cluster

import (
	"errors"
	"io"
	"net"
)

// ports finds free loopback addresses, and holds them until all have been found so that none comes twice.
type ports struct {
	held []io.Closer
	err  error
}

func (p *ports) tcp() string {
	listener, err := net.Listen("tcp", anyPort)
	if p.err = errors.Join(p.err, err); err != nil {
		return anyPort
	}
	p.held = append(p.held, listener)
	return listener.Addr().String()
}

func (p *ports) udp() string {
	socket, err := net.ListenPacket("udp", anyPort)
	if p.err = errors.Join(p.err, err); err != nil {
		return anyPort
	}
	p.held = append(p.held, socket)
	return socket.LocalAddr().String()
}

func (p *ports) release() {
	for _, held := range p.held {
		_ = held.Close()
	}
}
