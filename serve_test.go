package tickwire_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
)

const anyPort = "127.0.0.1:0"

// embedded is a server within this test's process.
type embedded struct {
	tickwire.Addresses
	stop func()
	mu   sync.Mutex
	log  strings.Builder
}

func (e *embedded) Write(line []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.log.Write(line)
}

func (e *embedded) logged() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.log.String()
}

func (e *embedded) awaitLog(t *testing.T, pattern string) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Regexp(t, pattern, e.logged()) }, 30*time.Second, 10*time.Millisecond)
}

func embed(t *testing.T, game *ecs.Game, data string, options ...tickwire.Option) *embedded {
	e, ready, ended := new(embedded), make(chan tickwire.Addresses, 1), make(chan error, 1)
	config := tickwire.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort, Data: data, Logger: slog.New(slog.NewTextHandler(e, nil))}
	ctx, cancel := context.WithCancel(t.Context())
	e.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-ended)
	})
	go func() {
		ended <- tickwire.Serve(ctx, game, config, append(options, tickwire.OnReady(func(at tickwire.Addresses) { ready <- at }))...)
	}()
	select {
	case e.Addresses = <-ready:
		t.Cleanup(e.stop)
	case err := <-ended:
		require.NoError(t, err)
	}
	return e
}

func call(t *testing.T, method, url, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(answer)
}

func (e *embedded) join(t *testing.T) {
	require.Contains(t, call(t, http.MethodPost, e.URL+"/join", `{"experienceId":"punch","playerId":"p1"}`), e.UDP.String())
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func TestTwoServersShareAProcessAndLeaveNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	servers := map[string]*embedded{}
	for _, name := range []string{"one", "two"} {
		servers[name] = embed(t, Game, t.TempDir(), tickwire.Route("/motd", say(name)), tickwire.AdminRoute("GET /own", say("admin "+name)),
			tickwire.Metrics(func(w io.Writer) { fmt.Fprintf(w, "%s_total 1\n", name) }))
	}
	servers["one"].join(t)
	for name, s := range servers {
		assert.Equal(t, name, call(t, http.MethodGet, s.URL+"/motd", ""))
		assert.Equal(t, "admin "+name, call(t, http.MethodGet, s.AdminURL+"/own", ""))
		assert.Contains(t, call(t, http.MethodGet, s.URL+"/own", ""), "404")
		assert.Contains(t, call(t, http.MethodGet, s.URL+"/", ""), "<html")
		metrics := call(t, http.MethodGet, s.AdminURL+"/metrics", "")
		assert.Contains(t, metrics, "\n"+name+"_total 1\n")
		assert.Equal(t, name == "one", strings.Contains(metrics, "\ntickwire_sessions 1\n"))
		s.stop()
	}
}

func TestMatchSurvivesByDefault(t *testing.T) {
	t.Chdir(t.TempDir())
	first := embed(t, Game, "")
	first.join(t)
	first.stop()
	assert.DirExists(t, filepath.Join("tickwire-data", "punch"))
	embed(t, Game, "").awaitLog(t, `"session taken over" session=\w+ tick=\d+`)
}

func TestSectionComesFromTheFileAndTheEnvironment(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.toml")
	require.NoError(t, os.WriteFile(path, []byte("[shop]\nurl = 'file'\ntries = 1"), 0o600))
	t.Setenv("TICKWIRE_SHOP_TRIES", "2")
	type shop struct {
		URL, Currency string
		Tries         int
	}
	own := shop{Currency: "gems"}
	embed(t, Game, t.TempDir(), tickwire.ConfigFile(path), tickwire.Section("shop", &own))
	assert.Equal(t, shop{"file", "gems", 2}, own)
}

func TestServeNamesWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	serve := func(game *ecs.Game, file string, options ...tickwire.Option) error {
		require.NoError(t, os.WriteFile("c.toml", []byte(file), 0o600))
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		config := tickwire.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort}
		return tickwire.Serve(ctx, game, config, append(options, tickwire.ConfigFile("c.toml"))...)
	}
	for want, file := range map[string]string{
		"line 2: seats is -1":                                       "\nseats = -1",
		"line 1: log_level is":                                      "log_level = 'loud'",
		"line 1: log_format is":                                     "log_format = 'xml'",
		"line 1: tls_cert and tls_key":                              "tls_key = 'k'",
		"line 1: admin_token must be":                               "admin_token = 'short'",
		"line 1: checkpoint_every":                                  "checkpoint_every = '1ms'",
		"line 2: sessions_per_process, max_processes and pool.warm": "[pool]\nwarm = -1",
		"line 1: http: ":                                            "http = 'nowhere'",
		"line 1: address_rate":                                      "address_rate = -1",
		"line 1: trusted_proxies":                                   "trusted_proxies = ['x']",
		"line 2: identity":                                          "[identity]\nkey_file = 'missing'",
		"line 1: database":                                          "database = 'postgres://me:hunter2@127.0.0.1:port/db'",
		"line 1: checkpoints":                                       "checkpoints = 'ftp://me:hunter2@127.0.0.1/x'",
		`line 5: experience "b": mode is "fast"`:                    "[[experience]]\nid = 'a'\n[[experience]]\nid = 'b'\nmode = 'fast'",
		`line 4: experience "a": teams`:                             "[[experience]]\nid = 'a'\nmax_players = 5\nteams = 2",
		`line 3: experience "a": game "punch"`:                      "[[experience]]\nid = 'a'\n[experience.settings]\nlives = 1",
		`line 3: experience "a" is listed twice`:                    "[[experience]]\nid = 'a'\n[[experience]]\nid = 'a'",
	} {
		if err := serve(Game, file); assert.ErrorContains(t, err, "c.toml "+want) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
	require.ErrorContains(t, serve(nil, ""), "make one with ecs.Define")
	require.ErrorContains(t, serve(Game, "", tickwire.Route("POST /join", say(""))), "is the engine's")
	require.ErrorContains(t, serve(Game, "", tickwire.Route("motd", say(""))), `route "motd"`)
}

func TestTroubleInAServedWorldIsLogged(t *testing.T) {
	type balance struct{ Gold float32 }
	s := embed(t, Game.With(ecs.Component[balance](ecs.ServerOnly), ecs.OnStart(func(w *ecs.World) { w.Spawn(balance{float32(math.NaN())}) })), t.TempDir())
	s.join(t)
	s.awaitLog(t, `checkpoints get zero" session=\w+ tick=\d+ fields=.*balance.Gold`)
	assert.NotContains(t, s.logged(), "another goroutine")
}
