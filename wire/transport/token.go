package transport

import (
	"bytes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const (
	maxSessionSize = 64
	maxPlayerSize  = 128
	// MaxDetails is the size of the largest [Claims.Details].
	MaxDetails = 512

	// Offsets in a token's plaintext, which starts with the secret.
	expiresAt  = len(Secret{})
	resumesAt  = expiresAt + 8
	identityAt = resumesAt + 8

	minTokenSize = gcmNonceSize + identityAt + 1 + tagSize
	maxTokenSize = minTokenSize + maxSessionSize + maxPlayerSize + 1 + MaxDetails
)

// detailsMark ends the player's id, in a token that has details.
const detailsMark = "\x00"

var tokenLabel = []byte("tickwire 1 token")

// Key seals tokens. Only those who mint them and the servers may know it.
type Key [32]byte

// Secret is what a token's rightful holder knows. It never crosses UDP in the clear.
type Secret [32]byte

// Claims are what a token vouches for.
type Claims struct {
	Session string        // at most 64 bytes
	Player  string        // at most 128 bytes
	Expires time.Duration // since the Unix epoch; it limits connecting, not staying
	// Resumes is zero in a token to join. In one to resume, it is the Expires of
	// the token with which the player first came to the session.
	Resumes time.Duration
	// Details is whatever else the minter tells the server of the player.
	Details string
}

// Token lets one player connect to one session, any number of times, until it expires.
type Token struct {
	Sealed []byte // opaque to the client, which shows it to the server
	Secret Secret // must reach the client over a private channel
}

// MarshalText returns the secret and then the sealed part, in unpadded URL-safe base64.
func (t Token) MarshalText() ([]byte, error) {
	return base64.RawURLEncoding.AppendEncode(nil, slices.Concat(t.Secret[:], t.Sealed)), nil
}

// UnmarshalText reads what [Token.MarshalText] wrote.
func (t *Token) UnmarshalText(text []byte) error {
	raw, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil || len(raw) <= len(t.Secret) {
		return errors.New("transport: the text is not a join token")
	}
	t.Secret, t.Sealed = Secret(raw), raw[len(t.Secret):]
	return nil
}

// Mint makes a token with a fresh secret. It is safe for concurrent use if random is.
func Mint(key Key, claims Claims, random io.Reader) (Token, error) {
	if n := len(claims.Session); n > maxSessionSize {
		return Token{}, fmt.Errorf("transport: session id is %d bytes, over the limit of %d", n, maxSessionSize)
	}
	if n := len(claims.Player); n > maxPlayerSize {
		return Token{}, fmt.Errorf("transport: player id is %d bytes, over the limit of %d", n, maxPlayerSize)
	}
	if n := len(claims.Details); n > MaxDetails {
		return Token{}, fmt.Errorf("transport: the player's details are %d bytes, over the limit of %d", n, MaxDetails)
	}
	if strings.Contains(claims.Session+claims.Player, detailsMark) {
		return Token{}, errors.New("transport: an id cannot hold a zero byte")
	}
	fresh := make([]byte, gcmNonceSize+len(Secret{}))
	if _, err := io.ReadFull(random, fresh); err != nil {
		return Token{}, fmt.Errorf("transport: reading randomness for a token: %w", err)
	}
	iv, plain := fresh[:gcmNonceSize:gcmNonceSize], fresh[gcmNonceSize:]
	plain = le.AppendUint64(plain, uint64(claims.Expires))
	plain = le.AppendUint64(plain, uint64(claims.Resumes))
	plain = append(plain, byte(len(claims.Session)))
	plain = append(plain, claims.Session+claims.Player...)
	if claims.Details != "" {
		plain = append(plain, detailsMark+claims.Details...)
	}
	return Token{Sealed: newGCM(key[:]).Seal(iv, iv, plain, tokenLabel), Secret: Secret(plain)}, nil
}

// openedToken is a token's plaintext, read in place so that a flood allocates nothing.
type openedToken []byte

// openToken decrypts a token of at least minTokenSize bytes into scratch.
func openToken(key cipher.AEAD, sealed, scratch []byte) (openedToken, bool) {
	plain, err := key.Open(scratch[:0], sealed[:gcmNonceSize], sealed[gcmNonceSize:], tokenLabel)
	return plain, err == nil && int(plain[identityAt]) < len(plain)-identityAt
}

func (t openedToken) secret() *Secret        { return (*Secret)(t) }
func (t openedToken) expires() time.Duration { return time.Duration(le.Uint64(t[expiresAt:])) }

// identity is the same in every token of one player for one session.
func (t openedToken) identity() []byte {
	if end := bytes.IndexByte(t[identityAt+1:], detailsMark[0]); end >= 0 {
		return t[identityAt : identityAt+1+end]
	}
	return t[identityAt:]
}

func (t openedToken) claims() Claims {
	split, names := t[identityAt], string(t[identityAt+1:])
	player, details, _ := strings.Cut(names[split:], detailsMark)
	resumes := time.Duration(le.Uint64(t[resumesAt:]))
	return Claims{Session: names[:split], Player: player, Expires: t.expires(), Resumes: resumes, Details: details}
}
