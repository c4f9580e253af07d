package transport_test

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/wire/transport"
)

// queue is a Sender that keeps datagrams until they are drained.
type queue [][]byte

func (q *queue) Buffer() []byte                         { return make([]byte, 0, transport.MaxDatagram) }
func (q *queue) Send(_ netip.AddrPort, datagram []byte) { *q = append(*q, datagram) }

func (q *queue) drain() (datagrams [][]byte) {
	datagrams, *q = *q, nil
	return datagrams
}

// lobby is a Handler that prints what happens.
type lobby struct{ schema uint64 }

func (l lobby) Admit(_ time.Duration, claims transport.Claims, schema uint64, conn *transport.Conn) (*transport.Conn, transport.Reason) {
	if schema != l.schema {
		return nil, transport.WrongSchema
	}
	fmt.Println(claims.Player, "joined", claims.Session)
	return conn, transport.Open
}

func (lobby) Receive(_ time.Duration, conn *transport.Conn, packet transport.Packet) {
	fmt.Printf("packet %d: %s\n", packet.Seq, packet.Payload)
	conn.Acknowledge(packet.Seq)
}

func (lobby) Gone(_ *transport.Conn, why transport.Reason) { fmt.Println("gone:", why) }

func Example() {
	const schema = 0x5eed
	now := time.Duration(time.Now().UnixNano())
	serverAddr, clientAddr := netip.MustParseAddrPort("192.0.2.1:7000"), netip.MustParseAddrPort("192.0.2.2:50000")

	var key transport.Key
	_, _ = rand.Read(key[:]) // never fails
	token, err := transport.Mint(key, transport.Claims{Session: "arena", Player: "ada", Expires: now + time.Minute}, rand.Reader)
	if err != nil {
		panic(err)
	}

	listener := transport.NewListener(key, rand.Reader, lobby{schema}, transport.Config{})
	dialer := transport.NewDialer(serverAddr, token, schema, rand.Reader)
	var up, down queue
	play := func(ticks int) {
		for range ticks {
			now += time.Second / 60
			for _, datagram := range up.drain() {
				listener.Receive(now, clientAddr, datagram, &down)
			}
			listener.Update(now, &down)
			for _, datagram := range down.drain() {
				dialer.Receive(now, datagram, &up)
			}
			dialer.Update(now, &up)
		}
	}

	play(3)
	seq, _ := dialer.Conn().Send(now, []byte("jump"), &up)
	play(30)
	fmt.Println("acknowledged:", dialer.Conn().Acked(seq))
	dialer.Close(now, &up)
	play(1)
	// Output:
	// ada joined arena
	// packet 1: jump
	// acknowledged: true
	// gone: left
}
