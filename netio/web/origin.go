package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// IsLoopback reports whether a host name, without a port, always means this machine.
func IsLoopback(hostname string) bool {
	ip, _ := netip.ParseAddr(hostname)
	return ip.IsLoopback() || strings.EqualFold(hostname, "localhost")
}

// checkOrigin answers 403 to a request from a page that is neither listed nor the host's own.
// Only browsers send an Origin, and only they lend one site's reach to another.
func (h *Hub) checkOrigin(w http.ResponseWriter, r *http.Request, isOwn func(page *url.URL, r *http.Request) bool) bool {
	origin := r.Header.Get("Origin")
	page, err := url.Parse(origin)
	if origin == "" || slices.Contains(h.config.Origins, origin) || err == nil && page.Host != "" && isOwn(page, r) {
		return true
	}
	h.counters.refused.Add(1)
	http.Error(w, "pages of this origin may not connect", http.StatusForbidden)
	return false
}

// sameOrigin lets an HTTPS page make a plain request, as it does through a proxy that ends TLS.
func sameOrigin(page *url.URL, r *http.Request) bool {
	return strings.EqualFold(page.Host, r.Host) && (page.Scheme == "https" || r.TLS == nil)
}

// sameHost leaves out the port and scheme, which for WebTransport are not the page's.
func sameHost(page *url.URL, r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	return strings.EqualFold(page.Hostname(), host) || IsLoopback(page.Hostname()) && IsLoopback(host)
}
