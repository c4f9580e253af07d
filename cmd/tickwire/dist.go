//go:build dist

package main

import (
	"embed"
	"io/fs"
)

// built is filled by make dist.
//
//go:embed wasm
var built embed.FS

func init() { prebuilt = func() (fs.FS, error) { return fs.Sub(built, "wasm") } }
