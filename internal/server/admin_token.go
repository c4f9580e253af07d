package server

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/internal/admin"
)

// AdminTokenFile holds the token that stands in for admin_token: in a data directory, or beside a cluster's secret.
const AdminTokenFile = "admin.token"

const forAdmin = "admin token"

// keepAdminToken makes a token in a data directory, unless one is configured.
func (p *Process) keepAdminToken(dir string) error {
	if p.config.AdminToken != "" {
		return nil
	}
	path := filepath.Join(dir, AdminTokenFile)
	token, err := control.EnsureSecret(path, control.NewSecret())
	if err != nil {
		return fmt.Errorf("data: %w; remove it to get a new one, or set admin_token", err)
	}
	p.ownToken = token.Hex()
	p.config.Logger.Info("changes through the admin API need a token", "file", path)
	return nil
}

// requireToken lets through only the requests that carry the token, even from this machine.
func (p *Process) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := cmp.Or(p.config.AdminToken, p.ownToken); token != "" && carries(r, token) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		admin.Fail(w, admin.Refuse(http.StatusUnauthorized,
			"this needs a bearer token: admin_token or, if that is not set, the text of %s, which is in the data directory or beside the cluster's secret", AdminTokenFile))
	})
}

// guardChanges requires the token of every request that may change something.
func (p *Process) guardChanges(next http.Handler) http.Handler {
	guarded := p.requireToken(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			next.ServeHTTP(w, r)
		} else {
			guarded.ServeHTTP(w, r)
		}
	})
}
