package progress

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/ecs"
)

const maxReason = 200

// State is where a purchase stands.
type State string

const (
	// Pending is stored, and has yet to be committed by a session.
	Pending State = "pending"
	// Granted is final.
	Granted State = "granted"
	// Refused is final: the game's handler returned an error.
	Refused State = "refused"
	// Failed is offered again at its player's next join: the handler panicked, or its result could not be saved.
	Failed State = "failed"
)

// Stage is how far a receipt is on its way to the database.
type Stage uint8

// The stages. A committed receipt stays until its player is there to be told.
const (
	Applied Stage = iota
	InCut
	Committed
)

// Order is a purchase for a player.
type Order struct {
	Player string `json:"playerId"`
	Purchase
}

// Receipt is what the game made of a purchase.
type Receipt struct {
	ID     string `json:"id"`
	Item   string `json:"item"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	Stage  Stage  `json:"stage,omitempty"`
}

// Awaits reports whether an [Offer] of an order would reach the game's handler, given a connected player.
func (l *Ledger) Awaits(order Order) bool {
	a := l.byPlayer[order.Player]
	return a != nil && !a.Left && l.rules.Grant != nil && len(a.Receipts) < MaxReceipts &&
		!slices.ContainsFunc(a.Receipts, func(r Receipt) bool { return r.ID == order.Receipt })
}

func (l *Ledger) offer(order Order) {
	seat := l.seatOf(order.Player)
	if seat == nil || !seat.Connected() || seat.Kicked() || !l.Awaits(order) {
		return
	}
	a := l.byPlayer[order.Player]
	l.settle(a)
	state, reason := l.grant(a, seat, order.Purchase)
	if state != Granted {
		l.reset(a, a.Data)
	}
	reason = strings.ToValidUTF8(strings.ReplaceAll(reason[:min(len(reason), maxReason)], "\x00", ""), "")
	a.Receipts, l.Urgent = append(a.Receipts, Receipt{ID: order.Receipt, Item: order.Item, State: state, Reason: reason}), true
	a.change()
}

func (l *Ledger) grant(a *Account, seat *ecs.Seat, purchase Purchase) (state State, reason string) {
	defer func() {
		if cause := recover(); cause != nil {
			state, reason = Failed, fmt.Sprint(cause)
			l.fault(a.Player, fmt.Errorf("purchase %q waits for the next join: %v\n%s", purchase.Receipt, cause, debug.Stack()))
		}
	}()
	if err := l.rules.Grant(l.world, seat, purchase); err != nil {
		return Refused, err.Error()
	}
	if err := l.encode(a); err != nil {
		panic(fmt.Errorf("progress cannot be saved: %w", err))
	}
	return Granted, ""
}

// confirm tells a player of its committed purchases.
func (l *Ledger) confirm(seat *ecs.Seat) {
	a := l.byPlayer[seat.Player()]
	if a == nil || len(a.Receipts) == 0 || !seat.Connected() {
		return
	}
	a.record = a.record[:0]
	a.Receipts = slices.DeleteFunc(a.Receipts, func(r Receipt) bool {
		if r.Stage == Committed && r.State != Failed && l.rules.Grant != nil {
			ecs.Emit(l.world, Purchased{Receipt: r.ID, Item: r.Item, Granted: r.State == Granted}, ecs.Only(seat))
		}
		return r.Stage == Committed
	})
}
