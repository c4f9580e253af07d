package main

import (
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// bot thinks five times a second, and holds its keys in between.
func bot(v *client.View) Input {
	held := client.Memory[Input](v)
	if held.Use = false; v.Tick()%12 == uint64(v.Seat())%12 {
		*held = think(v)
	}
	return *held
}

// think keeps out of the storm, goes for trucks and loot, and fires at the nearest enemy.
func think(v *client.View) (in Input) {
	w, me := v.World(), v.Me()
	pos, alive := ecs.Read[Pos](w, me)
	if status, _ := client.ReplicaOf[Status](v.Client(), "status"); !alive || !status.Fighting {
		return in
	}
	at, island := pos.vec(), ecs.AssetOf[Island](w)
	space := ecs.SpaceOf[Pos](w)
	nearest := func(radius float32, accept func(ecs.Entity) bool) (way ecs.Vec3, found bool) {
		there, found := space.Position(space.Nearest(at, radius, accept))
		way = there.Sub(at)
		return way, found && island.clearance(at, way.Unit(), way.Len()) >= way.Len()
	}

	var way ecs.Vec3
	safe := false
	ecs.Each2(w, func(_ ecs.Entity, eye *Pos, storm *Storm) {
		way = eye.vec().Sub(at)
		safe = way.Len() < 0.8*storm.Radius
	})
	aboard := ecs.Has[Truck](w, me) || ecs.Has[systems.Rider](w, me)
	if aboard {
		in.Use = way.Len() < 50
	} else if truck, found := nearest(12, func(e ecs.Entity) bool {
		truck, is := ecs.Read[Truck](w, e)
		return is && truck.Crew[3] == 0
	}); found && way.Len() > 70 {
		way, in.Use = truck, truck.Len() < boardingRange
	} else if loot, found := nearest(30, func(e ecs.Entity) bool { return ecs.Has[Loot](w, e) }); found && safe {
		way = loot
	}
	if way = way.Unit(); island.clearance(at, way, 3) < 3 {
		way = ecs.Vec3{X: -way.Y, Y: way.X}
	}
	in.DX, in.DY = way.X, way.Y

	enemy, found := nearest(gunRange, func(e ecs.Entity) bool {
		fighter, is := ecs.Read[Fighter](w, e)
		return is && fighter.Squad != v.Team()
	})
	in.Aim, in.Fire = angleOf(enemy), found
	return in
}
