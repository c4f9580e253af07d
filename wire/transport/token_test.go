package transport

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClaimsReachTheHandlerAndNothingPrivateCrossesTheWire(t *testing.T) {
	longest := Claims{Session: strings.Repeat("s", 64), Player: strings.Repeat("é", 64), Expires: testEpoch + time.Hour}
	for _, claims := range []Claims{longest, {Expires: testEpoch + time.Second}} {
		n := newNetwork(t, Config{})
		token, err := Mint(testKey, claims, n.random)
		require.NoError(t, err)
		p, s := n.connect(token)
		p.say("private")
		assert.Equal(t, claims, s.claims)
		for _, f := range n.log {
			for _, private := range []string{string(token.Secret[:]), longest.Player, "private"} {
				assert.NotContains(t, string(f.data), private)
			}
		}
	}
}

func TestMintNamesWhatIsWrong(t *testing.T) {
	for cause, claims := range map[string]Claims{
		"session id is 65 bytes": {Session: strings.Repeat("s", 65)},
		"player id is 129 bytes": {Player: strings.Repeat("p", 129)},
		"reading randomness":     {},
	} {
		_, err := Mint(testKey, claims, strings.NewReader("too short"))
		assert.ErrorContains(t, err, cause)
	}
}

func TestExpiryDoesNotEndAConnection(t *testing.T) {
	n, p, s := connected(t)
	n.run(2 * time.Minute)
	require.Greater(t, n.now, s.claims.Expires)
	require.NoError(t, p.Err())
	assert.Empty(t, s.gone)
}
