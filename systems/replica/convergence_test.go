package replica_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

type (
	guild struct {
		Motto   string   `net:"len=200"`
		Crest   []byte   `net:"len=16"`
		Members []member `net:"len=12"`
		Hall    struct {
			Level int8
			Rooms [2]string `net:"len=8"`
		}
	}
	member struct {
		Name   string   `net:"len=8"`
		Badges []uint16 `net:"len=4"`
		Gold   int64
	}
)

// resize grows or shrinks a slice, to nil when it is empty, as a client has it.
func resize[T any](r *rand.Rand, s []T, most int) []T {
	length := r.IntN(most + 1)
	return append([]T(nil), append(s, make([]T, most)...)[:length]...)
}

func (g *guild) mutate(r *rand.Rand) {
	text := func(most int) string { return strings.Repeat(string(rune('a'+r.IntN(26))), r.IntN(most+1)) }
	switch choice := r.IntN(8); {
	case choice == 0:
		g.Motto = text(200)
	case choice == 1:
		g.Members, g.Crest = resize(r, g.Members, 12), resize(r, g.Crest, 16)
	case choice == 2:
		g.Hall.Level, g.Hall.Rooms[r.IntN(2)] = int8(r.Int()), text(8)
	case choice == 3 && len(g.Crest) > 0:
		g.Crest[r.IntN(len(g.Crest))]++
	case len(g.Members) > 0:
		m := &g.Members[r.IntN(len(g.Members))]
		*m = member{text(8), append(resize(r, m.Badges, 3), uint16(r.Int())), int64(r.Uint64())}
	}
}

func converge(t *testing.T, link string, seed, firstTick uint64, ticks, players int) {
	m, w := start(t, link, ecs.TickRates(ecs.Rates{Replicate: 60}), systems.Replicated(systems.Delivery[guild]{
		Hz: 30, Interest: func(_ *ecs.World, viewer *ecs.Seat, name string, _ *guild) bool {
			return name[0]%3 != byte(viewer.Team)
		},
	}))
	w.Raw().SetTick(firstTick)
	r := rand.New(rand.NewPCG(seed, 0))
	for tick := range ticks {
		if tick%200 == 0 && len(m.Players()) < players {
			join(m)
		}
		name, seat := strconv.Itoa(r.IntN(6)), m.Players()[r.IntN(len(m.Players()))].Seat()
		switch h, choice := systems.ReplicaNamed[guild](w, name), r.IntN(200); {
		case h.Write(w) == nil:
			systems.NewReplica(w, name, guild{})
		case choice == 0:
			h.Destroy(w)
		case choice == 1:
			systems.Resync(w, seat)
		case choice < 5:
			seat.Team = ecs.Team(r.IntN(3))
		default:
			h.Write(w).mutate(r)
		}
		m.Step()
	}
	m.Run(15 * time.Second)
	for _, p := range m.Players() {
		require.NoError(t, p.Err())
		for i := range 6 {
			name := strconv.Itoa(i)
			want, alive := systems.ReplicaNamed[guild](w, name).Read(w)
			got, ok := client.ReplicaOf[guild](p.Client, name)
			if require.Equal(t, alive && name[0]%3 != byte(p.Seat().Team), ok); ok {
				require.Equal(t, want, got)
			}
		}
	}
}

func TestReplicasConverge(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		link := fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,dup=%d%%,reorder=%d%%", 40+r.IntN(200), r.IntN(20), r.IntN(30), r.IntN(30), r.IntN(30))
		t.Run(link, func(t *testing.T) { converge(t, link, seed, 1<<(15+2*seed)-300, 900, 3) })
	}
}

func TestReplicasOutlastOffsetsPacketNumbersAndFrames(t *testing.T) {
	converge(t, "rtt=60ms,loss=3%,dup=5%,reorder=5%", 1, 0, 1<<16+2000, 1)
}
