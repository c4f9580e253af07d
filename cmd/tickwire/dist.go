//go:build dist

package main

import (
	"embed"
	"io/fs"
)

// wasm is filled by make dist.
//
//go:embed wasm
var wasm embed.FS

func init() {
	for i := range games {
		games[i].Wasm, _ = fs.Sub(wasm, "wasm") // Sub fails only on a malformed path
	}
}
