package tickwire_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
)

func TestAWebhookSucceedsOnlyIfItsPostIsTaken(t *testing.T) {
	got := make(chan []string, 1)
	routes := http.NewServeMux()
	routes.Handle("/moved", http.RedirectHandler("/page", http.StatusFound))
	routes.HandleFunc("/page", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("POST /results", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		got <- []string{r.Header.Get("Idempotency-Key"), password, string(body)}
	})
	backend := httptest.NewServer(routes)
	defer backend.Close()
	post := func(path string) error {
		address := strings.Replace(backend.URL, "//", "//game:hunter2@", 1) + path
		return tickwire.Webhook[[]int](address)(t.Context(), "s1/round é\n", []int{7})
	}

	require.NoError(t, post("/results"))
	assert.Equal(t, []string{"s1/round%20%C3%A9%0A", "hunter2", "[7]"}, <-got)
	for path, cause := range map[string]string{"/moved": "302", "/missing": "404", "/%": "no URL"} {
		err := post(path)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
