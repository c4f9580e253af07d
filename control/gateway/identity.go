package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"

	"github.com/tickwire/tickwire/netio/web"
)

const (
	maxPlayerBytes = 64
	// guestPrefix keeps self-declared names apart from any that a credential proves.
	guestPrefix = "guest:"
	minSecret   = 32
	clockSlack  = 30 * time.Second
)

// Identity says how players prove who they are: with a JWT whose subject is
// the player's id, and which expires. It takes KeyFile or JWKSURL.
type Identity struct {
	// KeyFile holds a public key in PEM, or else a shared secret of at least 32 bytes.
	KeyFile string `toml:"key_file"`
	JWKSURL string `toml:"jwks_url"`
	// Issuer and Audience, if set, must be the token's.
	Issuer   string `toml:"issuer"`
	Audience string `toml:"audience"`
	// Claims lists those that game code is told; by default, "name".
	Claims []string `toml:"claims"`
	// SkillClaim names the number that queues match by; by default, "skill".
	SkillClaim string `toml:"skill_claim"`
}

// caller is who a request is from.
type caller struct {
	id     string
	guest  bool
	skill  float64
	claims map[string]string
}

type verifier struct {
	Identity
	parser *jwt.Parser
	key    jwt.Keyfunc
}

// Each kind of key takes only its own methods, so that a public key is never taken for a secret.
var (
	secretMethods = []string{"HS256", "HS384", "HS512"}
	publicMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

func newVerifier(ctx context.Context, identity Identity) (v *verifier, err error) {
	v = &verifier{Identity: identity}
	methods := publicMethods
	switch jwks, _ := url.Parse(identity.JWKSURL); {
	case identity.KeyFile == "" && identity.JWKSURL == "":
		return nil, nil
	case identity.KeyFile != "" && identity.JWKSURL != "":
		return nil, errors.New("set key_file or jwks_url, not both")
	case identity.KeyFile != "":
		v.key, methods, err = readKey(identity.KeyFile)
	case jwks == nil || jwks.Scheme != "https" && (jwks.Scheme != "http" || !web.IsLoopback(jwks.Hostname())):
		return nil, fmt.Errorf("jwks_url %q must be an https URL", identity.JWKSURL)
	default:
		var keys keyfunc.Keyfunc
		if keys, err = keyfunc.NewDefaultCtx(ctx, []string{identity.JWKSURL}); err == nil {
			v.key = keys.Keyfunc
		}
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSlack), jwt.WithIssuer(identity.Issuer)}
	if identity.Audience != "" {
		options = append(options, jwt.WithAudience(identity.Audience))
	}
	if v.parser, v.SkillClaim = jwt.NewParser(options...), cmp.Or(v.SkillClaim, "skill"); v.Claims == nil {
		v.Claims = []string{"name"}
	}
	return v, err
}

func readKey(path string) (jwt.Keyfunc, []string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	var key any = bytes.TrimSpace(text)
	methods := secretMethods
	if bytes.Contains(text, []byte("-----")) {
		block, _ := pem.Decode(text[bytes.Index(text, []byte("-----")):])
		if key, err = x509.ParsePKIXPublicKey(cmp.Or(block, new(pem.Block)).Bytes); err != nil {
			return nil, nil, fmt.Errorf(`%s does not hold a PEM "PUBLIC KEY"`, path)
		}
		methods = publicMethods
	} else if len(bytes.TrimSpace(text)) < minSecret {
		return nil, nil, fmt.Errorf("%s holds neither a public key nor a secret of at least %d bytes", path, minSecret)
	}
	return func(*jwt.Token) (any, error) { return key, nil }, methods, nil
}

func (v *verifier) verify(token string) (caller, error) {
	claims := jwt.MapClaims{}
	if _, err := v.parser.ParseWithClaims(token, claims, v.key); err != nil {
		return caller{}, err
	}
	c := caller{claims: map[string]string{}}
	if c.id, _ = claims.GetSubject(); checkID("its subject", c.id) != nil || strings.HasPrefix(c.id, guestPrefix) {
		return caller{}, fmt.Errorf("its subject must be 1 to %d bytes of text that do not start with %q", maxPlayerBytes, guestPrefix)
	}
	c.skill, _ = claims[v.SkillClaim].(float64)
	for _, name := range v.Claims {
		switch value := claims[name].(type) {
		case string:
			c.claims[name] = value
		case float64:
			c.claims[name] = strconv.FormatFloat(value, 'f', -1, 64)
		case bool:
			c.claims[name] = strconv.FormatBool(value)
		}
	}
	return c, nil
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
	case err != nil:
		return c, &refusal{http.StatusUnauthorized, "the credential is refused: " + err.Error()}
	case named != "" && named != c.id:
		return c, &refusal{http.StatusForbidden, "playerId is not the subject of the credential"}
	}
	return c, nil
}

func checkID(what, id string) error {
	// JSON decodes all bad UTF-8 to U+FFFD, so two names would share a seat.
	isNotText := func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }
	if id == "" || len(id) > maxPlayerBytes || strings.ContainsFunc(id, isNotText) {
		return invalid("%s must be 1 to %d bytes of UTF-8, with no control characters", what, maxPlayerBytes)
	}
	return nil
}

// isLocal reports whether a request comes straight from a program on this
// machine: not through a proxy, and not from another site's page in a browser here.
func (g *Gateway) isLocal(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return g.config.Loopback && IsDirect(r) && (origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host)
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
