package remote_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
)

func TestDialNamesWhatIsWrongWithTheAnswer(t *testing.T) {
	for _, answer := range []struct {
		status      int
		body, cause string
	}{
		{503, `{"error":"every session is full"}`, "503 Service Unavailable: every session is full"},
		{502, "<html>", "502 Bad Gateway: is this a Tickwire server?"},
		{200, "<html>", "gave no gateway's reply"},
		{200, `{"sessionId":"` + strings.Repeat("s", 1<<16) + `"}`, "gave no gateway's reply"},
		{200, "{}", "edgeAddr"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Contains(t, []string{"/regions", "/join"}, r.URL.Path)
			w.WriteHeader(answer.status)
			fmt.Fprint(w, answer.body)
		}))
		_, err := remote.Dial(t.Context(), remote.Config{URL: server.URL + "/", Game: ecs.Define("empty"), Player: "p1"})
		assert.ErrorContains(t, err, answer.cause)
		server.Close()
	}
}
