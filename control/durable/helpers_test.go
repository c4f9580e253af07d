package durable

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

type bag struct{ Gems int }

type result struct{ Winner string }

var (
	quiet = slog.New(slog.DiscardHandler)
	shop  = ecs.Define("shop", systems.Progress(bag{Gems: 1}), systems.Outbox[result](),
		systems.Leaderboard("highest", systems.Highest, nil), systems.Leaderboard("lowest", systems.Lowest, nil), systems.Leaderboard("sum", systems.Sum, nil),
		systems.OnPurchase(func(w *ecs.World, seat *ecs.Seat, p systems.Purchase) error {
			systems.ProgressOf[bag](w, seat).Gems += p.Quantity
			switch {
			case p.Item == "junk":
				return errors.New("not for sale")
			case p.Item == "bomb" && seat.Party() == "":
				panic("boom")
			}
			return nil
		}))
)

// contract holds what both databases must do. Each case gets the address of an empty one.
var contract = map[string]func(t *testing.T, address string){
	"ManyOpenAtOnce":                    manyOpenAtOnce,
	"OneRivalWinsAnEpoch":               oneRivalWinsAnEpoch,
	"AnEndedSessionStaysEnded":          anEndedSessionStaysEnded,
	"ProgressIsSavedEachMinute":         progressIsSavedEachMinute,
	"ProgressFollowsItsPlayer":          progressFollowsItsPlayer,
	"AFencedSessionWritesNothing":       aFencedSessionWritesNothing,
	"ACrashedHolderHandsOverOnRestore":  aCrashedHolderHandsOverOnRestore,
	"ADesertedSessionIsEnded":           aDesertedSessionIsEnded,
	"UnreadableProgressRefusesTheJoin":  unreadableProgressRefusesTheJoin,
	"AnOlderCheckpointRepeatsNoTrade":   anOlderCheckpointRepeatsNoTrade,
	"AReceiptIsStoredOnce":              aReceiptIsStoredOnce,
	"ARestoreAnywhereGrantsOnce":        aRestoreAnywhereGrantsOnce,
	"RefusalsAndPanicsLoseNoPurchase":   refusalsAndPanicsLoseNoPurchase,
	"BoardsKeepAndRank":                 boardsKeepAndRank,
	"AScoreCountsOnceAcrossRestores":    aScoreCountsOnceAcrossRestores,
	"ATeleportWaitsForItsProgress":      aTeleportWaitsForItsProgress,
	"ASavedBanYieldsToALaterWord":       aSavedBanYieldsToALaterWord,
	"ASpareIsFenced":                    aSpareIsFenced,
	"AResultCommitsWithTheEnd":          aResultCommitsWithTheEnd,
	"TheOutboxIsRetriedUnderOneKey":     theOutboxIsRetriedUnderOneKey,
	"OnlyOldDeliveredEntriesAreRemoved": onlyOldDeliveredEntriesAreRemoved,
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	for name, check := range contract {
		t.Run(name, func(t *testing.T) { check(t, filepath.Join(t.TempDir(), "new dir", "a?b#%.db")) })
	}
}

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	server := tooltest.Postgres(t)
	admin := open(t, server.URL)
	for name, check := range contract {
		_, err := admin.sql.ExecContext(t.Context(), "CREATE SCHEMA "+name)
		require.NoError(t, err)
		t.Run(name, func(t *testing.T) { check(t, server.URL+"&search_path="+name) })
	}
	t.Run("APausedTransactionYields", func(t *testing.T) { aPausedTransactionYields(t, server.URL) })
	t.Run("AnOutageLosesNothing", func(t *testing.T) { anOutageLosesNothing(t, server) })
}

// store is a database whose clock a test can put forward.
type store struct {
	*DB
	t     *testing.T
	ahead atomic.Int64
}

func open(t *testing.T, address string) *store {
	db, err := Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s := &store{DB: db, t: t}
	db.now = func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	return s
}

func (s *store) buy(receipt, player, item string, quantity int) {
	_, _, err := s.Buy(s.t.Context(), "shop", progress.Order{Player: player, Purchase: systems.Purchase{Receipt: receipt, Item: item, Quantity: quantity}})
	require.NoError(s.t, err)
}

func (s *store) state(receipt string) progress.State {
	p, err := s.Purchase(s.t.Context(), "shop", receipt)
	require.NoError(s.t, err)
	return p.State
}

func (s *store) requireGems(player string, gems int) {
	s.t.Helper()
	data, err := s.Progress(s.t.Context(), "shop", player)
	require.NoError(s.t, err)
	require.JSONEq(s.t, fmt.Sprintf(`{"Gems":%d}`, gems), data)
}

// room runs a world and its clerk as a server does, in virtual time.
type room struct {
	*Clerk
	t          *testing.T
	clock      time.Duration
	checkpoint []byte
	// failure is the error of the latest commit.
	failure error
}

func (s *store) begin(id string) *room {
	_, err := s.Begin(s.t.Context(), id, "first", "{}")
	require.NoError(s.t, err)
	return s.run(ecs.NewWorld(shop, ecs.Settings{}), id, 1, Books{})
}

func (s *store) restore(id string, checkpoint []byte) *room {
	ctx := s.t.Context()
	session, err := s.Session(ctx, id)
	require.NoError(s.t, err)
	session, err = s.Advance(ctx, id, session.Epoch, "next", true)
	require.NoError(s.t, err)
	books, err := s.Books(ctx, id)
	require.NoError(s.t, err)
	w, err := ecs.Restore(shop, checkpoint)
	require.NoError(s.t, err)
	return s.run(w, id, session.Epoch, books)
}

func (s *store) run(w *ecs.World, id string, epoch uint64, books Books) *room {
	r := &room{Clerk: NewClerk(s.DB, w, id, epoch, books, quiet), t: s.t, clock: time.Hour}
	s.t.Cleanup(r.Close)
	r.Tick(r.clock)
	return r
}

// advance passes a tenth of a second, in which every request is answered, and reports whether a cut is wanted.
func (r *room) advance() bool {
	for r.leasing.busy || r.polling.busy {
		(<-r.answers)()
	}
	r.clock += 100 * time.Millisecond
	for seat := range r.world.Seats() {
		if seat.Kicked() {
			r.world.Leave(seat)
		}
	}
	return r.Tick(r.clock)
}

func (r *room) play(d time.Duration) {
	for end := r.clock + d; r.clock < end; {
		if r.advance() {
			commit := r.Cut(false)
			r.checkpoint = r.world.Save(nil)
			r.failure = commit(r.t.Context())
		}
	}
}

// tryJoin asks for a seat while this room and others play.
func (r *room) tryJoin(player ecs.Player, others ...*room) (*ecs.Seat, error) {
	for {
		if ready, err := r.Prepare(player.ID); err != nil {
			return nil, err
		} else if ready {
			return r.world.Admit(player)
		}
		for _, each := range append(others, r) {
			each.play(1)
		}
	}
}

func (r *room) join(player string, others ...*room) *ecs.Seat {
	seat, err := r.tryJoin(ecs.Player{ID: player}, others...)
	require.NoError(r.t, err)
	return seat
}

func (r *room) gems(seat *ecs.Seat) *int {
	return &systems.ProgressOf[bag](r.world, r.world.Seat(seat.ID())).Gems
}
