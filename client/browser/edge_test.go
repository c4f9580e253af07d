//go:build !js

package browser_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/clustertest"
	"github.com/tickwire/tickwire/internal/wasm"
)

func TestPartyOutlivesItsEdgeInChromium(t *testing.T) {
	files := buildClient(t)
	for transport, death := range map[string]string{"webtransport": "hangs up", "websocket": "goes silent"} {
		t.Run(transport, func(t *testing.T) {
			c := clustertest.Start(t, arena.Game, gateway.Settings{})
			c.Mux.Handle("/", http.FileServerFS(browser.Scripts))
			c.Mux.Handle("/"+wasm.Runtime, http.FileServerFS(files))
			c.Mux.HandleFunc("/game", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"name":"arena"}`) })
			c.Mux.HandleFunc("/game.wasm", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/wasm")
				w.Header().Set("Content-Encoding", "gzip")
				http.ServeFileFS(w, r, files, wasm.Module)
			})
			c.Mux.HandleFunc("POST /kill", func(http.ResponseWriter, *http.Request) { c.Kill(c.Busiest()) })

			b := visit(t, c.URL+"/game")
			assert.Equal(t, []string{"tired of the party", "401", "true", "true"}, b.play("joinAsParty", transport))
			seen := b.play("outliveEdge", death)
			t.Log("the longest gap between packets:", seen[0])
			assert.Equal(t, []string{"still here", "0 resumes", "closed"}, seen[1:])
		})
	}
}
