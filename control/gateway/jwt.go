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
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	maxCredentialBytes = 8 << 10
	// maxClaimBytes leaves a join token room for a party's id.
	maxClaimBytes = transport.MaxDetails - 96
	clockSlack    = 30 * time.Second

	// A key set is fetched every keysPeriod, and at most every keysPause when a token names a key that it lacks.
	keysPeriod, keysPause = time.Minute, 5 * time.Second
	fetchTime             = 3 * time.Second
)

var errNoKeys = &refusal{http.StatusServiceUnavailable, "the identity provider's keys could not be fetched; try again shortly"}

// sharedSecret matches no JWK, DER or SSH key, which would be a secret that everyone knows.
var sharedSecret = regexp.MustCompile(`^[!#-~]{32,}$`)

// Identity says how players prove who they are: with a JWT whose subject is
// the player's id, and which expires. It takes KeyFile or JWKSURL.
type Identity struct {
	// KeyFile holds a public key in PEM, or else a shared secret of at least 32 characters.
	KeyFile string `toml:"key_file"`
	JWKSURL string `toml:"jwks_url"`
	// Issuer and Audience, if set, must be the token's. Without Audience, a token that names one is refused.
	Issuer   string `toml:"issuer"`
	Audience string `toml:"audience"`
	// Claims lists those that game code is told; by default, "name".
	Claims []string `toml:"claims"`
	// SkillClaim names the number that queues match by; by default, "skill".
	SkillClaim string `toml:"skill_claim"`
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
		v.key, err = fetchKeys(ctx, identity.JWKSURL)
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

func fetchKeys(ctx context.Context, url string) (jwt.Keyfunc, error) {
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{url}, keyfunc.Override{
		HTTPTimeout: fetchTime, RateLimitWaitMax: fetchTime,
		RefreshInterval: keysPeriod, RefreshUnknownKID: rate.NewLimiter(rate.Every(keysPause), 1),
	})
	return func(token *jwt.Token) (any, error) {
		key, err := keys.Keyfunc(token)
		// A token that names no key is given all that fit, which may be none.
		if all, isSet := key.(jwt.VerificationKeySet); err == nil && (!isSet || len(all.Keys) > 0) {
			return key, nil
		}
		if all, _ := keys.VerificationKeySet(ctx); len(all.Keys) == 0 {
			return nil, errNoKeys
		}
		return nil, errors.New("the identity provider has no such key")
	}, err
}

func readKey(path string) (jwt.Keyfunc, []string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	text = bytes.TrimSpace(text)
	var key any = text
	methods := secretMethods
	if !sharedSecret.Match(text) {
		block, _ := pem.Decode(text)
		if key, err = x509.ParsePKIXPublicKey(cmp.Or(block, new(pem.Block)).Bytes); err != nil {
			return nil, nil, fmt.Errorf(`%s holds neither a PEM "PUBLIC KEY" nor a secret of 32 or more ASCII characters without spaces or quotes`, path)
		}
		methods = publicMethods
	}
	return func(*jwt.Token) (any, error) { return key, nil }, methods, nil
}

func (v *verifier) verify(token string) (caller, error) {
	if len(token) > maxCredentialBytes {
		return caller{}, fmt.Errorf("it is over %d bytes", maxCredentialBytes)
	}
	claims := jwt.MapClaims{}
	if _, err := v.parser.ParseWithClaims(token, claims, v.key); err != nil {
		return caller{}, err
	}
	if claims["aud"] != nil && v.Audience == "" {
		return caller{}, errors.New("it names an audience, and this server's identity sets none")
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
	if len(session.Details(ecs.Player{Claims: c.claims})) > maxClaimBytes {
		return caller{}, fmt.Errorf("its claims for the game are over %d bytes", maxClaimBytes)
	}
	return c, nil
}
