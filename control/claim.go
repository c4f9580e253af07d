package control

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
)

const (
	// placingTime is how long a gateway may hold a player while it finds a seat.
	placingTime = 10 * time.Second
	// claimTime is how long the claim of a player who waits outlives its last renewal.
	claimTime = ReservationTime + ReservationTime/2
	// SeatClaimTime outlasts the wait for a restore, even one that begins just before the claim was to be renewed.
	SeatClaimTime = ReservationTime + ResumeTime
)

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
	// Placed is the nonce that led to Seat, so that a second seat in one session is not taken for the first.
	Placed string `json:"placed,omitempty"`
	// Forwarded is the session from which a teleport led to Seat.
	Forwarded string `json:"forwarded,omitempty"`
}

// SeatClaim is the claim that a game server renews for each player in a session.
func SeatClaim(session Session) string { return Encode(claim{Seat: &session}) }

// hold is a player's claim as this gateway last saw it.
type hold struct {
	player string
	text   string
	// ours says that the claim is as this hold wrote it.
	ours bool
	claim
}

// newID returns 80 random bits, as lower-case letters and digits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }

// read returns a player's present claim.
func (p *Placer) read(ctx context.Context, player string) (*hold, error) {
	text, err := p.registry.Get(ctx, ClaimKey(player))
	h := &hold{player: player}
	h.see(text)
	return h, p.check(ctx, err)
}

func (h *hold) see(text string) {
	h.text, h.claim, h.ours = text, claim{}, false
	Decode(text, &h.claim)
}

// move changes a claim if it is still as last seen, and otherwise sees it anew. The zero claim frees the player.
func (p *Placer) move(ctx context.Context, h *hold, to claim) (moved bool, err error) {
	text, ttl := "", claimTime
	if to != (claim{}) {
		text = Encode(to)
	}
	if to.Placing != "" {
		ttl = placingTime
	} else if to.Seat != nil {
		ttl = SeatClaimTime
	}
	found, err := p.registry.Swap(ctx, ClaimKey(h.player), h.text, text, ttl)
	if err != nil {
		return false, p.check(ctx, err)
	}
	if moved = found == h.text; moved {
		h.text, h.claim, h.ours = text, to, true
	} else {
		h.see(found)
	}
	return moved, nil
}

// release gives up a claim after a failure, unless another has it by now.
func (p *Placer) release(ctx context.Context, h *hold, to claim) {
	if h.ours {
		_, _ = p.move(context.WithoutCancel(ctx), h, to) // otherwise it lapses
	}
}

// elsewhere reports whether the player sits in another session than this one, or waits for one.
func (c claim) elsewhere(session string) bool {
	return c.Seat != nil && c.Seat.ID != session || c.Seat == nil && c.Ticket != nil
}

// arriving reports whether a teleport has just brought the player to a session. Any note that it left there is then of an earlier stay.
func (c claim) arriving(session string) bool {
	return c.Forwarded != "" && c.Seat != nil && c.Seat.ID == session
}
