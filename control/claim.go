package control

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
)

// placingTime is how long a gateway may hold a player while it finds a seat.
const placingTime = 10 * time.Second

// claim is what one player is doing. A join claims the player and then the seat,
// since the two are in different slots of a Redis Cluster; both lapse. A claim
// changes only by compare-and-swap, so nobody gets two seats.
type claim struct {
	// Placing is a nonce while a gateway finds a seat.
	Placing string `json:"placing,omitempty"`
	// Ticket names the wait that the player is in, or that led to Seat.
	Ticket *Ticket `json:"ticket,omitempty"`
	// Seat is where the player was last placed. Whether it still holds a seat there, the session says.
	Seat  *Session `json:"seat,omitempty"`
	Party string   `json:"party,omitempty"`
}

// SeatClaim is the claim that a game server renews for each player in a session.
func SeatClaim(session Session) string { return Encode(claim{Seat: &session}) }

// hold is a player's claim as this gateway last saw it.
type hold struct {
	player string
	text   string
	claim
}

// newID returns 80 random bits, as lower-case letters and digits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }

// read returns a player's present claim.
func (p *Placer) read(ctx context.Context, player string) (*hold, error) {
	text, err := p.registry.Get(ctx, ClaimKey(player))
	h := &hold{player: player}
	h.see(text)
	return h, p.check(err)
}

func (h *hold) see(text string) {
	h.text, h.claim = text, claim{}
	Decode(text, &h.claim)
}

// move changes a claim if it is still as last seen, and otherwise sees it anew. The zero claim frees the player.
func (p *Placer) move(ctx context.Context, h *hold, to claim) (moved bool, err error) {
	text, ttl := "", ReservationTime
	if to != (claim{}) {
		text = Encode(to)
	}
	if to.Placing != "" {
		ttl = placingTime
	}
	found, err := p.registry.Swap(ctx, ClaimKey(h.player), h.text, text, ttl)
	if err != nil {
		return false, p.check(err)
	}
	if moved = found == h.text; moved {
		h.text, h.claim = text, to
	} else {
		h.see(found)
	}
	return moved, nil
}
