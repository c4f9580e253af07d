package edge_test

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/edge/hop"
)

func stuck(ctx context.Context, _ string) ([]netip.AddrPort, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestListenNamesWhatIsWrong(t *testing.T) {
	taken, _ := startRelay(t)
	for cause, spoil := range map[string]func(*edge.Config){
		"UDP address": func(c *edge.Config) { c.UDP = "" },
		"port":        func(c *edge.Config) { c.UDP = "127.0.0.1" },
		"secret":      func(c *edge.Config) { c.Secret = edge.Secret{} },
		"Resolve":     func(c *edge.Config) { c.Resolve = nil },
		"-1 flows":    func(c *edge.Config) { c.MaxFlows = -1 },
		"negative":    func(c *edge.Config) { c.Web.MaxConns = -1 },
		"bind":        func(c *edge.Config) { c.WebTransport = taken.Addr().String() },
	} {
		config := edge.Config{UDP: loopback, Secret: secret, Resolve: stuck}
		spoil(&config)
		_, err := edge.Listen(config)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAStuckResolverHoldsUpNeitherPacketsNorClose(t *testing.T) {
	relay, err := edge.Listen(edge.Config{UDP: loopback, Secret: secret, Resolve: stuck, Logger: quiet})
	require.NoError(t, err)
	done := make(chan error)
	go func() { done <- relay.Run(t.Context()) }()

	conn := dialUDP(t, relay.Addr())
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	write := func(datagram []byte) { _, _ = conn.Write(datagram) }
	read := func() []byte {
		buffer := make([]byte, hop.MaxDatagram)
		n, err := conn.Read(buffer)
		require.NoError(t, err)
		return buffer[:n]
	}
	client := hop.NewClient(edge.Ticket(secret, handle, time.Now().Add(time.Hour)))
	client.Update(netio.Now(), write)
	for relay.Stats().Flows == 0 {
		client.Receive(netio.Now(), read(), write)
	}
	write(make([]byte, hop.MaxDatagram+1))
	write(hop.Ping(42))
	for nonce := uint64(0); nonce != 42; {
		nonce, _ = hop.Pong(read())
	}
	assert.EqualValues(t, 1, relay.Stats().DroppedMalformed)

	require.NoError(t, relay.Close())
	assert.NoError(t, <-done)
	assert.ErrorContains(t, relay.Run(t.Context()), "run already")
}
