package server_test

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
)

const alertRules = "../../docs/alerts.yml"

func promtool(t *testing.T, input string, arguments ...string) {
	command := exec.CommandContext(t.Context(), tooltest.Need(t, "promtool"), arguments...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestMetricsSampleLinksAndNameNoPlayer(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	s.seat("somebody")
	s.playUntil(func() bool { return s.metric("tickwire_rtt_seconds_count") > 0 })
	assert.Greater(t, s.metric("tickwire_client_bytes_per_second_sum"), 500.0)
	_, page := s.request(http.MethodGet, s.AdminURL()+"/metrics", "")
	assert.NotContains(t, page, "somebody")

	rules, err := os.ReadFile(alertRules)
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`tickwire_\w+`).FindAllString(string(rules), -1) {
		assert.Contains(t, page, "# TYPE "+name+" ", "a rule reads it")
	}
	manual, err := os.ReadFile("../../docs/metrics.md")
	require.NoError(t, err)
	for _, family := range regexp.MustCompile(`# TYPE tickwire_(\w+)`).FindAllStringSubmatch(page, -1) {
		assert.True(t, strings.Contains(string(manual), "`"+family[1]), "docs/metrics.md lacks %s", family[1])
	}
	promtool(t, page, "check", "metrics")
}

func TestAlertRulesFireOnTicksAndNotOnCPU(t *testing.T) {
	promtool(t, "", "check", "rules", alertRules)
	promtool(t, "", "test", "rules", "testdata/alerts_test.yml")
}

func TestMetricsAnswerWhileATickHangs(t *testing.T) {
	t.Parallel()
	hung, freed := make(chan struct{}), make(chan struct{})
	hang := sync.OnceFunc(func() {
		close(hung)
		<-freed
	})
	s := start(t, arena.Game.With(ecs.Server(func(*ecs.World) { hang() })), server.Config{})
	defer close(freed)
	assert.EqualValues(t, 1, s.metric("tickwire_ticking"))
	_, err := s.join("p1")
	require.NoError(t, err)
	<-hung
	status, page := s.request(http.MethodGet, s.AdminURL()+"/metrics", "")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, page, "\ntickwire_ticking 0\n")
	assert.Contains(t, page, "\ntickwire_ticks_hung_total 1\n")
}
