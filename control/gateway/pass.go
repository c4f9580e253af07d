package gateway

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/tickwire/tickwire/control"
)

const (
	resumeTime = 24 * time.Hour
	macBytes   = 16
)

// The kinds of pass.
const (
	ticketPass = "ticket"
	resumePass = "resume"
)

// pass is a ticket's id or a resume token. It is signed, so any gateway can take
// it with no state; its holder can act for its player on that ticket or seat alone.
type pass struct {
	Player string            `json:"p"`
	Of     string            `json:"o"` // the ticket or the session
	Claims map[string]string `json:"c,omitempty"`
	Signed int64             `json:"s,omitempty"` // in Unix microseconds, as Joined is
	Joined int64             `json:"j,omitempty"`
	First  int64             `json:"f,omitempty"`
	Party  string            `json:"g,omitempty"`
	Via    string            `json:"v,omitempty"`
}

func (g *Gateway) mac(kind string, body []byte) []byte {
	mac := hmac.New(sha256.New, g.config.SigningKey[:])
	mac.Write([]byte(kind))
	mac.Write(body)
	return mac.Sum(nil)[:macBytes]
}

func (g *Gateway) sign(kind string, who caller, of string) string {
	p := pass{Player: who.id, Of: of, Claims: who.claims}
	// A ticket lapses in the registry, and its id must be the same in every reply.
	if kind == resumePass {
		now := time.Now().UnixMicro()
		p.Signed, p.Joined, p.First, p.Party, p.Via = now, cmp.Or(who.joined, now), who.first, who.party, who.via
	}
	body := []byte(control.Encode(p))
	return base64.RawURLEncoding.EncodeToString(append(g.mac(kind, body), body...))
}

// open returns whose a pass is and what it is of, or false if it is forged or has expired.
func (g *Gateway) open(kind, text string) (who caller, of string, ok bool) {
	var p pass
	raw, err := base64.RawURLEncoding.DecodeString(text)
	ok = err == nil && len(raw) > macBytes && hmac.Equal(raw[:macBytes], g.mac(kind, raw[macBytes:])) &&
		control.Decode(string(raw[macBytes:]), &p) && (kind == ticketPass || time.Since(time.UnixMicro(p.Signed)) < resumeTime)
	return caller{id: p.Player, claims: p.Claims, joined: p.Joined, vouched: time.UnixMicro(p.Signed), party: p.Party, first: p.First, via: p.Via}, p.Of, ok
}
