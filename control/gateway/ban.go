package gateway

import (
	"net/http"
	"time"

	"github.com/tickwire/tickwire/systems/moderation"
)

// checkBan refuses a banned player, in words fit to show it.
func (g *Gateway) checkBan(who caller) error {
	if g.config.Sanctions == nil {
		return nil
	}
	ban, banned := g.config.Sanctions.Find(moderation.KindBan, who.id)
	if !banned {
		return nil
	}
	cause := "the player is banned"
	if !ban.Until.IsZero() {
		cause += " until " + ban.Until.Format(time.RFC3339)
	}
	if ban.Reason != "" {
		cause += ": " + ban.Reason
	}
	return &refusal{http.StatusForbidden, cause}
}
