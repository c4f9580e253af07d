package inspect_test

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/inspect"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// match serves one session, named "m", in virtual time.
type match struct{ *sessiontest.Match }

func (m match) Sessions(context.Context) ([]inspect.Summary, error) { return nil, nil }

func (m match) Inspect(_ context.Context, id string, focus session.Focus) (*session.Inspection, error) {
	if id != "m" {
		return nil, nil
	}
	return m.Session().Inspect(m.Now(), focus), nil
}

func (m match) get(path string) *httptest.ResponseRecorder {
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	inspect.Route(mux, m.World().Game(), m)
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func TestAGameWithNoPositionIsInspected(t *testing.T) {
	type Card struct {
		Rank   int8
		FaceUp bool
		Serial uint64
		Spin   [4]float32 `net:"quat"`
		Secret uint8      `net:"-"`
	}
	game := ecs.Define("cards", ecs.Component[Card](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) {
			seat.Control(w.Spawn(Card{-3, true, math.MaxUint64, [4]float32{3: 1}, 9}))
		}))
	m := match{sessiontest.New(t, game, sessiontest.Config{})}
	m.JoinAs("ann", game, client.Bot{})
	m.Run(time.Second)

	assert.Contains(t, m.get("/api/game").Body.String(), `"Axes":0`)
	assert.Contains(t, m.get("/api/sessions/m?player=ann").Body.String(),
		`{"Name":"Card","Fields":[["Rank","-3"],["FaceUp","true"],["Serial","18446744073709551615"],["Spin","0 0 0 1"]]}`)
}

func TestTheBytesAddUpToWhatClientsAreSent(t *testing.T) {
	m := match{sessiontest.New(t, arena.Game, sessiontest.Config{Link: "rtt=60ms"})}
	for range 20 {
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(3 * time.Second)
	m.get("/api/sessions/m")
	before := m.Session().Stats().BytesOut
	m.Run(time.Second)
	sent := m.Session().Stats().BytesOut - before
	m.Run(time.Second / 2)

	var report struct {
		Bytes []struct {
			Group, Name string
			Rate        float64
		}
	}
	require.NoError(t, json.Unmarshal(m.get("/api/sessions/m").Body.Bytes(), &report))
	total, rates := 0.0, map[string]float64{}
	for _, item := range report.Bytes {
		total, rates[item.Group+"."+item.Name] = total+item.Rate, item.Rate
	}
	assert.InEpsilon(t, float64(sent)/20, total, 0.06)
	assert.Greater(t, rates["Pos.X"], rates["Health.HP"])
}

func TestBadRequestsAndBadNumbersAreAnswered(t *testing.T) {
	m := match{sessiontest.New(t, arena.Game, sessiontest.Config{})}
	assert.Equal(t, http.StatusOK, m.get("/api/sessions/m?player=nobody&entity=70").Code, "before the first tick")
	m.JoinAs("ann", arena.Game, client.Bot{})
	m.World().Spawn(arena.Pos{X: float32(math.NaN()), Y: float32(math.Inf(1))})
	m.Run(time.Second)
	assert.Contains(t, m.get("/api/sessions/m?player=ann").Body.String(), `"At":[null,null,0]`)

	assert.Equal(t, "[]", m.get("/api/sessions").Body.String())
	assert.Equal(t, http.StatusNotFound, m.get("/api/sessions/other").Code)
	for _, entity := range []string{"x", "-1", "99999999"} {
		assert.Equal(t, http.StatusBadRequest, m.get("/api/sessions/m?entity="+entity).Code)
	}
}
