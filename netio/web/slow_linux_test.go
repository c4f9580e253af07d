package web_test

import (
	"context"
	"encoding/binary"
	"net"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/netio/web"
)

func TestStalledReaderGetsFreshStateAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, web.Config{Timeout: patience})
	var socket *net.TCPConn
	dial := func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		socket, _ = conn.(*net.TCPConn)
		return conn, err
	}
	stalled, stalledAddr := r.connectBare(&websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{DialContext: dial}}})
	healthy, healthyAddr := r.connect(overWebSocket)

	const size = 500
	state, sent := make([]byte, size), uint32(0)
	state[0] = sealed[0]
	for r.Stats().DroppedStale < 300 {
		sent++
		binary.LittleEndian.PutUint32(state[1:], sent)
		r.Send(stalledAddr, state)
		r.Send(healthyAddr, state)
		require.Equal(t, state, r.read(healthy))
	}

	// What had crossed to the client's own kernel is not the server's backlog.
	const framing = 4
	crossed := unreadBytes(t, socket) / (size + framing)
	var got []uint32
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for len(got) == 0 || got[len(got)-1] != sent {
		_, packet, err := stalled.Read(ctx)
		require.NoError(t, err)
		got = append(got, binary.LittleEndian.Uint32(packet[1:]))
	}
	assert.IsIncreasing(t, got)
	assert.EqualValues(t, sent, uint64(len(got))+r.Stats().DroppedStale)
	t.Logf("the server held %d packets", len(got)-crossed)
	assert.LessOrEqual(t, len(got)-crossed, 12)
}

func unreadBytes(t *testing.T, socket *net.TCPConn) (n int) {
	raw, err := socket.SyscallConn()
	require.NoError(t, err)
	require.NoError(t, raw.Control(func(fd uintptr) { n, err = unix.IoctlGetInt(int(fd), unix.SIOCINQ) }))
	require.NoError(t, err)
	return n
}

func TestStalledReaderDoesNotHoldUpTheClose(t *testing.T) {
	t.Parallel()
	r := newRig(t, web.Config{Timeout: time.Hour})
	_, addr := r.connectBare(nil)
	for range 2000 {
		r.Send(addr, make([]byte, 1000))
		runtime.Gosched()
	}
	r.Close()
	assert.Zero(t, open(r.Stats()))
}
