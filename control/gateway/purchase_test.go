package gateway_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/gateway"
)

func TestPurchasesAreStoredOnceAndChecked(t *testing.T) {
	db, err := durable.Open(t.Context(), filepath.Join(t.TempDir(), "shop.db"))
	require.NoError(t, err)
	till := gateway.Purchases(db, "shop")
	expect := func(method, path, body string, status int, answer string) {
		t.Helper()
		reply := httptest.NewRecorder()
		till.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)))
		assert.Equal(t, status, reply.Code, body)
		assert.Contains(t, reply.Body.String(), answer)
	}
	const hat = `{"receipt":"store/1","playerId":"ann","item":"hat"`
	for _, c := range []struct {
		body   string
		status int
		answer string
	}{
		{hat + `}`, http.StatusCreated, `"quantity":1,"state":"pending"`},
		{hat + `,"quantity":1}`, http.StatusOK, `"state":"pending"`},
		{hat + `,"quantity":2}`, http.StatusConflict, "another player, item or quantity"},
		{hat + `,"quantity":0}`, http.StatusBadRequest, "quantity must be"},
		{hat + `,"count":2}`, http.StatusBadRequest, "count"},
		{hat + `,"item":"\u0000"}`, http.StatusBadRequest, "item must be"},
		{`{"playerId":"ann","item":"hat"}`, http.StatusBadRequest, "receipt must be"},
		{``, http.StatusBadRequest, "playerId must be"},
		{strings.Repeat(" ", 9000), http.StatusRequestEntityTooLarge, "8192"},
	} {
		expect(http.MethodPost, "/purchases", c.body, c.status, c.answer)
	}
	expect(http.MethodGet, "/purchases/store%2F1", "", http.StatusOK, `"playerId":"ann"`)
	expect(http.MethodGet, "/purchases/other", "", http.StatusNotFound, "no purchase")
	require.NoError(t, db.Close())
	expect(http.MethodPost, "/purchases", hat+`}`, http.StatusServiceUnavailable, "closed")
}
