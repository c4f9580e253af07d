package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/netio/web"
)

const (
	minAdminToken = 16

	adminPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// checkAdmin refuses an admin address that strangers could read.
func checkAdmin(c Config) error {
	host, _, err := net.SplitHostPort(c.Admin)
	switch {
	case err != nil:
		return fmt.Errorf("admin: %w", err)
	case c.AdminToken == "" && !web.IsLoopback(host):
		return fmt.Errorf("admin is %q; it shows every player's position, so it must be a loopback address unless admin_token is set", c.Admin)
	case c.AdminToken != "" && (len(c.AdminToken) < minAdminToken || strings.ContainsFunc(c.AdminToken, func(r rune) bool { return r <= ' ' || r > '~' })):
		return fmt.Errorf("admin_token must be at least %d printable ASCII characters, with no spaces", minAdminToken)
	}
	return nil
}

// guardAdmin lets through only this machine's own requests or, given a token, only those that carry it.
func guardAdmin(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", adminPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch {
		case isFromAnotherSite(r):
			http.Error(w, "the admin address refuses requests from other sites; enter it in the address bar", http.StatusForbidden)
		case token == "" && (!gateway.IsDirect(r) || !r.ProtoAtLeast(1, 1)): // HTTP/1.0 may be a proxy's only mark
			http.Error(w, "without admin_token, the admin address answers only to a loopback Host, and through no proxy", http.StatusForbidden)
		case token != "" && !carries(r, token):
			// The browser's own prompt keeps the token out of URLs, and so out of logs and
			// history. A cookie would also be sent to every other port of this host.
			header.Set("WWW-Authenticate", `Basic realm="Tickwire admin", charset="UTF-8"`)
			http.Error(w, "give admin_token as a bearer token, or as the password with any user name", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isFromAnotherSite reports whether a browser says that another origin's page made a request.
func isFromAnotherSite(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	return site != "" && site != "none" && site != "same-origin" ||
		origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

func carries(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = bearer
	}
	// Comparing hashes hides the token's length too.
	want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1
}
