// Royale is a small battle royale. Squads meet in a lobby, and then fight each
// other and the island's guards while a storm closes in. The result is posted
// to the URL in ROYALE_BACKEND, and waits in the database while there is none.
//
//	go run ./examples/royale demo
package main

import (
	"embed"
	"os"

	"github.com/tickwire/tickwire"
)

//go:embed web
var web embed.FS

func main() {
	options := []tickwire.Option{tickwire.Page(web, "web")}
	if url := os.Getenv("ROYALE_BACKEND"); url != "" {
		options = append(options, tickwire.Outbox(tickwire.Webhook[Result](url)))
	}
	tickwire.Main(Game, bot, options...)
}
