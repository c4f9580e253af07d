package gateway_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/wire/transport"
)

var (
	clusterSecret = control.NewSecret()
	tokenKey      = transport.Key(clusterSecret.Derive(control.ForJoinTokens))
)

// door is a gateway behind a real listener, which here has the internal endpoints too.
type door struct {
	*httptest.Server
	t       testing.TB
	mux     *http.ServeMux
	metrics *metrics.Set
}

type option = func(*gateway.Config)

func (c *cluster) config(options ...option) gateway.Config {
	config := gateway.Config{
		Settings: gateway.Settings{Identity: gateway.Identity{KeyFile: file(c.t, sharedSecret)}},
		Registry: c.registry, Processes: c, Loopback: true, Metrics: metrics.NewSet(),
		TokenKey: tokenKey, SigningKey: clusterSecret.Derive(control.ForPasses),
		Direct: func(*http.Request) remote.Edge { return remote.Edge{EdgeAddr: "192.0.2.1:7000"} },
	}
	for _, option := range options {
		option(&config)
	}
	var err error
	config.Placer, err = control.NewPlacer(control.Config{Registry: config.Registry, Allocator: c, Regions: regions, Experiences: experiences, Logger: quiet})
	require.NoError(c.t, err)
	return config
}

func (c *cluster) door(options ...option) *door {
	config := c.config(options...)
	c.run(config.Placer.Run)
	g, err := gateway.New(c.t.Context(), config)
	require.NoError(c.t, err)
	mux := http.NewServeMux()
	g.Route(mux)
	mux.Handle("POST /sessions", g.Backend())
	mux.Handle("/edges", g.ForEdges())
	mux.Handle("/routes/", g.ForEdges())
	mux.HandleFunc("/healthz", g.Health)
	d := &door{httptest.NewServer(mux), c.t, mux, config.Metrics}
	c.t.Cleanup(d.Close)
	return d
}

func open(t *testing.T, options ...option) *door {
	t.Parallel()
	return inMemory(t, 10).door(options...)
}

func withIdentity(identity gateway.Identity) option {
	return func(c *gateway.Config) { c.Identity = identity }
}

// behindProxy has the gateway take a test's word for where a request is from.
func behindProxy(c *gateway.Config) { c.TrustedProxies = []string{"127.0.0.0/8"} }

func file(t testing.TB, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

type header map[string]string

func from(address string) header { return header{"X-Forwarded-For": address} }

// credential signs claims, which expire in an hour unless they say otherwise.
func credential(t testing.TB, method jwt.SigningMethod, key any, keyID string, claims jwt.MapClaims) header {
	all := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, all)
	if keyID != "" {
		token.Header["kid"] = keyID
	}
	text, err := token.SignedString(key)
	require.NoError(t, err)
	return header{"Authorization": "Bearer " + text}
}

func (d *door) with(claims jwt.MapClaims) header {
	return credential(d.t, jwt.SigningMethodHS256, sharedSecret, "", claims)
}

func (d *door) as(player string) header { return d.with(jwt.MapClaims{"sub": player}) }

// send takes a string for the body itself, and encodes anything else. It checks that the answer's status is described.
func (d *door) send(route string, body any, headers ...header) *http.Response {
	d.t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		text = control.Encode(body)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.URL+path, strings.NewReader(text))
	require.NoError(d.t, err)
	for _, h := range headers {
		for name, value := range h {
			request.Header.Set(name, value)
		}
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := d.Client().Do(request)
	require.NoError(d.t, err)
	_, pattern := d.mux.Handler(request)
	if operation, described := api().operations()[pattern]; described {
		assert.Contains(d.t, operation.Responses, strconv.Itoa(response.StatusCode), "docs/openapi.yaml lacks a status of %s", pattern)
	}
	return response
}

type answer struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

func (d *door) call(route string, body any, headers ...header) answer {
	d.t.Helper()
	response := d.send(route, body, headers...)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(d.t, err)
	return answer{d.t, response.StatusCode, response.Header, string(text)}
}

func (d *door) join(experience string, headers ...header) answer {
	d.t.Helper()
	return d.call("POST /join", remote.JoinRequest{ExperienceID: experience}, headers...)
}

func (d *door) guest(name string, headers ...header) answer {
	d.t.Helper()
	return d.call("POST /join", remote.JoinRequest{ExperienceID: "arena", PlayerID: name}, headers...)
}

// await polls a ticket until it has a seat.
func (d *door) await(ticket remote.TicketReply) remote.JoinReply {
	d.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(glance) {
		if a := d.call("GET /join/"+ticket.TicketID, nil); a.status != http.StatusAccepted || time.Now().After(deadline) {
			return a.seat()
		}
	}
}

func decode[T any](a answer, status int) (body T) {
	a.t.Helper()
	a.is(status)
	require.NoError(a.t, json.Unmarshal([]byte(a.body), &body))
	return body
}

func (a answer) is(status int) {
	a.t.Helper()
	require.Equal(a.t, status, a.status, a.body)
}

func (a answer) seat() remote.JoinReply {
	a.t.Helper()
	return decode[remote.JoinReply](a, http.StatusOK)
}

func (a answer) ticket() remote.TicketReply {
	a.t.Helper()
	return decode[remote.TicketReply](a, http.StatusAccepted)
}

func (a answer) refused(status int, cause string) {
	a.t.Helper()
	assert.Contains(a.t, decode[remote.Refusal](a, status).Error, cause)
}
