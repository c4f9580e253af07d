package transport

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"slices"
)

const (
	tagSize       = 16
	gcmNonceSize  = 12
	packetKeySize = 16
	keyLabel      = "tickwire 1 packet keys"
)

// keys is a connection's key for the client's packets, and then that for the server's.
type keys [2 * packetKeySize]byte

func (k *keys) up() cipher.AEAD   { return newGCM(k[:packetKeySize]) }
func (k *keys) down() cipher.AEAD { return newGCM(k[packetKeySize:]) }

// packetKeys is HKDF-SHA-256 for one block, which is two HMACs. Package
// crypto/hkdf would bring SHA-3 and more into a browser's download.
func packetKeys(secret *Secret, client, server nonce) keys {
	salt := Secret(slices.Concat(client[:], server[:]))
	extracted := Secret(hmac(&salt, secret[:]))
	return hmac(&extracted, []byte(keyLabel), []byte{1})
}

func newGCM(key []byte) cipher.AEAD {
	return must(cipher.NewGCM(must(aes.NewCipher(key))))
}

func mac(key *Secret, parts ...[]byte) [tagSize]byte {
	full := hmac(key, parts...)
	return [tagSize]byte(full[:])
}

// hmac is HMAC-SHA-256 of the joined parts. It is spelled out because
// crypto/hmac allocates for each key, and a flood chooses the keys.
func hmac(key *Secret, parts ...[]byte) [sha256.Size]byte {
	var scratch [sha256.BlockSize + maxRequestSize]byte
	message := padKey(scratch[:], key, 0x36)
	for _, part := range parts {
		message = append(message, part...)
	}
	inner := sha256.Sum256(message)
	return sha256.Sum256(append(padKey(scratch[:], key, 0x5c), inner[:]...))
}

func padKey(block []byte, key *Secret, pad byte) []byte {
	block = block[:sha256.BlockSize]
	clear(block[copy(block, key[:]):])
	for i := 0; i < len(block); i += 8 {
		le.PutUint64(block[i:], le.Uint64(block[i:])^uint64(pad)*0x0101010101010101)
	}
	return block
}

// sign appends the message's mac to it.
func sign(key *Secret, message []byte) []byte {
	tag := mac(key, message)
	return append(message, tag[:]...)
}

// signedBy reports whether a message of at least tagSize bytes ends in its mac.
func signedBy(key *Secret, message []byte) bool {
	end := len(message) - tagSize
	tag := mac(key, message[:end])
	return subtle.ConstantTimeCompare(tag[:], message[end:]) == 1
}

// fill panics if random fails, as crypto/rand.Read would: nothing is safe without it.
func fill(random io.Reader, b []byte) {
	must(io.ReadFull(random, b))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("transport: making keys: %w", err))
	}
	return value
}
