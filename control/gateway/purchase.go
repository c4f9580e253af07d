package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/systems/progress"
)

const (
	purchaseTime = 5 * time.Second
	maxQuantity  = 1_000_000_000
	maxPurchases = 1024 // at once
)

// till takes a game's purchases.
type till struct {
	db    *durable.DB
	game  string
	slots chan struct{}
}

// Purchases returns the endpoints by which a trusted backend reports a game's
// purchases and asks after them, for a fleet.Guard to stand before.
func Purchases(db *durable.DB, game string) http.Handler {
	t, mux := till{db, game, make(chan struct{}, maxPurchases)}, http.NewServeMux()
	mux.Handle("POST /purchases", t.bounded(t.buy))
	mux.Handle("GET /purchases/{receipt...}", t.bounded(t.find))
	return mux
}

// bounded limits an endpoint's queue and time, and gives the database's errors their statuses.
func (t till) bounded(serve handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case t.slots <- struct{}{}:
			defer func() { <-t.slots }()
		default:
			return errors.New("too many purchases wait for the database")
		}
		ctx, cancel := context.WithTimeout(r.Context(), purchaseTime)
		defer cancel()
		switch err := serve(w, r.WithContext(ctx)); {
		case errors.Is(err, durable.ErrConflict):
			return &refusal{http.StatusConflict, err.Error()}
		case errors.Is(err, durable.ErrUnknown):
			return &refusal{http.StatusNotFound, "no purchase has this receipt"}
		default:
			return err
		}
	}
}

func (t till) buy(w http.ResponseWriter, r *http.Request) error {
	order := strictPurchase{Purchase: progress.Purchase{Quantity: 1}}
	if err := readJSON(w, r, &order, maxJoinBytes); err != nil {
		return err
	}
	if err := CheckPlayerID(order.Player); err != nil {
		return err
	}
	if err := errors.Join(progress.CheckName("receipt", order.Receipt), progress.CheckName("item", order.Item)); err != nil {
		return invalid("%v", err)
	}
	if order.Quantity < 1 || order.Quantity > maxQuantity {
		return invalid("quantity must be 1 to %d", maxQuantity)
	}
	stored, isNew, err := t.db.Buy(r.Context(), t.game, progress.Order(order))
	switch {
	case err != nil:
		return err
	case isNew:
		return writeJSON(w, http.StatusCreated, stored)
	}
	return writeJSON(w, http.StatusOK, stored)
}

func (t till) find(w http.ResponseWriter, r *http.Request) error {
	receipt := r.PathValue("receipt")
	if err := progress.CheckName("receipt", receipt); err != nil {
		return invalid("%v", err)
	}
	stored, err := t.db.Purchase(r.Context(), t.game, receipt)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, stored)
}

// strictPurchase refuses unknown fields, since a misspelt quantity would grant one.
type strictPurchase progress.Order

func (p *strictPurchase) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*progress.Order)(p))
}
