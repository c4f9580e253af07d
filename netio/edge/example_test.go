package edge_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/edge/hop"
)

// greeter is a server that only edges can reach.
type greeter struct{ gate *edge.Gate }

func (g greeter) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	g.gate.Receive(arrived, from, datagram, func(flow netip.AddrPort, name []byte) {
		g.gate.Send(flow, fmt.Appendf(g.gate.Buffer(), "hello, %s", name))
	})
}

func (g greeter) Tick(now time.Duration) { g.gate.Update(now) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var secret edge.Secret
	must(rand.Read(secret[:]))

	server := must(netio.Listen("127.0.0.1:0", netio.Config{}))
	go func() {
		_ = server.Run(ctx, greeter{edge.NewGate(secret, server)})
		_ = server.Close()
	}()

	relay := must(edge.Listen(edge.Config{
		UDP: "127.0.0.1:0", Secret: secret,
		Resolve: func(context.Context, string) ([]netip.AddrPort, error) { return []netip.AddrPort{server.Addr()}, nil },
	}))
	go func() { _ = relay.Run(ctx) }()

	// The client knows only the relay's address and a ticket.
	conn := must(net.Dial("udp", relay.Addr().String()))
	defer conn.Close() //nolint:errcheck // Nothing is left to send.
	write := func(datagram []byte) { must(conn.Write(datagram)) }
	client := hop.NewClient(edge.Ticket(secret, "eu/lobby", time.Now().Add(time.Hour)))
	for buffer := make([]byte, hop.MaxDatagram); ; {
		client.Send(netio.Now(), []byte("Ada"), write)
		n := must(conn.Read(buffer))
		if packet, ok := client.Receive(netio.Now(), buffer[:n], write); ok {
			fmt.Printf("%s\n", packet)
			return
		}
	}
	// Output: hello, Ada
}
