package fuzz

import (
	"encoding/binary"
	"hash/crc32"
	"log/slog"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/wire/transport"
)

type nowhere struct{}

func (nowhere) Buffer() []byte              { return make([]byte, 0, transport.MaxDatagram) }
func (nowhere) Send(netip.AddrPort, []byte) {}

// FuzzImage mutates the record of a frozen image and repairs its checksum;
// FuzzRestore covers the world. A session that it restores must run.
func FuzzImage(f *testing.F) {
	type Chat struct{ Word uint8 }
	quiet := slog.New(slog.DiscardHandler)
	game := saveGame().With(ecs.Event[Chat](), ecs.ClientEvent(func(*ecs.World, *ecs.Seat, Chat) {}, ecs.Guard[Chat]{PerSecond: 1, Open: true}))
	m := sessiontest.New(f, game, sessiontest.Config{Logger: quiet})
	p := m.Join(client.Bot{})
	m.Run(200 * time.Millisecond)
	require.NoError(f, client.Send(p.Client, Chat{1}))
	ecs.Emit(m.World(), Chat{2})
	var frozen session.Image
	m.Session().Freeze(m.Now(), &frozen)
	image := frozen.Encode(nil)
	end := len(image) - 8
	start := end - int(binary.LittleEndian.Uint32(image[end:]))
	f.Add(image[start:end])
	f.Add([]byte(`{"Held":[{"Seat":1,"Left":5}],"Late":{"Until":9,"Displaced":{"a":true}}}`))

	f.Fuzz(func(t *testing.T, record []byte) {
		mutant := binary.LittleEndian.AppendUint32(slices.Concat(image[:start], record), uint32(len(record)))
		mutant = binary.LittleEndian.AppendUint32(mutant, crc32.Checksum(record, crc32.MakeTable(crc32.Castagnoli)))
		host := session.NewHost(session.Config{Out: nowhere{}, Logger: quiet})
		s, err := host.Restore(m.Now(), "a", game, mutant)
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
			return
		}
		for tick := range time.Duration(7) {
			host.Tick(m.Now() + tick*m.Period)
		}
		_, err = s.Ended()
		require.NoError(t, err)
	})
}
