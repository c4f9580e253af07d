package docs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/schema"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

var update = flag.Bool("update", false, "rewrite vectors.json")

func TestVectorsAreWhatIsSent(t *testing.T) {
	got := converse(t).text(t)
	if *update {
		require.NoError(t, os.WriteFile("vectors.json", got, 0o600))
	}
	want, err := os.ReadFile("vectors.json")
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got), "if the change is meant, revise the protocol's pages and run: go test ./docs -run Vectors -update")
}

// conversation is the content of vectors.json, which protocol.md explains.
type conversation struct {
	reply     remote.JoinReply
	keys      []byte
	datagrams []*datagram
	inputs    []map[string]any
}

type datagram struct {
	From     string           `json:"from"`
	Bytes    string           `json:"bytes"`
	Seq      uint16           `json:"seq,omitempty"`
	Control  bool             `json:"control,omitempty"`
	Payload  string           `json:"payload,omitempty"`
	Events   []map[string]any `json:"events,omitempty"`
	Entities map[string]any   `json:"entities,omitempty"`
	Replicas map[string]any   `json:"replicas,omitempty"`
}

// socket queues what one side sends.
type socket [][]byte

func (s *socket) Buffer() []byte                  { return make([]byte, 0, transport.MaxDatagram) }
func (s *socket) Send(_ netip.AddrPort, b []byte) { *s = append(*s, slices.Clone(b)) }

func (s *socket) drain() (sent [][]byte) {
	sent, *s = *s, nil
	return sent
}

// converse has a real client join a real server, play for most of a second, and leave.
func converse(t *testing.T) *conversation {
	var up, down socket
	now, random := 1_800_000_000*time.Second, rand.NewChaCha8([32]byte{})
	key, server, from := transport.Key{1, 2, 3}, netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("198.51.100.1:1000")
	token, err := transport.Mint(key, transport.Claims{Session: "s1", Player: "ada", Expires: now + time.Minute}, random)
	require.NoError(t, err)
	c := &conversation{reply: remote.JoinReply{
		SessionID: "s1", ServerAddr: "local/s1", Region: "local", JoinToken: token, ResumeToken: "opaque",
		Edge: remote.Edge{EdgeAddr: server.String(), WebSocketURL: "ws://192.0.2.1:8080/play"},
	}}
	host := session.NewHost(session.Config{Key: key, Out: &down, Random: random})
	match, err := host.Open("s1", vectorGame, ecs.Settings{})
	require.NoError(t, err)
	player := client.New(client.Config{
		Game: vectorGame, Server: server, Token: token, Out: &up, Random: random, Device: 1.5,
		Bot: client.BotOf(func(v *client.View) Input { return Input{DX: float32(v.Tick()%32) / 32, Jump: v.Tick() == 33} }),
	})
	for _, info := range vectorGame.Events() {
		player.OnAny(&info, func(event unsafe.Pointer) {
			last := c.datagrams[len(c.datagrams)-1]
			last.Events = append(last.Events, map[string]any{info.Message.Name: copyOf(t, info.Message.Type, event)})
		})
	}

	for tick := range 57 {
		now += vectorGame.Rates().Tick()
		for _, sealed := range down.drain() {
			d := c.add(t, "server", sealed)
			if player.Receive(now, sealed); d.Payload != "" {
				d.Entities, d.Replicas = entitiesOf(t, player.View().Latest()), replicasOf(player)
			}
		}
		switch player.Update(now); tick {
		case 24:
			require.NoError(t, client.Send(player, Say{"héllo"}))
		case 56:
			require.Zero(t, player.Stats().Desyncs)
			player.Close(now)
		}
		for _, sealed := range up.drain() {
			c.add(t, "client", sealed)
			host.Receive(now, from, sealed)
		}
		host.Tick(now)
		ecs.Each(match.World(), func(_ ecs.Entity, in *Input) {
			if in.DX == float32(match.World().Tick()%32)/32 { // and so no stand-in for a missing one
				c.inputs = append(c.inputs, map[string]any{"tick": match.World().Tick(), "Input": *in})
			}
		})
	}
	require.NotEmpty(t, c.inputs)
	return c
}

// add notes a datagram. It opens a packet as transport.md says to, without package transport.
func (c *conversation) add(t *testing.T, from string, sealed []byte) *datagram {
	const acceptance, packet, control = 4, 0x80, 0x40
	d := &datagram{From: from, Bytes: hex.EncodeToString(sealed)}
	c.datagrams = append(c.datagrams, d)
	if sealed[0] == acceptance {
		var err error
		c.keys, err = hkdf.Key(sha256.New, c.reply.JoinToken.Secret[:], sealed[1:33], "tickwire 1 packet keys", 32)
		require.NoError(t, err)
	}
	if sealed[0]&packet == 0 {
		return d
	}
	key, seqAt := c.keys[16:], 1
	if from == "client" {
		key, seqAt = c.keys[:16], 4
	}
	block, err := aes.NewCipher(key)
	require.NoError(t, err)
	gcm, err := cipher.NewGCM(block)
	require.NoError(t, err)
	d.Seq, d.Control = binary.LittleEndian.Uint16(sealed[seqAt:]), sealed[0]&control != 0
	nonce, header := make([]byte, 12), seqAt+6+int(sealed[0]&0x0f)
	binary.LittleEndian.PutUint16(nonce, d.Seq)
	payload, err := gcm.Open(nil, nonce, sealed[header:], sealed[:header])
	require.NoError(t, err)
	d.Payload = hex.EncodeToString(payload)
	return d
}

func copyOf(t *testing.T, of reflect.Type, value unsafe.Pointer) json.RawMessage {
	text, err := json.Marshal(reflect.NewAt(of, value).Interface())
	require.NoError(t, err)
	return text
}

func entitiesOf(t *testing.T, w *ecs.World) map[string]any {
	entities := map[string]any{}
	for table := range ecs.Tables(w) {
		for _, e := range table.Entities() {
			components := map[string]any{}
			for _, c := range vectorGame.Components() {
				if value := w.Raw().Peek(e, c.ID); value != nil && c.Policy != ecs.ServerOnly {
					components[c.Plan.Name] = copyOf(t, c.Type, unsafe.Pointer(&value[0]))
				}
			}
			entities[e.String()] = components
		}
	}
	return entities
}

func replicasOf(player *client.Client) map[string]any {
	if board, ok := client.ReplicaOf[Board](player, "board"); ok {
		return map[string]any{"board": board}
	}
	return nil
}

// text gives each datagram and each input a line, so that a change reads well as a diff.
func (c *conversation) text(t *testing.T) []byte {
	line := func(value any) []byte {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return text
	}
	lines := func(list any) []byte {
		var items [][]byte
		for _, item := range reflect.ValueOf(list).Seq2() {
			items = append(items, line(item.Interface()))
		}
		return bytes.Join(items, []byte(",\n  "))
	}
	return fmt.Appendf(nil, "{\n\"schema\": %s,\n\"joinReply\": %s,\n\"keys\": \"%x\",\n\"datagrams\": [\n  %s\n],\n\"inputs\": [\n  %s\n]\n}\n",
		line(schema.Of(vectorGame)), line(c.reply), c.keys, lines(c.datagrams), lines(c.inputs))
}
