//go:build dist

package main

import (
	"embed"
	"io/fs"
)

// prebuilt is filled by make dist.
//
//go:embed wasm
var prebuilt embed.FS

func init() {
	for i := range games {
		games[i].Wasm, _ = fs.Sub(prebuilt, "wasm") // Sub fails only on a malformed path
	}
}
