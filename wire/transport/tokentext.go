package transport

import (
	"encoding/base64"
	"errors"
	"slices"
)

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
