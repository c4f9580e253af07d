package server_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

type served struct {
	status int
	header http.Header
	body   string
}

func (r *running) browse(path string, header http.Header) served {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.URL()+path, nil)
	require.NoError(r.t, err)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(r.t, errors.Join(err, response.Body.Close()))
	return served{response.StatusCode, response.Header, string(body)}
}

func TestSiteHasAPageForAnyGame(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	page := s.browse("/", nil)
	assert.Contains(t, page.body, "This page suits any game")
	assert.Regexp(t, `^default-src 'self'; .* connect-src 'self' https://127\.0\.0\.1:\*$`, page.header.Get("Content-Security-Policy"))
	assert.JSONEq(t, `{"name":"arena"}`, s.browse("/game", nil).body)
	for _, path := range []string{"/tickwire.js", "/tickwire/engine.js"} {
		assert.Contains(t, s.browse(path, nil).header.Get("Content-Type"), "javascript")
	}
}

func TestWasmIsBuiltOnceWhenFirstAskedFor(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, "module")
	require.NoError(t, errors.Join(err, packer.Close()))
	var builds atomic.Int32
	s := startWith(t, arena.Game, server.Config{}, server.Hooks{Site: server.Site{
		Page: fstest.MapFS{"index.html": {Data: []byte("mine")}},
		Wasm: func() (fs.FS, error) {
			builds.Add(1)
			return fstest.MapFS{"game.wasm.gz": {Data: packed.Bytes()}, "wasm_exec.js": {Data: []byte("runtime")}}, nil
		},
	}})
	assert.Equal(t, "mine", s.browse("/", nil).body)
	assert.Zero(t, builds.Load())

	module := s.browse("/game.wasm", http.Header{"Accept-Encoding": {"gzip"}})
	assert.Equal(t, packed.String(), module.body)
	assert.Equal(t, "6", module.header.Get("Tickwire-Size"))
	assert.Equal(t, "module", s.browse("/game.wasm", http.Header{"Accept-Encoding": {"identity"}}).body)
	assert.Equal(t, http.StatusNotModified, s.browse("/game.wasm", http.Header{"If-None-Match": {module.header.Get("ETag")}}).status)
	assert.Equal(t, "runtime", s.browse("/wasm_exec.js", nil).body)
	assert.EqualValues(t, 1, builds.Load())
}

func TestFailedBuildKeepsItsCauseFromVisitors(t *testing.T) {
	s := startWith(t, arena.Game, server.Config{}, server.Hooks{Site: server.Site{Wasm: func() (fs.FS, error) { return nil, errors.New("/home/me/game") }}})
	answer := s.browse("/game.wasm", nil)
	assert.Equal(t, http.StatusServiceUnavailable, answer.status)
	assert.Contains(t, answer.body, "no browser client")
	assert.NotContains(t, answer.body, "/home/me")
}
