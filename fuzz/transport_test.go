package fuzz

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire/transport"
)

// The steps of a handshake, as indices into transportRig.sent.
const (
	transportHello = iota
	transportChallenge
	transportRequest
	transportAcceptance
	transportSteps
)

var (
	transportKey  = transport.Key{1}
	transportAddr = netip.MustParseAddrPort("192.0.2.1:7000")
)

// transportRig is a seeded listener and dialer, and the Handler and Sender of both.
type transportRig struct {
	token    transport.Token
	listener *transport.Listener[struct{}]
	dialer   *transport.Dialer
	conn     *transport.Conn
	sent     [][]byte
	payloads [][]byte
}

// newTransportRig delivers the first messages of a handshake.
func newTransportRig(tb testing.TB, messages int) *transportRig {
	random := rand.NewChaCha8([32]byte{})
	token, err := transport.Mint(transportKey, transport.Claims{Session: "arena", Player: "ada", Expires: time.Hour}, random)
	require.NoError(tb, err)
	r := &transportRig{token: token, dialer: transport.NewDialer(transportAddr, token, 0, random)}
	r.listener = transport.NewListener(transportKey, random, r, transport.Config{})
	r.dialer.Update(time.Second, r)
	for step := range messages {
		r.deliver(step%2 == 0, r.sent[step])
	}
	return r
}

func (r *transportRig) deliver(toServer bool, datagram []byte) {
	datagram = slices.Clip(bytes.Clone(datagram))
	if toServer {
		r.listener.Receive(time.Second, transportAddr, datagram, r)
	} else if packet, ok := r.dialer.Receive(time.Second, datagram, r); ok {
		r.Receive(time.Second, struct{}{}, packet)
	}
}

func (*transportRig) Buffer() []byte                    { return make([]byte, 0, transport.MaxDatagram) }
func (r *transportRig) Send(_ netip.AddrPort, b []byte) { r.sent = append(r.sent, b) }
func (*transportRig) Gone(struct{}, transport.Reason)   {}

func (r *transportRig) Admit(_ time.Duration, _ transport.Claims, _ uint64, conn *transport.Conn) (struct{}, transport.Reason) {
	r.conn = conn
	return struct{}{}, transport.Open
}

func (r *transportRig) Receive(_ time.Duration, _ struct{}, packet transport.Packet) {
	r.payloads = append(r.payloads, packet.Payload)
}

func transportGCM(tb testing.TB, key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	require.NoError(tb, err)
	gcm, err := cipher.NewGCM(block)
	require.NoError(tb, err)
	return gcm
}

// FuzzTransportDatagram hands any bytes to either side at any step of a connection.
func FuzzTransportDatagram(f *testing.F) {
	genuine := newTransportRig(f, transportSteps)
	genuine.dialer.Conn().Send(time.Second, []byte("input"), genuine)
	genuine.conn.Send(time.Second, []byte("state"), genuine)
	for step, datagram := range genuine.sent {
		f.Add(uint8(step), datagram)
		f.Add(uint8(step), datagram[:len(datagram)-1])
	}
	f.Add(uint8(transportChallenge), slices.Concat([]byte{5}, genuine.sent[transportHello][1:17], make([]byte, 17))) // a refusal
	f.Add(uint8(transportHello), genuine.sent[transportRequest])
	f.Add(uint8(transportChallenge), genuine.sent[transportAcceptance])

	f.Fuzz(func(t *testing.T, at uint8, datagram []byte) {
		step := int(at) % len(genuine.sent)
		r := newTransportRig(t, min(step, transportSteps))
		before, toServer := len(r.sent), step%2 == 0
		r.deliver(toServer, datagram)
		if toServer {
			require.LessOrEqual(t, len(slices.Concat(r.sent[before:]...)), len(datagram), "amplification")
		}
		progressed := len(r.payloads) > 0 ||
			step <= transportRequest && r.conn != nil ||
			step <= transportAcceptance && r.dialer.Conn() != nil
		if step < transportRequest {
			step += 2 // the rigs share their nonces, so a genuine request or acceptance works without the exchange before it
		}
		require.Equal(t, bytes.Equal(datagram, genuine.sent[step]), progressed, "only the genuine datagram has an effect")
	})
}

