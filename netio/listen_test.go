package netio_test

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio"
)

func TestAddressesReachTheFamiliesThatUsersExpect(t *testing.T) {
	probe, err := net.ListenUDP("udp6", &net.UDPAddr{IP: net.IPv6loopback})
	if err != nil {
		t.Skip("no IPv6 loopback:", err)
	}
	require.NoError(t, probe.Close())

	for addr, want := range map[string]struct {
		bound   string
		clients []string
	}{
		"127.0.0.1:0": {"127.0.0.1", []string{"127.0.0.1"}},
		"0.0.0.0:0":   {"0.0.0.0", []string{"127.0.0.1"}},
		"[::1]:0":     {"::1", []string{"::1"}},
		"[::]:0":      {"::", []string{"127.0.0.1", "::1"}},
		":0":          {"::", []string{"127.0.0.1", "::1"}},
	} {
		t.Run(addr, func(t *testing.T) {
			s := listen(t, addr, netio.Config{TickRate: 500})
			assert.Equal(t, want.bound, s.Addr().Addr().String())
			start(t, s, handler{receive: func(_ time.Duration, from netip.AddrPort, _ []byte) {
				s.Send(from, from.AppendTo(s.Buffer()))
			}})
			for _, host := range want.clients {
				client := dial(t, netip.AddrPortFrom(netip.MustParseAddr(host), s.Addr().Port()))
				for range 2 { // gnet reads the first; a batch may read the second
					client.send("who am I?")
					assert.Equal(t, client.addr().String(), client.receive())
				}
			}
		})
	}
}

func TestPortInUseIsAnError(t *testing.T) {
	first := listen(t, "127.0.0.1:0", netio.Config{})
	for _, addr := range []string{first.Addr().String(), fmt.Sprintf("0.0.0.0:%d", first.Addr().Port())} {
		_, err := netio.Listen(addr, netio.Config{})
		assert.ErrorContains(t, err, addr)
	}
}

func TestOneOfManyServersStartingTogetherGetsAFreedPort(t *testing.T) {
	first := listen(t, "127.0.0.1:0", netio.Config{})
	require.NoError(t, first.Close())

	winners := make(chan *netio.Server, 16)
	var contenders sync.WaitGroup
	for range cap(winners) {
		contenders.Go(func() {
			if s, err := netio.Listen(first.Addr().String(), netio.Config{}); err == nil {
				winners <- s
			}
		})
	}
	contenders.Wait()
	close(winners)
	assert.Len(t, winners, 1)
	for s := range winners {
		assert.NoError(t, s.Close())
	}
}

func TestGnetLogsToTheServersLogger(t *testing.T) {
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s, err := netio.Listen("127.0.0.1:0", netio.Config{Logger: logger})
	require.NoError(t, err)
	require.NoError(t, s.Close())
	assert.Contains(t, log.String(), `level=DEBUG msg=gnet detail="Launching gnet`)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, config := range map[string]netio.Config{
		"tick rate -1":         {TickRate: -1},
		"tick rate 1001":       {TickRate: 1001},
		"catch-up of -2":       {MaxCatchUp: -2},
		"receive buffer of -3": {ReceiveBuffer: -3},
	} {
		_, err := netio.Listen("127.0.0.1:0", config)
		require.ErrorContains(t, err, want)
	}
	for addr, want := range map[string]string{"7777": "missing port", "127.0.0.1:70000": "invalid port"} {
		_, err := netio.Listen(addr, netio.Config{})
		assert.ErrorContains(t, err, want)
	}
}
