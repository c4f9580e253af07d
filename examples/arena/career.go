package arena

import (
	"errors"
	"math"
	"strconv"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// career is all that outlives a match.
var career = ecs.Options(
	systems.Progress(Career{}),
	systems.OnPurchase(buy),
	systems.Outbox[Result](),
)

// Career is a player's progress.
type Career struct {
	Kills, Deaths, Wins uint32
	// Coins are won in play, or bought as the item "coins".
	Coins uint32
}

// Result is what the arena posts to its outbox after each round that somebody won.
type Result struct {
	Round  uint16
	Winner string // a player's id
	Points uint16
}

// careerOf returns a seat's career for changing, or a spare one if the seat is free.
func careerOf(w *ecs.World, id ecs.SeatID) *Career {
	if seat := w.Seat(id); seat != nil {
		return systems.ProgressOf[Career](w, seat)
	}
	return new(Career)
}

// pay adds coins to a taken seat's career, and shows the sum in its wallet.
func pay(w *ecs.World, seat ecs.SeatID, coins uint32) {
	career := careerOf(w, seat)
	career.Coins += min(coins, math.MaxUint32-career.Coins)
	walletOf(w, seat).Write(w).Coins = career.Coins
}

func buy(w *ecs.World, seat *ecs.Seat, purchase systems.Purchase) error {
	switch {
	case purchase.Item != "coins":
		return errors.New(`the arena sells only "coins"`)
	case uint64(purchase.Quantity) > uint64(math.MaxUint32-careerOf(w, seat.ID()).Coins):
		return errors.New("the wallet cannot hold so many coins")
	}
	pay(w, seat.ID(), uint32(purchase.Quantity))
	return nil
}

func report(w *ecs.World, round uint16, winner ecs.SeatID, points uint16) {
	if seat := w.Seat(winner); seat != nil {
		careerOf(w, winner).Wins++
		// The outbox fills only after days without a database, and play matters more.
		_ = systems.Post(w, "round-"+strconv.Itoa(int(round)), Result{round, seat.Player(), points})
	}
}