// FuzzTransportToken presents any plaintext, properly sealed and signed, as a token.
func FuzzTransportToken(f *testing.F) {
	secretAndExpiry := binary.LittleEndian.AppendUint64(make([]byte, 32), uint64(time.Hour))
	for _, names := range []string{"\x05arenaada", "\x00", "\x01", "\xffarena", ""} {
		f.Add(slices.Concat(secretAndExpiry, make([]byte, 8), []byte(names)))
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		r := newTransportRig(t, transportRequest)
		iv := make([]byte, 12)
		request := slices.Concat(r.sent[transportRequest][:57], iv, transportGCM(t, transportKey[:]).Seal(nil, iv, plain, []byte("tickwire 1 token")))
		signature := hmac.New(sha256.New, plain[:min(len(plain), 32)])
		signature.Write(request)
		r.deliver(true, append(request, signature.Sum(nil)[:16]...))

		valid := len(plain) >= 49 && len(plain) <= 754 && int(plain[48]) <= len(plain)-49 &&
			time.Duration(binary.LittleEndian.Uint64(plain[32:])) > time.Second
		require.Equal(t, valid, r.conn != nil)
	})
}

// FuzzTransportPacket is a peer that holds the keys and seals any header and plaintext.
func FuzzTransportPacket(f *testing.F) {
	for _, toServer := range []bool{false, true} {
		f.Add(toServer, byte(0x00), uint16(1), []byte{1, 0, 0, 0}, []byte("payload"))
		f.Add(toServer, byte(0x00), uint16(9), []byte{7, 0, 0, 0}, []byte("false ack"))
		f.Add(toServer, byte(0x38), uint16(99), []byte{0, 0, 1, 0, 0, 0, 9, 9, 1, 2, 3, 4, 5, 6, 7, 8}, []byte("widest"))
		for _, control := range []string{"\x01\x08", "\x0212345678", "\x0312345678", "\x01", ""} {
			f.Add(toServer, byte(0x40), uint16(1), []byte{0, 0, 0, 0}, []byte(control))
		}
	}
	f.Fuzz(func(t *testing.T, toServer bool, flags byte, seq uint16, rest, plain []byte) {
		r := newTransportRig(t, transportSteps)
		accepted := r.sent[transportAcceptance]
		keys, err := hkdf.Key(sha256.New, r.token.Secret[:], accepted[1:33], "tickwire 1 packet keys", 32)
		require.NoError(t, err)
		target, key, id := r.dialer.Conn(), keys[16:], []byte(nil)
		if toServer {
			target, key, id = r.conn, keys[:16], accepted[33:36]
		}
		target.Send(time.Second, nil, r)

		iv := make([]byte, 12)
		binary.LittleEndian.PutUint16(iv, seq)
		header := slices.Concat([]byte{0x80 | flags}, id, iv[:2], rest)
		datagram := slices.Concat(header, transportGCM(t, key).Seal(nil, iv, plain, header))
		r.deliver(toServer, datagram)
		r.deliver(toServer, datagram)

		plainHeader := flags == 0 && seq > 0 && seq < 1<<15 && len(rest) == 4 && binary.LittleEndian.Uint16(rest) <= 1
		if len(r.payloads) > 0 || plainHeader && len(plain) > 0 && len(plain) <= transport.MaxPayload {
			require.Equal(t, [][]byte{plain}, r.payloads)
		}
		require.LessOrEqual(t, target.NewestAcked(), uint64(1), "only one packet was sent")
		require.False(t, target.Acked(0) || target.Acked(2))
		require.GreaterOrEqual(t, target.RTT(), time.Duration(0))
	})
}
