package netio_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio"
)

// greeter answers one datagram, then stops the server.
type greeter struct {
	server *netio.Server
	stop   context.CancelFunc
}

func (g greeter) Receive(_ time.Duration, from netip.AddrPort, name []byte) {
	g.server.Send(from, fmt.Appendf(g.server.Buffer(), "hello, %s", name))
	g.stop()
}

func (greeter) Tick(time.Duration) {}

func Example() {
	server, err := netio.Listen("127.0.0.1:0", netio.Config{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = server.Close() }()

	client, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server.Addr()))
	if err != nil {
		panic(err)
	}
	defer func() { _ = client.Close() }()
	_, _ = client.Write([]byte("Ada"))

	ctx, stop := context.WithCancel(context.Background())
	if err := server.Run(ctx, greeter{server, stop}); err != nil {
		panic(err)
	}

	answer := make([]byte, netio.MaxDatagram)
	n, _ := client.Read(answer)
	fmt.Printf("%s\n", answer[:n])
	// Output: hello, Ada
}
