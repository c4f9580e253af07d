package session_test

import (
	"bytes"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestANonFiniteValueReachesNoClientAndIsLoggedOnce(t *testing.T) {
	type heading struct{ East, North float32 }
	var logs bytes.Buffer
	m := sessiontest.New(t, walk(ecs.Component[heading]()), sessiontest.Config{Logger: slog.New(slog.NewTextHandler(&logs, nil))})
	p := m.Join(hiker)
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		e := m.World().Spawn(heading{East: float32(bad), North: 2})
		m.Run(time.Second)
		assert.Equal(t, &heading{North: 2}, ecs.Get[heading](p.View().Latest(), e))
	}
	assert.Equal(t, 1, strings.Count(logs.String(), "heading.East"), logs.String())
}
