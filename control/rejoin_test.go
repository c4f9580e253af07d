package control_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

// outage is a placer, and one session whose servers the test plays by hand.
type outage struct {
	*control.Placer
	t        *testing.T
	ctx      context.Context
	registry registry.Registry
	route    control.Route
	roll     control.Roll
	spent    map[string]time.Duration
}

var match1 = control.Session{ID: "match", Experience: "arena", Region: "eu", Version: "1"}

func inOutage(t *testing.T, test func(*outage)) {
	synctest.Test(t, func(t *testing.T) {
		o := &outage{t: t, ctx: t.Context(), route: control.Route{Session: match1, Epoch: 1}}
		o.restartOn(registry.NewMemory(time.Now))
		test(o)
	})
}

func (o *outage) restartOn(r registry.Registry) {
	placer, err := control.NewPlacer(control.Config{
		Registry: r, Regions: regions, Alone: true, Experiences: []control.Experience{{ID: "arena", Game: "game"}, {ID: "lobby", Game: "game"}},
	})
	require.NoError(o.t, err)
	o.Placer, o.registry = placer, r
}

// beat is a heartbeat that renews no claim.
func (o *outage) beat(seated ...string) (gone []string) {
	gone, err := o.roll.Call(o.ctx, o.registry, time.Now(), match1.ID, seated, o.spent)
	require.NoError(o.t, err)
	_, err = control.Announce(o.ctx, o.registry, time.Now(), o.route)
	require.NoError(o.t, err)
	_, err = o.registry.Publish(o.ctx, time.Now(), registry.Report{
		Pool: match1.Pool(), Session: match1.ID, Record: control.Encode(match1), Seats: 8,
		Joinable: true, Listed: true, Until: time.Now().Add(control.Lifetime), Seated: seated,
	})
	require.NoError(o.t, err)
	return gone
}

func (o *outage) suspend() {
	require.NoError(o.t, control.Suspend(o.ctx, o.registry, time.Now(), match1, o.route.Epoch))
}

func (o *outage) restore(saved time.Time, seated ...string) (gone []string) {
	o.route, o.roll = control.Route{Session: match1, Epoch: o.route.Epoch + 1, Saved: saved, Restored: time.Now()}, control.Roll{}
	return o.beat(seated...)
}

func (o *outage) claim(player string, s control.Session) {
	require.NoError(o.t, o.registry.Renew(o.ctx, map[string]string{control.ClaimKey(player): control.SeatClaim(s)}, time.Minute))
}

func (o *outage) rejoin(player string, vouched time.Time) error {
	_, err := o.Rejoin(o.ctx, player, match1.ID, vouched)
	return err
}

func TestARejoinWaitsForARestoreAndNoLonger(t *testing.T) {
	inOutage(t, func(o *outage) {
		joined := time.Now()
		o.claim("a", match1)
		o.beat("a")
		time.Sleep(control.Lifetime)
		for _, noticed := range []func(){func() {}, o.suspend} {
			noticed()
			asked := time.Now()
			require.ErrorIs(o.t, o.rejoin("a", joined), control.ErrUnavailable)
			assert.Equal(o.t, control.RejoinWait, time.Since(asked))
		}
		asked := time.Now()
		time.AfterFunc(time.Second, func() { o.restore(joined, "a") })
		require.NoError(o.t, o.rejoin("a", joined))
		assert.InDelta(o.t, 1.075, time.Since(asked).Seconds(), 0.075)
	})
}

func TestASessionBeingRestoredHoldsItsPlayersAndTakesNoOthers(t *testing.T) {
	inOutage(t, func(o *outage) {
		o.claim("a", match1)
		o.beat("a")
		o.suspend()
		_, err := o.Join(o.ctx, request("a"))
		require.ErrorContains(o.t, err, "being restored")
		_, err = o.Join(o.ctx, request("a", inLobby))
		require.ErrorIs(o.t, err, control.ErrConflict)
		record, err := o.registry.Reserve(o.ctx, time.Now(), registry.Request{Pool: match1.Pool(), Players: []string{"b"}, Until: time.Now().Add(time.Minute)})
		require.NoError(o.t, err)
		assert.Empty(o.t, record)
	})
}

