package transport

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// counting is the "randomness" 0, 1, 2 and so on.
type counting struct{ next byte }

func (c *counting) Read(b []byte) (int, error) {
	for i := range b {
		b[i] = c.next
		c.next++
	}
	return len(b), nil
}

func TestDatagramsMatchTheDocumentedVectors(t *testing.T) {
	page, err := os.ReadFile("../../docs/transport.md")
	require.NoError(t, err)
	vectors := strings.Join(strings.Fields(string(page)), "")

	n, random := newNetwork(t, Config{}), new(counting)
	token, err := Mint(testKey, Claims{Session: "arena", Player: "ada", Expires: testEpoch + 100*tick}, random)
	require.NoError(t, err)
	n.listener = NewListener(testKey, random, n, Config{})
	p := n.dial(token)
	p.Dialer = NewDialer(serverAddr, token, testSchema, random)
	n.settle(p)
	p.say("jump")
	n.run(2 * tick)
	n.seats[0].conn.Send(n.now, []byte("state"), &n.server)

	names := []string{"hello", "challenge", "request", "acceptance", "up", "down"}
	require.Len(t, n.log, len(names))
	for i, f := range n.log {
		if vector := names[i] + hex.EncodeToString(f.data); !strings.Contains(vectors, vector) {
			t.Errorf("not in the document: %s %x", names[i], f.data)
		}
	}
}
