package gateway_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/gateway"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newEdKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:32])
}

func publicPEM(key crypto.Signer) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})
}

func TestAPublicKeyTakesItsOwnSignaturesAndIsNoSecret(t *testing.T) {
	for method, key := range map[jwt.SigningMethod]crypto.Signer{
		jwt.SigningMethodRS256: must(rsa.GenerateKey(rand.Reader, 2048)),
		jwt.SigningMethodES256: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
		jwt.SigningMethodEdDSA: newEdKey(),
	} {
		t.Run(method.Alg(), func(t *testing.T) {
			public := publicPEM(key)
			d := open(t, withIdentity(gateway.Identity{KeyFile: file(t, public)}))
			d.join("arena", credential(t, method, key, "", nil)).seat()
			d.join("arena", credential(t, jwt.SigningMethodEdDSA, newEdKey(), "", nil)).refused(401, "signature is invalid")
			d.join("arena", credential(t, jwt.SigningMethodHS256, public, "", nil)).refused(401, "HS256 is invalid")
			d.join("arena", credential(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil)).refused(401, "none is invalid")
		})
	}
}

func TestACredentialIsRefusedWithItsCause(t *testing.T) {
	d := open(t)
	for cause, claims := range map[string]jwt.MapClaims{
		"expired":               {"exp": time.Now().Add(-time.Minute).Unix()},
		"exp claim is required": {"exp": nil},
		"not valid yet":         {"nbf": time.Now().Add(time.Hour).Unix()},
		"names an audience":     {"aud": "another service"},
		"its subject":           {"sub": nil},
		"subject must be":       {"sub": 7},
		"1 to 64 bytes":         {"sub": strings.Repeat("a", 65)},
		`start with "guest:"`:   {"sub": "guest:ada"},
		"claims for the game":   {"name": strings.Repeat("<", 100)},
		"over 8192 bytes":       {"picture": strings.Repeat("a", 8192)},
	} {
		d.join("arena", d.with(claims)).refused(401, cause)
	}
	d.join("arena", credential(t, jwt.SigningMethodHS256, []byte("another secret"), "", nil)).refused(401, "signature is invalid")
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, newEdKey(), "", nil)).refused(401, "EdDSA is invalid")
	d.join("arena", header{"Authorization": "Basic YTpi"}).refused(401, "Bearer")
	// A bad credential does not make a guest.
	malformed := d.guest("ada", header{"Authorization": "Bearer"})
	malformed.refused(401, "malformed")
	assert.Equal(t, "Bearer", malformed.header.Get("WWW-Authenticate"))
}

func TestIssuerAndAudienceMustBeTheConfiguredOnes(t *testing.T) {
	d := open(t, func(c *gateway.Config) { c.Identity.Issuer, c.Identity.Audience = "studio", "game" })
	d.join("arena", d.with(jwt.MapClaims{"iss": "studio", "aud": []string{"shop", "game"}})).seat()
	d.join("arena", d.with(jwt.MapClaims{"iss": "studio", "aud": "shop"})).refused(401, "audience")
	d.join("arena", d.with(jwt.MapClaims{"iss": "studio"})).refused(401, "aud claim is required")
	d.join("arena", d.with(jwt.MapClaims{"iss": "other", "aud": "game"})).refused(401, "issuer")
}

// provider serves a key set, and fails while it has none.
type provider struct {
	set     atomic.Pointer[string]
	fetches atomic.Int32
}

func (p *provider) serve(t *testing.T) gateway.Identity {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if p.fetches.Add(1); p.set.Load() == nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		fmt.Fprint(w, *p.set.Load())
	}))
	t.Cleanup(server.Close)
	return gateway.Identity{JWKSURL: server.URL}
}

// publish returns a new key, and replaces the set with it and with a shared secret that has no place there.
func (p *provider) publish(id string) ed25519.PrivateKey {
	key, encode := newEdKey(), base64.RawURLEncoding.EncodeToString
	p.set.Store(new(fmt.Sprintf(`{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q},{"kty":"oct","kid":"shared","k":%q}]}`,
		id, encode(key.Public().(ed25519.PublicKey)), encode(sharedSecret))))
	return key
}

func TestAKeySetIsFollowedThroughARotation(t *testing.T) {
	var p provider
	old := p.publish("old")
	d := open(t, withIdentity(p.serve(t)))
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, old, "old", nil)).seat()
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, old, "", nil)).seat()
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, old, "old", jwt.MapClaims{"exp": 1})).refused(401, "expired")
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, newEdKey(), "old", nil)).refused(401, "signature is invalid")
	d.join("arena", credential(t, jwt.SigningMethodHS256, sharedSecret, "shared", nil)).refused(401, "HS256 is invalid")
	d.join("arena", credential(t, jwt.SigningMethodHS256, []byte(old.Public().(ed25519.PublicKey)), "old", nil)).refused(401, "HS256 is invalid")

	d.join("arena", credential(t, jwt.SigningMethodEdDSA, p.publish("new"), "new", nil)).seat()
	for range 20 {
		d.join("arena", credential(t, jwt.SigningMethodEdDSA, old, "old", nil)).refused(401, "no such key")
	}
	assert.Less(t, p.fetches.Load(), int32(10), "unknown keys must not each cost the provider a request")
}

func TestAProviderThatIsDownAtTheStartIsAnOutageThatEnds(t *testing.T) {
	var p provider
	d := open(t, withIdentity(p.serve(t)))
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, newEdKey(), "", nil)).refused(503, "keys could not be fetched")
	d.join("arena", credential(t, jwt.SigningMethodEdDSA, p.publish("first"), "first", nil)).seat()
}

func TestSettingsThatCannotWorkAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	c := inMemory(t, 1)
	key := func(text string) option { return withIdentity(gateway.Identity{KeyFile: file(t, []byte(text))}) }
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(newEdKey()))})
	for _, bad := range []struct {
		cause string
		option
	}{
		{"32 or more", key("short")},
		{"PUBLIC KEY", key(string(private))},
		{"PUBLIC KEY", key(string(must(x509.MarshalPKIXPublicKey(newEdKey().Public()))))},
		{"PUBLIC KEY", key(`{"kty":"OKP","crv":"Ed25519","x":"` + rand.Text() + `"}`)},
		{"PUBLIC KEY", key("ssh-ed25519 " + rand.Text() + rand.Text())},
		{"absent.pem", withIdentity(gateway.Identity{KeyFile: "absent.pem"})},
		{"not both", withIdentity(gateway.Identity{KeyFile: "key", JWKSURL: "keys"})},
		{"https", withIdentity(gateway.Identity{JWKSURL: "http://keys.invalid/"})},
		{"negative", func(c *gateway.Config) { c.PlayerRate = -1 }},
		{"trusted_proxies", func(c *gateway.Config) { c.TrustedProxies = []string{"proxy"} }},
		{"geoip", func(c *gateway.Config) { c.GeoIP = file(t, []byte("not a database")) }},
		{"RoutingTicket", func(c *gateway.Config) { c.Direct = nil }},
	} {
		_, err := gateway.New(t.Context(), c.config(bad.option))
		require.ErrorContains(t, err, bad.cause)
	}
}
