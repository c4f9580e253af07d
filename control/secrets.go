package control

import (
	"bytes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Secret is the one secret from which a cluster's others derive.
type Secret [32]byte

// What a [Secret] derives. An edge is given only the one for edges, from which none of the others follows.
const (
	ForJoinTokens = "join tokens"
	ForPasses     = "tickets and resume tokens"
	ForInternal   = "internal listeners"
	ForStreams    = "state streams"
	ForBackend    = "backend"
	ForEdges      = "edges"
)

// NewSecret returns a random secret.
func NewSecret() (s Secret) {
	_, _ = rand.Read(s[:]) // cannot fail
	return s
}

// Derive returns the secret for one purpose.
func (s Secret) Derive(purpose string) Secret {
	key, _ := hkdf.Key(sha256.New, s[:], nil, "tickwire 1 "+purpose, len(s)) // fails only for a far longer key
	return Secret(key)
}

// Hex returns the secret as a file, or an Authorization header, holds it.
func (s Secret) Hex() string { return hex.EncodeToString(s[:]) }

// ReadSecret reads a file of 64 hexadecimal digits.
func ReadSecret(path string) (s Secret, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	raw, err := hex.AppendDecode(nil, bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))))
	if err != nil || len(raw) != len(s) {
		return s, fmt.Errorf("%s does not hold a secret of %d hexadecimal digits", path, 2*len(s))
	}
	return Secret(raw), nil
}

// EnsureSecret reads a secret's file, first writing it, private to the user, if there is none.
func EnsureSecret(path string, fresh Secret) (Secret, error) {
	if s, err := ReadSecret(path); !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	// Linking a finished file into place lets processes that start together agree on one.
	draft, err := os.CreateTemp(filepath.Dir(path), ".secret")
	if err != nil {
		return Secret{}, err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(fresh.Hex() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Link(draft.Name(), path)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Secret{}, err
	}
	return ReadSecret(path)
}
