package sessiontest

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

// books stand in for the database. A departed player's progress stays in the world, so it is there at its next join.
type books struct {
	receipts map[string]progress.Receipt
}

func (m *Match) books() *books {
	return ecs.StateOf(m.World(), func(*ecs.World) *books { return &books{receipts: map[string]progress.Receipt{}} })
}

// SetProgress gives a player the progress that it will join with: a value of the game's type, or any JSON in a [json.RawMessage].
func (m *Match) SetProgress(playerID string, value any) {
	m.t.Helper()
	rules := progress.RulesOf(m.game)
	if rules == nil || rules.Shape == nil {
		m.t.Fatalf("game %q declares no progress", m.game.Name())
		return
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = rules.Shape.Check(data)
	}
	m.check(err)
	m.check(progress.Load.Deliver(m.World(), progress.Row{Player: playerID, Data: string(data)}))
}

// Purchase has the game grant a purchase to a connected player, and commits it, so that the player gets a
// [systems.Purchased]. It returns why the game refused it or failed. A receipt is granted once; a quantity of zero is one.
func (m *Match) Purchase(playerID string, purchase systems.Purchase) error {
	m.t.Helper()
	receipts := m.books().receipts
	if r, known := receipts[purchase.Receipt]; !known || r.State == progress.Failed {
		purchase.Quantity = max(purchase.Quantity, 1)
		m.check(progress.Offer.Deliver(m.World(), progress.Order{Player: playerID, Purchase: purchase}))
		m.commit()
	}
	r, known := receipts[purchase.Receipt]
	if !known {
		m.t.Fatalf("player %q is not connected, or the game has no OnPurchase", playerID)
	}
	if r.State != progress.Granted {
		return errors.New(r.Reason)
	}
	return nil
}

// Posted returns every T that the game has put in its outbox, by key. What it has returned once outlives a crash.
func Posted[T any](m *Match) map[string]T {
	m.t.Helper()
	m.commit()
	values := map[string]T{}
	for _, e := range slices.Backward(m.posted) { // the first under a key stands
		if e.Kind == reflect.TypeFor[T]().Name() {
			var value T
			m.check(json.Unmarshal(e.Value, &value))
			values[e.Key] = value
		}
	}
	return values
}

func (m *Match) commit() {
	m.t.Helper()
	w, books := m.World(), m.books()
	ledger := progress.Of(w)
	m.check(progress.Cut.Deliver(w, ledger.Stamp+1))
	var departed []progress.Row
	for _, a := range ledger.Accounts {
		for _, r := range a.Receipts {
			books.receipts[r.ID] = r
		}
		if a.Left {
			departed = append(departed, progress.Row{Player: a.Player, Data: string(a.Data)})
		}
	}
	for _, e := range ledger.Outbox {
		m.posted = append(m.posted, *e)
	}
	m.check(progress.Saved.Deliver(w, ledger.Stamp))
	for _, row := range departed {
		m.check(progress.Load.Deliver(w, row))
	}
}

func (m *Match) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatalf("%v", err)
	}
}
