package fleet

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/control"
)

// saltHeader holds each end's share of a stream's keys, so that no key is used twice and no recording opens again.
const saltHeader = "Tickwire-Salt"

var errUnsealed = errors.New("a message of the stream does not open: it was changed on the way, or the two processes have different secrets")

// sealed is a WebSocket whose messages only holders of a secret can read or write.
type sealed struct {
	conn    *websocket.Conn
	out, in direction
	buf     []byte
}

type direction struct {
	cipher.AEAD
	count uint64
}

func newSealed(conn *websocket.Conn, secret control.Secret, ownSalt, otherSalt string) sealed {
	return sealed{conn: conn, out: newDirection(secret, ownSalt, otherSalt), in: newDirection(secret, otherSalt, ownSalt)}
}

func newDirection(secret control.Secret, from, to string) direction {
	key := secret.Derive("from " + from + " to " + to)
	block, _ := aes.NewCipher(key[:]) // its length is right
	aead, _ := cipher.NewGCM(block)
	return direction{AEAD: aead}
}

func (d *direction) nonce() []byte {
	d.count++
	return binary.BigEndian.AppendUint64(make([]byte, 4, d.NonceSize()), d.count)
}

func (s *sealed) write(ctx context.Context, message []byte) error {
	s.buf = s.out.Seal(s.buf[:0], s.out.nonce(), message, nil)
	return s.conn.Write(ctx, websocket.MessageBinary, s.buf)
}

func (s *sealed) read(ctx context.Context) ([]byte, error) {
	_, message, err := s.conn.Read(ctx)
	if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
		return nil, ErrDismissed
	} else if err != nil {
		return nil, err
	}
	if message, err = s.in.Open(message[:0], s.in.nonce(), message, nil); err != nil {
		return nil, errUnsealed
	}
	return message, nil
}

func (s *sealed) readJSON(ctx context.Context, into any) error {
	message, err := s.read(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(message, into)
}
