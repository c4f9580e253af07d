package systems_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type (
	hand   struct{ Cards uint32 }
	tactic struct{ Plan uint32 }
	deck   struct{ Next uint32 }
)

func secrets() ecs.Option {
	return ecs.Options(
		ecs.Component[hand](ecs.OwnerOnly), ecs.Component[tactic](ecs.TeamOnly), ecs.Component[deck](ecs.ServerOnly),
		systems.Interest[position](),
	)
}

// knows returns the hand, tactic and deck that a player has of an entity; zero for each that it lacks.
func knows(p *sessiontest.Player, e ecs.Entity) [3]uint32 {
	view := p.View().Latest()
	h, _ := ecs.Read[hand](view, e)
	plan, _ := ecs.Read[tactic](view, e)
	d, _ := ecs.Read[deck](view, e)
	return [3]uint32{h.Cards, plan.Plan, d.Next}
}

func TestHiddenComponentsGoWithOwnerAndTeam(t *testing.T) {
	m, ann := start(t, secrets())
	bob, cat := join(m), join(m)
	ann.Seat().Team, bob.Seat().Team, cat.Seat().Team = 1, 1, 2
	// It rests in the far ring, so only the change of audience can prompt a record.
	e := m.World().Spawn(position{X: 100}, hand{1}, tactic{2}, deck{3}, ecs.Owner{Seat: ann.Seat().ID()})
	owner, teammate, stranger := [3]uint32{1, 2, 0}, [3]uint32{0, 2, 0}, [3]uint32{}
	expect := func(want ...[3]uint32) {
		t.Helper()
		m.Run(250 * time.Millisecond)
		for i, p := range m.Players() {
			assert.True(t, sees(p, e))
			assert.Equal(t, want[i], knows(p, e), "player %d", i)
		}
	}
	expect(owner, teammate, stranger)
	ecs.Add(m.World(), e, ecs.Owner{Seat: cat.Seat().ID()})
	expect(stranger, stranger, owner)
	ann.Seat().Team = 2
	expect(teammate, stranger, owner)
	cat.Seat().Team = 1
	expect(stranger, teammate, owner)
	ecs.Add(m.World(), e, ecs.Team(2))
	expect(teammate, stranger, owner)
	ecs.Remove[ecs.Owner](m.World(), e)
	expect(teammate, stranger, stranger)
}

// A match repeats exactly, keys included, so any trace of a secret shows in the datagrams.
func TestAStrangersDatagramsDoNotDependOnSecrets(t *testing.T) {
	overhear := func(meddle func(w *ecs.World, e ecs.Entity)) (datagrams [][]byte) {
		m, stranger := start(t, secrets())
		owner := join(m).Seat()
		stranger.Seat().Team, owner.Team = 1, 2
		w := m.World()
		subjects := []ecs.Entity{
			w.Spawn(position{}, hand{}, tactic{}, deck{}, ecs.Owner{Seat: owner.ID()}),
			w.Spawn(position{}, hand{}, tactic{}, deck{}, ecs.Owner{Seat: owner.ID()}, restless{}),
		}
		stranger.Tap = func(datagram []byte) bool {
			datagrams = append(datagrams, bytes.Clone(datagram))
			return true
		}
		for range 180 {
			for _, e := range subjects {
				meddle(w, e)
			}
			m.Step()
		}
		return datagrams
	}
	var ghost ecs.Entity
	haunt := func(components ...any) func(*ecs.World, ecs.Entity) {
		return func(w *ecs.World, _ ecs.Entity) {
			if w.Tick()%7 == 0 {
				if ghost != 0 {
					w.Despawn(ghost)
				}
				ghost = w.Spawn(components...)
			}
		}
	}
	quiet := overhear(func(*ecs.World, ecs.Entity) {})
	require.NotEqual(t, quiet, overhear(func(w *ecs.World, e ecs.Entity) { ecs.Get[position](w, e).Y = 1 }), "a public change shows")
	for name, meddle := range map[string]func(*ecs.World, ecs.Entity){
		"owner-only value":  func(w *ecs.World, e ecs.Entity) { ecs.Get[hand](w, e).Cards++ },
		"team-only value":   func(w *ecs.World, e ecs.Entity) { ecs.Get[tactic](w, e).Plan++ },
		"server-only value": func(w *ecs.World, e ecs.Entity) { ecs.Get[deck](w, e).Next++ },
		"hidden components come and go": func(w *ecs.World, e ecs.Entity) {
			ecs.Remove[hand](w, e)
			ecs.Remove[tactic](w, e)
			ecs.Remove[deck](w, e)
			if w.Tick()%10 < 5 {
				ecs.Add(w, e, hand{})
				ecs.Add(w, e, tactic{})
			}
		},
		"entities out of sight come and go":  haunt(position{X: faraway}),
		"wholly hidden entities come and go": haunt(deck{}, hand{}),
	} {
		ghost = 0
		assert.True(t, slices.EqualFunc(quiet, overhear(meddle), bytes.Equal), name)
	}
}

func TestPredictedReachesItsOwnerExactlyAndOthersInSteps(t *testing.T) {
	type speed struct {
		Value float32 `net:"max=10,step=1/4"`
	}
	m, owner := start(t, ecs.Component[speed](ecs.Predicted))
	other, body := join(m), owner.Seat().Controls()
	for _, exact := range []float32{math.Pi, 3.1416} { // the same step
		ecs.Add(m.World(), body, speed{exact})
		m.Run(time.Second)
		assert.Equal(t, &speed{exact}, ecs.Get[speed](owner.View().Latest(), body))
		assert.Equal(t, &speed{3.25}, ecs.Get[speed](other.View().Latest(), body))
	}
}

func TestAFormerOwnerOnTheTeamLosesWhatIsOwnerOnly(t *testing.T) {
	m, p := start(t, secrets())
	p.Seat().Team = 1
	e := m.World().Spawn(position{}, hand{1}, tactic{2}, ecs.Team(1), ecs.Owner{Seat: p.Seat().ID()})
	m.Run(settle)
	require.Equal(t, [3]uint32{1, 2, 0}, knows(p, e))
	ecs.Remove[ecs.Owner](m.World(), e)
	m.Run(250 * time.Millisecond)
	assert.Equal(t, [3]uint32{0, 2, 0}, knows(p, e))
	assert.Zero(t, p.Stats().Desyncs)
}
