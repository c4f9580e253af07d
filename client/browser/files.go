//go:build !js

package browser

import (
	"embed"
	"io/fs"
)

// Scripts holds tickwire.js and the modules that it imports, by the paths at which they are served.
//
//go:embed tickwire.js tickwire/*.js
var Scripts embed.FS

//go:embed web
var web embed.FS

// Page is a page that works for any game. It lists what the player sees, and has a control for each input.
var Page, _ = fs.Sub(web, "web") // Sub fails only on a malformed path