func TestATokenVouchesOnlyForASeatThatTheRestoreForgot(t *testing.T) {
	inOutage(t, func(o *outage) {
		longAgo := time.Now()
		time.Sleep(time.Hour)
		saved := time.Now()
		o.beat("old", "left", "moved", "kicked", "late", "late and kicked", "slow")
		time.Sleep(time.Second)
		o.beat("old", "left", "moved", "late", "slow")
		o.suspend()
		require.NoError(o.t, o.Leave(o.ctx, "left", match1.ID, nil))
		o.claim("moved", control.Session{ID: "other"})

		assert.Equal(o.t, []string{"left", "moved", "kicked"}, o.restore(saved, "old", "left", "moved", "kicked"))
		require.NoError(o.t, o.rejoin("old", longAgo))
		require.NoError(o.t, o.rejoin("late", saved))
		for player, vouched := range map[string]time.Time{
			"left": saved, "moved": saved, "kicked": saved, "late and kicked": saved, "lapsed": longAgo, "no token": {},
		} {
			require.ErrorIs(o.t, o.rejoin(player, vouched), control.ErrNotFound, player)
		}
		time.Sleep(control.ResumeTime)
		o.beat("old", "late")
		assert.ErrorIs(o.t, o.rejoin("slow", saved), control.ErrNotFound)
	})
}

func TestAPlayerWhoLeavesAndReturnsBetweenHeartbeatsHasNotDeparted(t *testing.T) {
	inOutage(t, func(o *outage) {
		o.spent = map[string]time.Duration{"a": 1}
		o.beat("a")
		require.NoError(o.t, o.Leave(o.ctx, "a", match1.ID, func(*control.Route) error { return nil }))
		o.spent["a"]++
		o.beat("a")
		assert.Empty(o.t, o.restore(time.Now(), "a"))
	})
}

func TestATokenOutlivesTheRegistry(t *testing.T) {
	inOutage(t, func(o *outage) {
		saved := time.Now()
		o.restartOn(registry.NewMemory(time.Now))
		o.suspend()
		time.AfterFunc(time.Second, func() { o.restore(saved, "old") })
		require.NoError(o.t, o.rejoin("old", saved.Add(-time.Hour)))
		require.NoError(o.t, o.rejoin("late", saved))
		_, err := o.Join(o.ctx, request("late", inLobby))
		assert.ErrorIs(o.t, err, control.ErrConflict, "the claim is back too")
	})
}

func TestAMatchThatEndedOrWasNeverRestoredIsRefusedForGood(t *testing.T) {
	inOutage(t, func(o *outage) {
		o.claim("a", match1)
		o.beat("a")
		o.suspend()
		time.AfterFunc(time.Second, func() { assert.NoError(o.t, control.Withdraw(o.ctx, o.registry, match1, 1)) })
		require.ErrorIs(o.t, o.rejoin("a", time.Now()), control.ErrNotFound)
		o.beat("a")
		time.Sleep(control.Lifetime + control.ResumeTime)
		assert.ErrorIs(o.t, o.rejoin("a", time.Now()), control.ErrNotFound)
	})
}

func TestALowerEpochNeverReplacesAHigher(t *testing.T) {
	for name, r := range map[string]registry.Registry{"memory": registry.NewMemory(time.Now), "redis": registrytest.Open(t, registrytest.Start(t).URL)} {
		t.Run(name, func(t *testing.T) {
			o := &outage{t: t, ctx: t.Context(), route: control.Route{Session: match1, Epoch: 1}}
			o.restartOn(r)
			o.beat("a", "b")
			o.beat("a")
			o.beat("a", "b")
			assert.Empty(t, o.restore(time.Now(), "a", "b"), "b came back")

			current, err := control.Announce(o.ctx, r, time.Now(), control.Route{Session: match1, Epoch: 1})
			require.NoError(t, err)
			assert.False(t, current)
			require.NoError(t, control.Suspend(o.ctx, r, time.Now(), match1, 1))
			require.NoError(t, control.Withdraw(o.ctx, r, match1, 1))
			route, err := o.Find(o.ctx, match1.ID)
			require.NoError(t, err)
			assert.EqualValues(t, 2, route.Epoch)
			assert.NoError(t, o.rejoin("a", time.Now()))
		})
	}
}

func TestASeatIsClaimedForAsLongAsItsRestoreMayTake(t *testing.T) {
	inOutage(t, func(o *outage) {
		o.claim("a", match1)
		o.beat("a")
		require.NoError(o.t, o.rejoin("a", time.Time{}))
		o.suspend()
		time.Sleep(control.ResumeTime)
		o.restore(time.Now().Add(-control.ResumeTime), "a")
		assert.NoError(o.t, o.rejoin("a", time.Time{}), "with no token to vouch for it")
	})
}
