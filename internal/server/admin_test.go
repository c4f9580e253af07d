package server_test

import (
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

const adminToken = "a-token-for-this-test"

var adminPaths = []string{"/", "/main.js", "/api/game", "/api/sessions", "/metrics", "/debug/pprof/", "/debug/pprof/heap"}

func (r *running) assertAdmin(want int, headers ...string) {
	r.t.Helper()
	for _, path := range adminPaths {
		status, _ := r.request(http.MethodGet, r.AdminURL()+path, "", headers...)
		assert.Equal(r.t, want, status, "%s with %q", path, headers)
	}
}

func TestTheAdminAddressIsLoopbackUnlessItHasAToken(t *testing.T) {
	for want, configs := range map[string][]server.Config{
		"must be a loopback address unless admin_token": {{Admin: ":0"}, {Admin: "0.0.0.0:0"}, {Admin: "[::]:0"}},
		"admin_token must be at least 16":               {{Admin: anyPort, AdminToken: "short"}, {Admin: anyPort, AdminToken: adminToken + "\n"}},
		"admin: .*missing port":                         {{Admin: "localhost"}},
	} {
		for _, config := range configs {
			config.HTTP, config.UDP = anyPort, anyPort
			_, err := server.Listen(arena.Game, config)
			assert.Regexp(t, want, err)
		}
	}
}

func TestAnotherSiteCannotReachTheAdminAddress(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	s.assertAdmin(http.StatusOK)
	s.assertAdmin(http.StatusOK, "Host", "localhost:9090", "Sec-Fetch-Site", "none")
	s.assertAdmin(http.StatusOK, "Origin", s.AdminURL(), "Sec-Fetch-Site", "same-origin")
	for _, headers := range [][]string{
		{"Origin", "https://site.example"}, {"Origin", "null"}, {"Origin", s.URL()},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
		{"Host", "rebound.example", "Origin", "http://rebound.example", "Sec-Fetch-Site", "same-origin"},
		{"Host", "127.0.0.1.rebound.example"}, {"Host", "localhost.rebound.example"},
		{"X-Forwarded-For", "192.0.2.1"}, {"Forwarded", "for=192.0.2.1"}, {"Via", "1.1 proxy"}, {"X-Real-IP", "192.0.2.1"},
	} {
		s.assertAdmin(http.StatusForbidden, headers...)
	}

	proxy, err := net.Dial("tcp", strings.TrimPrefix(s.AdminURL(), "http://"))
	require.NoError(t, err)
	_, err = io.WriteString(proxy, "GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
	require.NoError(t, err)
	answer, err := io.ReadAll(proxy)
	require.NoError(t, errors.Join(err, proxy.Close()))
	assert.Contains(t, string(answer), "403 Forbidden", "a proxy that rewrites Host and adds no header")
}

func TestATokenIsAskedOfEveryone(t *testing.T) {
	s := start(t, arena.Game, server.Config{AdminToken: adminToken})
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	for _, wrong := range []string{"", "Bearer", "Bearer " + adminToken[1:], "Bearer " + adminToken + "x", adminToken, basic(adminToken + ":"), basic("me:no")} {
		s.assertAdmin(http.StatusUnauthorized, "Authorization", wrong)
	}
	for _, right := range []string{"Bearer " + adminToken, "bearer " + adminToken, basic("me:" + adminToken)} {
		s.assertAdmin(http.StatusOK, "Authorization", right)
		s.assertAdmin(http.StatusOK, "Authorization", right, "Host", "admin.example", "Origin", "https://admin.example", "Via", "1.1 proxy")
		// A browser adds the password that it remembers to other sites' requests too.
		s.assertAdmin(http.StatusForbidden, "Authorization", right, "Origin", "https://site.example")
		s.assertAdmin(http.StatusForbidden, "Authorization", right, "Sec-Fetch-Site", "cross-site")
	}

	response, err := http.Get(s.AdminURL() + "/?token=" + adminToken)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusUnauthorized, response.StatusCode, "a token in a URL would end up in logs")
	assert.Contains(t, response.Header.Get("WWW-Authenticate"), "Basic")
	assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestProfilesAreOnTheAdminAddressAlone(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	const gzipped = "\x1f\x8b"
	for path, prefix := range map[string]string{"heap": gzipped, "profile?seconds=1": gzipped, "goroutine?debug=1": "goroutine profile"} {
		_, body := s.request(http.MethodGet, s.AdminURL()+"/debug/pprof/"+path, "")
		assert.True(t, strings.HasPrefix(body, prefix), path)
	}
	for path, want := range map[string]int{"nothing": http.StatusNotFound, "trace?seconds=9999": http.StatusBadRequest, "heap?debug=x": http.StatusBadRequest} {
		status, _ := s.request(http.MethodGet, s.AdminURL()+"/debug/pprof/"+path, "")
		assert.Equal(t, want, status, path)
	}
	for _, path := range []string{"/debug/pprof/heap", "/api/sessions"} {
		status, _ := s.request(http.MethodGet, s.URL()+path, "")
		assert.Equal(t, http.StatusNotFound, status)
	}
	_, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil))
	assert.Empty(t, pattern, "a program that imports this library may serve its default mux to anyone")
}
