package simtest

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// Each hidden value says whom it is for, so that whoever holds one can be checked.
type (
	spot struct {
		X, Y float32 `net:"min=-80,max=80,step=1/64,lerp"`
	}
	stick struct {
		X, Y int8 `net:"min=-1,max=1"`
		Drop bool `net:"pulse,cooldown=0.5"`
	}
	paint  struct{ Coat uint8 }
	orders struct { // for a team
		Team   ecs.Team
		Serial uint32
	}
	purse struct { // for the owner
		For  uint8
		Gold uint16
	}
	trap  struct{ For uint8 } // the whole entity is private
	drift struct{ X, Y float32 }
	fuse  struct{ Ticks int32 }

	wallet struct{ Gems uint32 }
	board  struct { // a team's, or the vault's
		Serial uint32
		Marks  []uint8 `net:"len=12"`
	}

	note struct { // from the server
		To  uint8
		N   uint32
		Pad []byte `net:"len=3000"`
	}
	word struct { // from a client
		Visit, Reset, N uint32
		Pad             []byte `net:"len=1500"`
	}

	career struct{ Gems uint32 }
	// till counts gems apart from progress, and goes back with the world as progress must.
	till struct{ Gems [names]uint32 }
)

const (
	names = 24 // players that there are
	teams = 3
	edge  = 78
	speed = 12
	reach = 50 // of the outer ring
	vault = "vault"
)

func nameOf(who uint8) string    { return string(rune('a' + who)) }
func whoIs(seat *ecs.Seat) uint8 { return seat.Player()[0] - 'a' }

// define makes the game, whose server systems answer to the simulation.
func (s *sim) define() *ecs.Game {
	return ecs.Define("heist",
		ecs.TickRates(pick(s, ecs.Rates{}, ecs.Rates{}, ecs.Rates{Simulate: 30, Replicate: 10, Input: 15})),
		systems.Budget(pick(s, 4000, 20_000, 20_000)),
		ecs.Component[spot](ecs.Predicted), ecs.Component[paint](), ecs.Component[trap](), ecs.Input[stick](),
		ecs.Component[orders](ecs.TeamOnly), ecs.Component[purse](ecs.OwnerOnly),
		ecs.Component[drift](ecs.ServerOnly), ecs.Component[fuse](ecs.ServerOnly),
		systems.Interest[spot](systems.Ring{Radius: reach / 2, Hz: 10}, systems.Ring{Radius: reach, Hz: 5}), systems.Private[trap](),
		systems.Replicated(systems.Delivery[wallet]{Poll: systems.Manual, Interest: func(_ *ecs.World, viewer *ecs.Seat, name string, _ *wallet) bool {
			return name == viewer.Player()
		}}),
		systems.Replicated(systems.Delivery[board]{Interest: func(_ *ecs.World, viewer *ecs.Seat, name string, _ *board) bool {
			return name == boardNames[viewer.Team]
		}}),
		ecs.Event[note](), ecs.ClientEvent(s.hear, ecs.Guard[word]{PerSecond: 20, Open: true}),
		ecs.Resource(till{}), systems.Progress(career{}), systems.OnPurchase(grant),
		ecs.OnStart(start), ecs.OnJoin(s.welcome),
		ecs.OnLeave(func(w *ecs.World, seat *ecs.Seat) { systems.ReplicaNamed[wallet](w, seat.Player()).Destroy(w) }),
		ecs.Shared(walk), ecs.Server(s.stir), systems.Zones[spot](ecs.With[stick]()), ecs.Server(s.noteRights),
	)
}

// boardNames is by team; the vault's board stands in the place of no team.
var boardNames = [teams + 1]string{vault, "team1", "team2", "team3"}

func start(w *ecs.World) {
	for _, name := range boardNames {
		systems.NewReplica(w, name, board{})
	}
	systems.SetZone(w, vault, systems.SphereShape(ecs.Vec3{}, 40))
	systems.ReplicaNamed[board](w, vault).Bind(w, vault)
}

func anywhere(w *ecs.World) spot {
	return spot{(2*w.Rand().Float32() - 1) * edge, (2*w.Rand().Float32() - 1) * edge}
}

func anyTeam(w *ecs.World) ecs.Team { return ecs.Team(1 + w.Rand().IntN(teams)) }

func (s *sim) welcome(w *ecs.World, seat *ecs.Seat) {
	seat.Team = anyTeam(w)
	seat.Control(w.Spawn(anywhere(w), paint{}, orders{seat.Team, s.stamp()}, purse{For: whoIs(seat)}))
	systems.NewReplica(w, seat.Player(), wallet{systems.ProgressOf[career](w, seat).Gems})
}

