package cluster

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

const lifelineVariable = "TICKWIRE_LIFELINE"

// lifeline is a port that every process of a local cluster stays connected to,
// and ends without. Game servers outlive the manager that started them, so
// nothing else could end them with the cluster.
type lifeline struct {
	listener net.Listener
	accepted chan struct{}
	conns    []*net.TCPConn
}

func newLifeline() (*lifeline, error) {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return nil, err
	}
	l := &lifeline{listener: listener, accepted: make(chan struct{})}
	go func() {
		defer close(l.accepted)
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			l.conns = append(l.conns, conn.(*net.TCPConn))
		}
	}()
	return l, nil
}

func (l *lifeline) env() string { return lifelineVariable + "=" + l.listener.Addr().String() }

// cut tells every process to end, and waits a while for each to have.
func (l *lifeline) cut(patience time.Duration) {
	_ = l.listener.Close()
	<-l.accepted
	var all sync.WaitGroup
	for _, conn := range l.conns {
		all.Go(func() {
			_, _ = conn.CloseWrite(), conn.SetReadDeadline(time.Now().Add(patience))
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		})
	}
	all.Wait()
}

// Tied runs a role. If a local cluster started this process, the role's context ends with that cluster.
func Tied(ctx context.Context, role func(context.Context) error) error {
	addr := os.Getenv(lifelineVariable)
	if addr == "" {
		return role(ctx)
	}
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return fmt.Errorf("the local cluster has ended: %w", err)
	}
	defer func() { _ = conn.Close() }()
	ctx, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		stop()
	}()
	return role(ctx)
}
