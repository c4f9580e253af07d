package benchmarks

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/stream"
)

type (
	messageScore struct{ Red, Blue uint16 }
	messageBoard struct {
		Rows []messageScore `net:"len=10000"`
	}
	messagePlace struct{ X, Y float32 }
)

var messageGame = ecs.Define("messages", ecs.Event[messageScore](ecs.High), ecs.Component[messagePlace](), systems.Zones[messagePlace](),
	systems.Replicated(systems.Delivery[messageScore]{Hz: 20}), systems.Replicated(systems.Delivery[messageBoard]{Hz: 20}))

func atSizes(b *testing.B, unit string, sizes []int, run func(b *testing.B, size int)) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(unit, "=", size), func(b *testing.B) {
			b.ReportAllocs()
			run(b, size)
		})
	}
}

// replicaRig is the server's replica passes alone, into a channel that nothing drains. Its
// growth is all that a frame allocates.
type replicaRig struct {
	*ecs.World
	service *replica.Service
	viewers []*replica.Viewer
	scores  []systems.Replica[messageScore]
	number  uint64
	lane    stream.Sender
}

func newReplicaRig(players, replicas int) *replicaRig {
	r := &replicaRig{World: ecs.NewWorld(messageGame, ecs.Settings{Seats: players})}
	r.service = replica.Of(r.World)
	for i := range players {
		seat, _ := r.Join(strconv.Itoa(i))
		r.viewers = append(r.viewers, r.service.Join(seat))
	}
	for i := range replicas {
		r.scores = append(r.scores, systems.NewReplica(r.World, strconv.Itoa(i), messageScore{}))
	}
	r.frame(1 << 30)
	return r
}

func (r *replicaRig) frame(room int) {
	r.number++
	r.service.Prepare(r.number)
	for _, v := range r.viewers {
		r.service.Send(v, &r.lane, r.lane.Unsent()+room)
		if r.lane.Unsent() > 1<<20 {
			r.lane = stream.Sender{}
		}
	}
}

// BenchmarkQuietReplicas is a frame's replica work for 100 players, when nothing is written.
func BenchmarkQuietReplicas(b *testing.B) {
	atSizes(b, "replicas", []int{0, 10_000, replica.MaxLive}, func(b *testing.B, replicas int) {
		for r := newReplicaRig(100, replicas); b.Loop(); {
			r.frame(1000)
		}
	})
}

// BenchmarkReplicaBacklog is a frame in which one player has room for ten of the replicas that it is owed.
func BenchmarkReplicaBacklog(b *testing.B) {
	atSizes(b, "owed", []int{100, 1000, 10_000}, func(b *testing.B, replicas int) {
		r := newReplicaRig(1, replicas)
		systems.Resync(r.World, r.Seat(1))
		for next := 0; b.Loop(); {
			r.frame(60)
			for range 10 {
				r.scores[next%replicas].Write(r.World).Red++
				next++
			}
		}
	})
}

// BenchmarkReplicaWrite is a whole tick, in which one field changes for every player, or none does.
func BenchmarkReplicaWrite(b *testing.B) {
	for change := range uint16(2) {
		game := messageGame.With(
			ecs.OnStart(func(w *ecs.World) { systems.NewReplica(w, "score", messageScore{}) }),
			ecs.Server(func(w *ecs.World) { systems.ReplicaNamed[messageScore](w, "score").Write(w).Red += change }))
		atSizes(b, fmt.Sprintf("change=%d/players", change), []int{10, 100, 1000}, func(b *testing.B, players int) {
			measure(b, game, client.Bot{}, players, cleanLink, 3*time.Second)
		})
	}
}

// BenchmarkReplicaRows finds and encodes one change in a long list.
func BenchmarkReplicaRows(b *testing.B) {
	atSizes(b, "rows", []int{10, 100, 1000}, func(b *testing.B, rows int) {
		r := newReplicaRig(1, 0)
		for board := systems.NewReplica(r.World, "board", messageBoard{make([]messageScore, rows)}); b.Loop(); {
			board.Write(r.World).Rows[rows/2].Red++
			r.frame(1000)
		}
	})
}

// BenchmarkEmit is one event, in frames of so many.
func BenchmarkEmit(b *testing.B) {
	atSizes(b, "events", []int{10, 100, 1000}, func(b *testing.B, perFrame int) {
		w := ecs.NewWorld(messageGame, ecs.Settings{})
		post := events.NewPost(w)
		for n := 0; b.Loop(); n++ {
			if ecs.Emit(w, messageScore{1, 2}, ecs.OnTeam(1)); n%perFrame == 0 {
				post.Seal()
				post.Clear()
			}
		}
	})
}

// BenchmarkEvents is a whole tick of 100 players, who all get so many events a second.
func BenchmarkEvents(b *testing.B) {
	for name, delivery := range map[string]ecs.Delivery{"reliable": ecs.Reliable, "unreliable": ecs.High} {
		atSizes(b, name+"/perSecond", []int{0, 20, 200, 2000}, func(b *testing.B, rate int) {
			game := ecs.Define("events", ecs.Event[messageScore](delivery), ecs.Server(func(w *ecs.World) {
				for range int(w.Tick())*rate/60 - int(w.Tick()-1)*rate/60 {
					ecs.Emit(w, messageScore{1, 2})
				}
			}))
			measure(b, game, client.Bot{}, 100, cleanLink, 3*time.Second)
		})
	}
}

// BenchmarkZones is a tick with as many zones as players, each of whom stands in one.
func BenchmarkZones(b *testing.B) {
	atSizes(b, "zones", []int{10, 100, 1000}, func(b *testing.B, zones int) {
		r := newReplicaRig(zones, 0)
		for seat := range r.Seats() {
			at := messagePlace{float32(seat.ID() % 32 * 30), float32(seat.ID() / 32 * 30)}
			seat.Control(r.Spawn(at))
			systems.SetZone(r.World, seat.Player(), systems.SphereShape(ecs.Vec3{X: at.X, Y: at.Y}, 10))
		}
		for r.Step(); b.Loop(); {
			r.Step()
		}
	})
}
