package tickwire

import (
	"io/fs"
	"net/netip"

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

// Worker is for the server.
func Worker(any) Option { return Option{} }

// Route is for the server.
func Route(string, any) Option { return Option{} }

// AdminRoute is for the server.
func AdminRoute(string, any) Option { return Option{} }

// Metrics is for the server.
func Metrics(any) Option { return Option{} }

// Addresses are for the server.
type Addresses struct {
	URL, AdminURL, InternalURL string
	UDP                        netip.AddrPort
}

// OnReady is for the server.
func OnReady(func(Addresses)) Option { return Option{} }

// ConfigFile is for the server.
func ConfigFile(string) Option { return Option{} }

// Section is for the server. In a browser the struct keeps its defaults.
func Section[T any](string, *T) Option { return Option{} }

// Webhook is for the server.
func Webhook[T any](string) any { return nil }
