package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/tickwire/tickwire/netio/web"
)

// ServePage serves a replay's inspector on a loopback address, behind the admin
// address's guard. It tells ready the URL, and runs until ctx ends.
func ServePage(ctx context.Context, addr string, log *slog.Logger, page http.Handler, ready func(url string)) (err error) {
	if host, _, err := net.SplitHostPort(addr); err != nil || !web.IsLoopback(host) {
		return fmt.Errorf("admin is %q; a replay is shown only on a loopback address, such as 127.0.0.1:9090", addr)
	}
	p := &Process{config: Config{Logger: log}}
	if p.admin, err = p.listen("admin", addr); err != nil {
		return err
	}
	ready(p.AdminURL())
	return p.serveHTTP(ctx, p.admin, guardAdmin("", page))
}
