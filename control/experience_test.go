package control_test

import (
	"math"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

func TestAnExperienceIsConfiguredInTOML(t *testing.T) {
	var arena control.Experience
	require.NoError(t, toml.Unmarshal([]byte(`
max_players = 8
tier = "competitive"
regions = ["us"]
max_rtt = "200ms"
settings = { score_limit = 5 }`), &arena))
	simulate(t, arena, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		spec := w.spec(w.seat("a", pings(10, 190)).Session)
		assert.Equal(t, []any{"game", "competitive", 8, "us"}, []any{spec.Game, spec.Tier, spec.Seats, spec.Region})
		assert.JSONEq(t, `{"score_limit": 5}`, string(spec.Settings))
	})
	assert.ErrorContains(t, toml.Unmarshal([]byte(`max_rtt = "soon"`), &arena), "length of time")
}

func TestABadConfigurationNamesItsCause(t *testing.T) {
	for cause, experiences := range map[string][]control.Experience{
		"at least one":     nil,
		"listed twice":     {{ID: "a"}, {ID: "a"}},
		"its id":           {{ID: "a/{b}"}},
		"max_players":      {{ID: "a", MaxPlayers: -1}},
		"mode is":          {{ID: "a", Mode: "random"}},
		"tier is":          {{ID: "a", Tier: "gold"}},
		`no region "mars"`: {{ID: "a", Regions: []string{"mars"}}},
		"divide":           {{ID: "a", Teams: 3}},
		"min_players":      {{ID: "a", MinPlayers: 101}},
		"skill_window":     {{ID: "a", SkillWindow: -1}},
		"settings":         {{ID: "a", Settings: map[string]any{"limit": math.NaN()}}},
	} {
		_, err := control.NewPlacer(control.Config{Regions: regions, Experiences: experiences})
		assert.ErrorContains(t, err, cause)
	}
}

func TestABadJoinNamesItsCause(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		assert.ErrorIs(t, w.refusal("a"), control.ErrUnavailable, "no server runs the game")
		w.server("eu", 1)
		assert.ErrorContains(t, w.refusal("a", func(j *control.Join) { j.Experience = "x" }), `there are ["arena" "lobby"]`)
		for _, err := range []error{w.refusal(""), w.refusal("a", with("")), w.refusal("a", skill(math.NaN())), w.refusal("a", version("{"))} {
			assert.ErrorIs(t, err, control.ErrInvalid)
		}
		w.seat("a")
	})
}
