package tickwire

import (
	"io/fs"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/ecs"
)

// Option means nothing in a browser. It holds nothing, so that the linker drops the files that it names.
type Option struct{}

// Main is the game's browser client, which tickwire.js drives.
func Main[Input any](game *ecs.Game, _ func(*client.View) Input, _ ...Option) { browser.Main(game) }

// Page is for the server.
func Page(fs.FS, string) Option { return Option{} }

// Wasm is for the server.
func Wasm(fs.FS, string) Option { return Option{} }

// Matcher is for the server.
func Matcher(string, any) Option { return Option{} }

// Outbox is for the server.
func Outbox(any) Option { return Option{} }
