package remote_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/internal/clustertest"
)

func TestAConnResumesAfterItsOwnOutage(t *testing.T) {
	eachTransport(t, func(t *testing.T, c *clustertest.Cluster, config remote.Config) {
		var states []client.State
		config.OnState = func(state client.State) { states = append(states, state) }
		conn := dial(t, c, config)
		play(t, conn, 3)
		me, first := conn.View().Me(), conn.Reply.ResumeToken
		remote.SetLoss(conn, 1)
		pollUntil(t, conn, func() bool { return conn.Reply.ResumeToken != first })
		remote.SetLoss(conn, 0)
		play(t, conn, 5)
		assert.Equal(t, me, conn.View().Me())
		assert.Equal(t, []client.State{client.Playing, client.Reconnecting, client.Playing}, states[:3])
		assert.Zero(t, conn.Stats().Desyncs)
	})
}

func TestAConnWhoseSeatIsGoneClosesWithTheGatewaysReason(t *testing.T) {
	c := start(t)
	conn := dial(t, c, remote.Config{})
	play(t, conn, 3)
	remote.SetLoss(conn, 1)
	require.NoError(t, remote.Gateway{URL: c.URL}.Leave(t.Context(), conn.SessionID, conn.Reply.ResumeToken))
	pollUntil(t, conn, func() bool { return conn.State() == client.Closed })
	var refused *remote.RefusedError
	require.ErrorAs(t, conn.Err(), &refused)
	assert.Equal(t, http.StatusNotFound, refused.Status)
}
