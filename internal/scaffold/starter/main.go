// Command starter is a game of tag: its server, its bots and, compiled to WebAssembly, its browser client.
package main

import (
	"embed"

	"github.com/tickwire/tickwire"
)

//go:embed web
var web embed.FS

func main() { tickwire.Main(Game, bot, tickwire.Page(web, "web")) }
