package gateway

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tickwire/tickwire/netio/web"
)

const (
	maxPlayerBytes = 64
	// guestPrefix keeps self-declared names apart from any that a credential proves.
	guestPrefix = "guest:"
)

// caller is who a request is from.
type caller struct {
	id     string
	guest  bool
	skill  float64
	claims map[string]string
	// joined is when it asked for its seat, in Unix microseconds, or 0 if that is now.
	joined int64
	// vouched is when its resume token was signed, and party is the one in that token.
	vouched time.Time
	party   string
	// first is when the join token that gave it the seat expires, in Unix milliseconds.
	first int64
	// via is the session from which a teleport led to the seat.
	via string
}

// identify finds who a request is from, given the id that its body names.
func (g *Gateway) identify(r *http.Request, named string) (caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case scheme == "" && (g.config.AllowGuests || g.isLocal(r)):
		return caller{id: guestPrefix + named, guest: true}, checkID("playerId", named)
	case scheme == "":
		return caller{}, &refusal{http.StatusUnauthorized, "a credential is needed: guests may join only over loopback and through no proxy, unless the configuration sets allow_guests"}
	case g.verifier == nil:
		return caller{}, &refusal{http.StatusUnauthorized, "this server has no identity configured, so it takes no credential"}
	case !strings.EqualFold(scheme, "Bearer"):
		return caller{}, &refusal{http.StatusUnauthorized, `the Authorization header must be "Bearer" and a JWT`}
	}
	c, err := g.verifier.verify(token)
	switch {
	case errors.Is(err, errNoKeys):
		return c, errNoKeys
	case err != nil:
		return c, &refusal{http.StatusUnauthorized, "the credential is refused: " + err.Error()}
	case named != "" && named != c.id:
		return c, &refusal{http.StatusForbidden, "playerId is not the subject of the credential"}
	}
	return c, nil
}

// CheckPlayerID reports an id that no player or guest can have.
func CheckPlayerID(id string) error { return checkID("playerId", strings.TrimPrefix(id, guestPrefix)) }

func checkID(what, id string) error {
	// JSON decodes all bad UTF-8 to U+FFFD, so two names would share a seat.
	isNotText := func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }
	if id == "" || len(id) > maxPlayerBytes || strings.ContainsFunc(id, isNotText) {
		return invalid("%s must be 1 to %d bytes of UTF-8, with no control characters", what, maxPlayerBytes)
	}
	return nil
}

// isLocal reports whether a request comes straight from a program on this
// machine: not through a proxy, and not from an unlisted site's page in a browser here.
func (g *Gateway) isLocal(r *http.Request) bool {
	origin, own := r.Header.Get("Origin"), "http://"+r.Host
	if r.TLS != nil {
		own = "https://" + r.Host
	}
	return g.config.Loopback && IsDirect(r) && (origin == "" || origin == own || slices.Contains(g.config.Origins, origin))
}

// IsDirect reports whether a request names this machine, as none by DNS rebinding does, and bears no mark of a proxy.
func IsDirect(r *http.Request) bool {
	for name := range r.Header {
		if name == "Via" || strings.Contains(name, "Forwarded") || strings.HasSuffix(name, "-Ip") {
			return false
		}
	}
	return web.IsLoopback((&url.URL{Host: r.Host}).Hostname())
}
