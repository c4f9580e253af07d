package config

import "net/netip"

// Addresses are where a server listens, with the ports that it was given for port 0.
type Addresses struct {
	// URL is the base of the page and of joins, such as "http://127.0.0.1:8080".
	URL string
	// AdminURL is that of the inspector and /metrics. InternalURL is empty unless [Config.Internal] is set.
	AdminURL, InternalURL string
	UDP                   netip.AddrPort
}
