package gateway_test

import (
	"bytes"
	"net"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
)

func withGeoIP(t *testing.T) option {
	at := func(latitude, longitude mmdbtype.Float64) mmdbtype.Map {
		return mmdbtype.Map{"location": mmdbtype.Map{"latitude": latitude, "longitude": longitude}}
	}
	tree := must(mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test-City", IncludeReservedNetworks: true}))
	for network, record := range map[string]mmdbtype.Map{
		"192.0.2.0/25":    at(41, -74),
		"2001:db8::/32":   at(42, -88),
		"192.0.2.128/25":  at(52, 13),
		"198.51.100.0/24": at(-34, 151),
		"203.0.113.0/25":  {"country": mmdbtype.String("no location")},
	} {
		_, parsed, _ := net.ParseCIDR(network)
		require.NoError(t, tree.Insert(parsed, record))
	}
	var database bytes.Buffer
	must(tree.WriteTo(&database))
	return func(c *gateway.Config) { c.GeoIP = file(t, database.Bytes()) }
}

func TestGeoIPPlacesThoseWhoSendNoPings(t *testing.T) {
	d := open(t, behindProxy, withGeoIP(t))
	for address, region := range map[string]string{
		"192.0.2.1": "us", "2001:db8::1": "us", "192.0.2.200": "eu",
		"203.0.113.1": "eu", "203.0.113.200": "eu", // from nowhere known, the first is taken
	} {
		assert.Equal(t, region, d.join("arena", d.as(address), from(address)).seat().Region, address)
	}
	assert.Equal(t, "region", d.join("arena", d.as("far"), from("198.51.100.1")).ticket().WaitingFor)
	assert.Equal(t, "eu", d.call("POST /join", pinged("arena", 20, 100), d.as("pinged"), from("192.0.2.1")).seat().Region)
}

func TestGeoIPNeedsToKnowWhereRegionsAre(t *testing.T) {
	t.Parallel()
	config := inMemory(t, 1).config(withGeoIP(t))
	config.Placer = must(control.NewPlacer(control.Config{Regions: []control.Region{{Name: "home"}}, Experiences: experiences}))
	_, err := gateway.New(t.Context(), config)
	assert.ErrorContains(t, err, `longitude of region "home"`)
}
