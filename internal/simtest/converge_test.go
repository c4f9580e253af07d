package simtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// settling is how long a client may take to agree with a still world, from the worst of links.
const settling = 30 * time.Second

// converge stills the world until every honest client has agreed with it for a second.
func (s *sim) converge() {
	const period = 500 * time.Millisecond
	s.still = true
	for agreed, deadline := 0, s.Now()+settling; agreed < 3; agreed++ {
		s.run(period)
		for _, v := range s.visitors {
			if err := s.compare(v); err != nil {
				s.expect(s.Now() < deadline, "convergence: after %v, %v %v", settling, v, err)
				agreed = -1
			}
		}
	}
	s.counts["convergence"] += len(s.visitors)
	s.still = false
}

// compare returns the first way in which a client differs from what it should have.
func (s *sim) compare(v *visitor) error {
	w, seat := s.World(), v.Seat()
	if v.State() != client.Playing || seat == nil || !seat.Connected() {
		return fmt.Errorf("is %v, and not connected to a seat", v.State())
	}
	if view := v.View(); view.Me() != seat.Controls() || view.Team() != seat.Team || view.Seat() != seat.ID() {
		return errors.New("is wrong about its seat")
	}
	if told := s.people[v.who].told; v.inStep && v.noted != told {
		return fmt.Errorf("has %d notes of %d", v.noted, told)
	}
	if v.said > 0 && (v.handled.Reset != v.resets || v.handled.N != v.said) {
		return fmt.Errorf("has had %d words of %d handled", v.handled.N, v.said)
	}
	if gems, paid := systems.ProgressOf[career](w, seat).Gems, ecs.ResourceOf[till](w).Gems[v.who]; gems != paid {
		return fmt.Errorf("has %d gems in its progress, and paid for %d", gems, paid)
	}
	if err := compareWorld(w, v.View().Latest(), seat); err != nil {
		return fmt.Errorf("has decoded %w", err)
	}
	if err := compareWorld(w, v.View().World(), seat); err != nil {
		return fmt.Errorf("draws %w", err)
	}
	return compareReplicas(w, v.Client, seat)
}

func compareWorld(w, seen *ecs.World, seat *ecs.Seat) error {
	for table := range ecs.Tables(seen) {
		for _, e := range table.Entities() {
			if !w.Alive(e) {
				return fmt.Errorf("entity %v, which has ended", e)
			}
		}
	}
	for table := range ecs.Tables(w) {
		for _, e := range table.Entities() {
			if err := compareEntity(w, seen, seat, e); err != nil {
				return fmt.Errorf("entity %v: %w", e, err)
			}
		}
	}
	return nil
}

func compareEntity(w, seen *ecs.World, seat *ecs.Seat, e ecs.Entity) error {
	const step = 1.0 / 64
	eye, _ := ecs.Read[spot](w, seat.Controls())
	at, _ := ecs.Read[spot](w, e)
	team, _ := ecs.Read[ecs.Team](w, e)
	owner := w.SeatOf(e)
	if owner != nil {
		team = owner.Team
	}
	mine, public, away := owner == seat, !ecs.Has[trap](w, e), distance(eye, at)
	if must, may := mine || public && away < reach-2*step, mine || public && away < 1.1*reach+2*step; must && !seen.Alive(e) || !may && seen.Alive(e) {
		return fmt.Errorf("in view is %v, at %.2f m", seen.Alive(e), away)
	}
	if !seen.Alive(e) {
		return nil
	}
	if got, _ := ecs.Read[spot](seen, e); distance(got, at) > step {
		return fmt.Errorf("at %v for %v", got, at)
	}
	return cmp.Or(same[paint](w, seen, e, true), same[trap](w, seen, e, true), same[orders](w, seen, e, team == seat.Team), same[purse](w, seen, e, mine))
}

func distance(a, b spot) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }

func same[T comparable](w, seen *ecs.World, e ecs.Entity, entitled bool) error {
	want, exists := ecs.Read[T](w, e)
	if got, has := ecs.Read[T](seen, e); has != (exists && entitled) || has && got != want {
		return fmt.Errorf("%#v (present: %v) for %#v (due: %v)", got, has, want, exists && entitled)
	}
	return nil
}

func compareReplicas(w *ecs.World, c *client.Client, seat *ecs.Seat) error {
	for team, name := range boardNames {
		want, _ := systems.ReplicaNamed[board](w, name).Read(w)
		due := ecs.Team(team) == seat.Team || name == vault && inVault(w, seat)
		if got, has := client.ReplicaOf[board](c, name); has != due || has && (got.Serial != want.Serial || !slices.Equal(got.Marks, want.Marks)) {
			return fmt.Errorf("has %s as %v (present: %v) for %v (due: %v)", name, got, has, want, due)
		}
	}
	want, _ := systems.ReplicaNamed[wallet](w, seat.Player()).Read(w)
	if got, has := client.ReplicaOf[wallet](c, seat.Player()); !has || got != want {
		return fmt.Errorf("has its wallet as %v (present: %v) for %v", got, has, want)
	}
	return nil
}
