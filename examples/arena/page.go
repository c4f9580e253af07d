//go:build !js

package arena

import (
	"embed"
	"io/fs"
)

//go:embed web
var web embed.FS

// Page is the arena's web page, with index.html at its root. The WebAssembly build leaves it out.
var Page, _ = fs.Sub(web, "web") // Sub fails only on a malformed path
