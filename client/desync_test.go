package client

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

// loopback holds the datagrams going one way between a host and a client.
type loopback [][]byte

func (*loopback) Buffer() []byte                       { return make([]byte, 0, transport.MaxDatagram) }
func (l *loopback) Send(_ netip.AddrPort, data []byte) { *l = append(*l, bytes.Clone(data)) }

func TestACorruptedClientCountsADesyncAndHeals(t *testing.T) {
	type odometer struct{ Metres uint32 }
	game := ecs.Define("drive", ecs.Component[odometer]())
	for name, speed := range map[string]uint32{"moving": 3, "resting": 0} {
		t.Run(name, func(t *testing.T) {
			var up, down loopback
			now, key, random := time.Hour, transport.Key{1}, rand.NewChaCha8([32]byte{})
			host := session.NewHost(session.Config{Key: key, Out: &down, Random: random})
			s, err := host.Open("road", game, ecs.Settings{})
			require.NoError(t, err)
			token, err := transport.Mint(key, transport.Claims{Session: "road", Player: "ann", Expires: now + time.Minute}, random)
			require.NoError(t, err)
			c := New(Config{Game: game, Token: token, Out: &up, Random: random})
			car := s.World().Spawn(odometer{1000})
			run := func(ticks int, speed uint32) {
				for range ticks {
					now += game.Rates().Tick()
					for ; len(down) > 0; down = down[1:] {
						c.Receive(now, down[0])
					}
					for c.Update(now); len(up) > 0; up = up[1:] {
						host.Receive(now, netip.MustParseAddrPort("192.0.2.1:1"), up[0])
					}
					if speed != 0 {
						ecs.Get[odometer](s.World(), car).Metres += speed
					}
					host.Tick(now)
				}
			}
			run(120, speed)
			for round := range uint64(3) {
				before := c.Stats().Desyncs
				sample, _ := c.mirror.Track(car).Newest()
				sample[0] ^= 1 << 20
				run(150, speed)
				require.Greater(t, c.Stats().Desyncs, before)
				require.Equal(t, round+1, s.Stats().Resyncs)

				healed := c.Stats().Desyncs
				run(30, 0)
				require.Equal(t, ecs.Get[odometer](s.World(), car), ecs.Get[odometer](c.View().World(), car))
				run(120, speed)
				require.Equal(t, healed, c.Stats().Desyncs)
			}
		})
	}
}
