package gateway

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// locator says where a request comes from.
type locator struct {
	proxies []netip.Prefix
	geoIP   *maxminddb.Reader // nil without a file
}

func newLocator(geoIP string, proxies []string) (l locator, err error) {
	for _, text := range proxies {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return l, fmt.Errorf("trusted_proxies has %q; each must be a network such as 10.0.0.0/8", text)
		}
		l.proxies = append(l.proxies, prefix)
	}
	if geoIP == "" {
		return l, nil
	}
	// It is read whole, and not mapped, so that a newer file can be written over it.
	database, err := os.ReadFile(geoIP)
	if err == nil {
		l.geoIP, err = maxminddb.OpenBytes(database)
	}
	if err != nil {
		return l, fmt.Errorf("geoip: %s: %w", geoIP, err)
	}
	return l, nil
}

// address returns the nearest address in a request's path that is not a trusted proxy's.
func (l *locator) address(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	trusted := func() bool {
		return slices.ContainsFunc(l.proxies, func(p netip.Prefix) bool { return p.Contains(address) })
	}
	if !trusted() {
		return address
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !trusted() {
			break
		}
		address = before.Unmap()
	}
	return address
}

// network returns what is rate-limited as one: an IPv4 address, or the /64 of an IPv6 one.
func (l *locator) network(r *http.Request) string {
	address := l.address(r)
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix.String()
}

func (l *locator) place(r *http.Request) (latitude, longitude float64, known bool) {
	var record struct {
		Location struct {
			Latitude  *float64 `maxminddb:"latitude"`
			Longitude *float64 `maxminddb:"longitude"`
		} `maxminddb:"location"`
	}
	if l.geoIP == nil || l.geoIP.Lookup(l.address(r)).Decode(&record) != nil || record.Location.Latitude == nil || record.Location.Longitude == nil {
		return 0, 0, false
	}
	return *record.Location.Latitude, *record.Location.Longitude, true
}