func grant(w *ecs.World, seat *ecs.Seat, purchase systems.Purchase) error {
	gems := &systems.ProgressOf[career](w, seat).Gems
	*gems += uint32(purchase.Quantity)
	ecs.ResourceOf[till](w).Gems[whoIs(seat)] += uint32(purchase.Quantity)
	systems.ReplicaNamed[wallet](w, seat.Player()).Write(w).Gems = *gems
	return nil
}

func (at *spot) move(w *ecs.World, x, y float32) {
	at.X, at.Y = min(max(at.X+x*w.Dt(), -edge), edge), min(max(at.Y+y*w.Dt(), -edge), edge)
}

func walk(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, at *spot, in *stick) { at.move(w, float32(in.X)*speed, float32(in.Y)*speed) })
}

// stir changes all that can change, unless the world is to be still.
func (s *sim) stir(w *ecs.World) {
	if s.still {
		return
	}
	ecs.Each2(w, func(_ ecs.Entity, at *spot, d *drift) { at.move(w, d.X, d.Y) })
	for seat := range w.Seats() {
		s.stirSeat(w, seat)
	}
	random := w.Rand()
	if random.IntN(10) == 0 {
		b := systems.ReplicaNamed[board](w, boardNames[random.IntN(len(boardNames))]).Write(w)
		b.Serial, b.Marks = s.stamp(), append(slices.Clone(b.Marks[:random.IntN(min(len(b.Marks), 11)+1)]), uint8(s.serial))
	}
	for range min(s.crates-ecs.Count(w, ecs.With[fuse]()), 20) {
		team := anyTeam(w)
		w.Spawn(anywhere(w), team, orders{team, s.stamp()}, purse{For: names}, fuse{random.Int32N(3000)})
	}
	ecs.Each(w, func(e ecs.Entity, f *fuse) {
		if f.Ticks--; f.Ticks <= 0 {
			w.Despawn(e)
		} else if f.Ticks%200 == 0 && !ecs.Has[trap](w, e) {
			s.stirCrate(w, e)
		}
	})
}

func (s *sim) stirSeat(w *ecs.World, seat *ecs.Seat) {
	random, me, who := w.Rand(), seat.Controls(), whoIs(seat)
	in, _ := ecs.Read[stick](w, me)
	s.expect(max(in.X, -in.X, in.Y, -in.Y) <= 1, "cheating: %s plays %+v, which is out of range", seat.Player(), in)
	if in.Drop {
		w.Spawn(*ecs.Get[spot](w, me), trap{who}, ecs.Owner{Seat: seat.ID()}, fuse{1 + random.Int32N(300)})
	}
	switch roll := random.IntN(2000); {
	case roll < 100:
		s.tell(w, seat)
	case roll < 140:
		ecs.Get[purse](w, me).Gold++
		ecs.Get[orders](w, me).Serial = s.stamp()
	case roll < 142:
		*ecs.Get[spot](w, me) = anywhere(w)
	case roll < 143:
		systems.Resync(w, seat)
	case roll < 145:
		seat.Team = anyTeam(w)
		systems.Refresh(w, seat)
		for table := range ecs.Tables(w, ecs.With[orders](), ecs.With[ecs.Owner]()) {
			for _, e := range table.Entities() {
				if w.SeatOf(e) == seat {
					*ecs.Get[orders](w, e) = orders{seat.Team, s.stamp()}
				}
			}
		}
	}
}

func (s *sim) stirCrate(w *ecs.World, e ecs.Entity) {
	switch random := w.Rand(); random.IntN(6) {
	case 0:
		ecs.Add(w, e, drift{random.Float32()*20 - 10, random.Float32()*20 - 10})
	case 1:
		ecs.Remove[drift](w, e)
	case 2:
		ecs.Add(w, e, paint{uint8(s.serial)})
	case 3:
		ecs.Remove[paint](w, e)
	case 4:
		team := anyTeam(w)
		ecs.Remove[ecs.Owner](w, e)
		ecs.Add(w, e, team)
		ecs.Add(w, e, orders{team, s.stamp()})
		ecs.Add(w, e, purse{For: names})
	case 5:
		if seat := w.Seat(ecs.SeatID(random.IntN(s.seats + 1))); seat != nil {
			ecs.Remove[ecs.Team](w, e)
			ecs.Add(w, e, ecs.Owner{Seat: seat.ID()})
			ecs.Add(w, e, orders{seat.Team, s.stamp()})
			ecs.Add(w, e, purse{For: whoIs(seat)})
		}
	}
}
