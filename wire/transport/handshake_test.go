package transport

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHandshakeSurvivesABadLink(t *testing.T) {
	n := newNetwork(t, Config{})
	n.delay, n.jitter, n.loss, n.duplication = 50*time.Millisecond, 300*time.Millisecond, 0.4, 0.3
	for i := range 200 {
		n.dial(n.mint(strconv.Itoa(i)))
	}
	n.run(dialTimeout + time.Second)
	for _, p := range n.players {
		require.NoError(t, p.Err())
		require.NotNil(t, p.Conn())
	}
	assert.Len(t, n.seats, 200, "each is admitted once")
}

func TestHandshakeSurvivesUpsets(t *testing.T) {
	for name, test := range map[string]struct {
		lost  byte
		upset func(*network, *player)
	}{
		"acceptances lost past the cookie's life": {kindAcceptance, func(n *network, _ *player) { n.run(7 * time.Second) }},
		"move before the request":                 {kindRequest, func(_ *network, p *player) { p.addr = elsewhere }},
		"move after admission":                    {kindAcceptance, func(_ *network, p *player) { p.addr = elsewhere }},
		"server restart":                          {kindRequest, func(n *network, _ *player) { n.listener = NewListener(testKey, n.random, n, Config{}) }},
		"four seconds of round trip":              {kindHello, func(n *network, _ *player) { n.delay = 2 * time.Second }},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNetwork(t, Config{})
			n.block = blockKind(test.lost)
			p := n.dial(n.mint("ada"))
			n.run(10 * tick)
			test.upset(n, p)
			n.block = nil
			n.run(25 * time.Second)
			require.NoError(t, p.Err())
			require.Len(t, n.seats, 1)
			assert.Empty(t, n.seats[0].gone)
		})
	}
}

func TestRefusalsSayWhyAndNeverAmplify(t *testing.T) {
	for name, test := range map[string]struct {
		why   Reason
		spoil func(*network, *player)
	}{
		"version": {WrongVersion, func(n *network, _ *player) {
			n.block = func(f flight) bool {
				if f.data[0] == kindHello {
					f.data[prefixSize]++
				}
				return false
			}
		}},
		"schema":       {WrongSchema, func(_ *network, p *player) { p.request.schema++ }},
		"false token":  {BadToken, func(_ *network, p *player) { p.request.token[20]++ }},
		"stolen token": {BadToken, func(_ *network, p *player) { p.secret[0]++ }},
		"another key":  {BadToken, func(n *network, _ *player) { n.listener = NewListener(Key{9}, n.random, n, Config{}) }},
		"expired":      {TokenExpired, func(n *network, _ *player) { n.now += time.Minute }},
		"handler":      {SessionFull, func(n *network, _ *player) { n.refusal = SessionFull }},
		"no server":    {TimedOut, func(n *network, _ *player) { n.block = blockAll }},
		"abandoned":    {Left, func(n *network, p *player) { p.Close(n.now, p) }},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNetwork(t, Config{})
			p := n.dial(n.mint("ada"))
			test.spoil(n, p)
			n.settle(p)
			require.ErrorIs(t, p.Err(), test.why)
			assert.Nil(t, p.Conn())
			assert.Empty(t, n.seats)
			sent, received := n.traffic(p.addr)
			assert.LessOrEqual(t, received, sent)
		})
	}
}

func TestTokenOfImpossibleSizeFailsAtOnce(t *testing.T) {
	n := newNetwork(t, Config{})
	for _, size := range []int{0, 2000} {
		require.ErrorIs(t, n.dial(Token{Sealed: make([]byte, size)}).Err(), BadToken)
	}
	n.run(time.Second)
	assert.Empty(t, n.log)
}

func TestFullServerRefusesUntilSomeoneLeaves(t *testing.T) {
	n := newNetwork(t, Config{MaxConns: 1})
	ada, _ := n.join("ada")
	bob := n.dial(n.mint("bob"))
	n.settle(bob)
	require.ErrorIs(t, bob.Err(), ServerFull)
	ada.Close(n.now, ada)
	_, s := n.join("bob")
	assert.Equal(t, "bob", s.claims.Player)
}

func TestUnprovenAddressGetsNoStateAndFewerBytes(t *testing.T) {
	n, _, _ := connected(t)
	hello := n.first(kindHello).data
	var out sink
	for size := range len(hello) {
		n.listener.Receive(n.now, elsewhere, hello[:size], &out)
	}
	n.listener.Receive(n.now, elsewhere, n.first(kindRequest).data, &out)
	assert.Zero(t, out.count)
	assert.Equal(t, Drops{DropMalformed: helloSize, DropBadCookie: 1}, *n.listener.Drops())

	n.listener.Receive(n.now, elsewhere, hello, &out)
	assert.Equal(t, 1, out.count)
	assert.Less(t, out.bytes, len(hello))
	assert.Len(t, n.listener.attempts, 1)
	assert.Len(t, n.listener.peers, 1)
}

func TestForgedAnswersDoNotEndAHandshake(t *testing.T) {
	n := newNetwork(t, Config{})
	p := n.dial(n.mint("ada"))
	n.toPlayer(p, appendRefusal(nil, nonce{1}, BadToken, &noSecret))
	n.toPlayer(p, appendRefusal(nil, p.request.client, SessionFull, &noSecret))
	n.toPlayer(p, new(acceptance).append(nil, p.request.client, &noSecret))
	n.settle(p)
	n.toPlayer(p, appendRefusal(nil, p.request.client, BadToken, &noSecret))
	require.NoError(t, p.Err())
	assert.Equal(t, Drops{DropForged: 3, DropReplayed: 1}, *p.Drops())
}

func TestReplayedHandshakeNeverDisplacesTheLiveConnection(t *testing.T) {
	for name, lost := range map[string]byte{"seen before": 0, "held back": kindRequest} {
		t.Run(name, func(t *testing.T) {
			n := newNetwork(t, Config{})
			token := n.mint("ada")
			n.block = blockKind(lost)
			old := n.dial(token)
			n.run(10 * tick)
			old.Close(n.now, old)
			n.block = nil
			p, s := n.connect(token)
			admitted, recording := len(n.seats), n.log
			for range 30 {
				for _, f := range recording {
					n.deliver(f)
				}
				n.run(time.Second)
			}
			require.NoError(t, p.Err())
			assert.Empty(t, s.gone)
			assert.Len(t, n.seats, admitted)
			assert.Empty(t, n.listener.attempts, "attempts are forgotten in the end")
		})
	}
}

func TestSameTokenGetsFreshKeys(t *testing.T) {
	n := newNetwork(t, Config{})
	token := n.mint("ada")
	const payload = "the same payload in packet 1"
	streams := map[string]bool{}
	record := func(p *player) {
		n.settle(p)
		for _, c := range []*Conn{p.Conn(), n.seats[len(n.seats)-1].conn} {
			datagram := sealed(n.now, c, payload)
			require.EqualValues(t, 1, c.outbox.sent)
			streams[string(datagram[len(datagram)-tagSize-len(payload):][:len(payload)])] = true
		}
	}
	first := n.dial(token)
	record(first)
	record(n.dial(token))

	n.listener = NewListener(testKey, n.random, n, Config{})
	replay := n.first(kindRequest)
	n.toServer(replay.from, bytes.Clone(replay.data))
	assert.Equal(t, Drops{DropBadCookie: 1}, *n.listener.Drops(), "a restart voids old requests")

	careless := n.dial(token)
	careless.request.client = first.request.client
	record(careless)
	assert.Len(t, streams, 6, "a key stream for each connection and direction")
}
