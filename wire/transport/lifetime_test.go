package transport

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuietConnectionLivesUnseen(t *testing.T) {
	n, p, s := connected(t)
	n.run(time.Minute)
	require.NoError(t, p.Err())
	assert.Empty(t, s.gone)
	assert.Empty(t, s.got)
	assert.Empty(t, p.got)
	assert.True(t, s.conn.Acked(1), "keep-alives are acknowledged automatically")
	assert.Equal(t, 2*tick, p.Conn().RTT())
}

func TestBothSidesKeepTheServersTimeout(t *testing.T) {
	for configured, want := range map[time.Duration]time.Duration{0: 10 * time.Second, 30 * time.Second: 30 * time.Second} {
		n := newNetwork(t, Config{Timeout: configured})
		p, s := n.join("ada")
		n.block = blockAll
		n.run(want - 2*tick)
		require.NoError(t, p.Err())
		require.Empty(t, s.gone)
		n.run(sweepInterval + 2*tick)
		require.ErrorIs(t, p.Err(), TimedOut)
		assert.Equal(t, []Reason{TimedOut}, s.gone)
	}
}

func TestOldArrivalTimesDoNoHarm(t *testing.T) {
	n, p, s := connected(t)
	n.toPlayer(p, sealed(n.now, s.conn, "state"))
	n.listener.Receive(n.now-time.Millisecond, p.addr, sealed(n.now-time.Millisecond, p.Conn(), "input"), &n.server)
	assert.Equal(t, []string{"input"}, s.got)
	assert.Positive(t, s.conn.RTT())
	assert.Less(t, s.conn.RTT(), time.Millisecond)
}

func TestServersCloseSurvivesLoss(t *testing.T) {
	n, p, s := connected(t)
	s.conn.Close(n.now, Kicked, &n.server)
	s.conn.Close(n.now, SessionEnded, &n.server)
	assert.Empty(t, s.gone, "never from inside Close")
	seq, size := s.conn.Send(n.now, []byte("late"), &n.server)
	assert.Zero(t, seq)
	assert.Zero(t, size)

	n.flights = n.flights[2:]
	n.run(tick)
	require.ErrorIs(t, p.Err(), Kicked)
	assert.Equal(t, []Reason{Kicked}, s.gone)
	n.run(time.Minute)
	assert.Len(t, s.gone, 1)
	assert.Empty(t, n.listener.peers)
}

func TestClientCannotClaimTheServersReasons(t *testing.T) {
	for claimed, want := range map[Reason]Reason{Open: Left, Left: Left, SessionEnded: Left, 200: Left, ProtocolViolation: ProtocolViolation} {
		n, p, s := connected(t)
		p.Conn().Close(n.now, claimed, p)
		n.run(time.Second)
		assert.Equal(t, []Reason{want}, s.gone)
	}
}

func TestReconnectReplacesTheOldConnection(t *testing.T) {
	n, old, oldSeat := connected(t)
	p, s := n.join("ada")
	p.say("back")
	n.run(time.Second)
	require.ErrorIs(t, old.Err(), Replaced)
	assert.Equal(t, []Reason{Replaced}, oldSeat.gone)
	assert.Equal(t, []string{"back"}, s.got)
}

// endTogether closes every connection when one is gone.
type endTogether struct{ *network }

func (e endTogether) Gone(s *seat, why Reason) {
	e.network.Gone(s, why)
	for _, other := range e.seats {
		other.conn.Close(e.now, SessionEnded, &e.server)
	}
}

func TestGoneMayCloseOthers(t *testing.T) {
	n := newNetwork(t, Config{})
	n.listener = NewListener(testKey, n.random, endTogether{n}, Config{})
	_, before := n.join("ada")
	_, host := n.join("bob")
	_, after := n.join("cy")
	host.conn.Close(n.now, Kicked, &n.server)
	n.run(2 * tick)
	assert.Equal(t, [][]Reason{{SessionEnded}, {Kicked}, {SessionEnded}}, [][]Reason{before.gone, host.gone, after.gone})
}

func TestBadConfigIsNamed(t *testing.T) {
	assert.PanicsWithValue(t, "transport: Config.MaxConns is -1, outside 1 to 1048576", func() { newNetwork(t, Config{MaxConns: -1}) })
}

func TestNames(t *testing.T) {
	for d := range dropCauses + 1 {
		assert.Regexp(t, `^[a-z_]+$`, d.String())
	}
	for r := range ServerFull + 1 {
		assert.Regexp(t, `^\D+$`, r.Error())
	}
	assert.EqualError(t, Reason(200), "reason 200")
}
