// Package wasm compiles a game's main package for the browser, and caches the result.
package wasm

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// The files of a build.
const (
	// Module is the WebAssembly, gzipped.
	Module = "game.wasm.gz"
	// Runtime is Go's JavaScript for it, which must come from the same toolchain.
	Runtime = "wasm_exec.js"
)

// keepFor is how long a build stays in the cache after its last use.
const keepFor = 3 * 24 * time.Hour

// Build returns a folder with [Module] and [Runtime] in it. cache is a folder of
// its own, which keeps releases by version and checkouts by content. progress is
// told of each step of any work that has to be done.
func Build(ctx context.Context, source Source, cache string, progress func(done, total int)) (fs.FS, error) {
	entry := func(key string) string {
		return filepath.Join(cache, fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendln(nil, source.Package, source.Tags, key))))
	}
	release := entry(source.Release + runtime.Version())
	if source.Release != "" && touch(release) {
		return os.DirFS(release), nil
	}
	tools, err := source.locate(ctx)
	if err != nil {
		return nil, err
	}
	stale, err := tools.compile(ctx, nil, "list", "-deps", "-f", "{{if .Stale}}x{{end}}", source.Package)
	if err != nil {
		return nil, err
	}
	done, total := 0, strings.Count(stale, "x")+1 // the last step links
	step := func() {
		done = min(done+1, total-1)
		progress(done, total)
	}
	content, err := tools.compile(ctx, step, "list", "-v", "-deps", "-export", "-f", "{{.BuildID}}", source.Package)
	if err != nil {
		return nil, err
	}
	dir := entry(content)
	if source.Release != "" {
		dir = release
	}
	if !touch(dir) {
		progress(total-1, total)
		err = store(dir, func(draft string) error { return link(ctx, tools, source.Package, draft) })
	}
	return os.DirFS(dir), err
}

func link(ctx context.Context, tools toolchain, pkg, dir string) error {
	plain := filepath.Join(dir, "game.wasm")
	if _, err := tools.compile(ctx, nil, "build", "-ldflags=-s -w", "-o", plain, pkg); err != nil {
		return err
	}
	root, err := tools.run(ctx, nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	module, moduleErr := os.ReadFile(plain)
	script, scriptErr := os.ReadFile(filepath.Join(strings.TrimSpace(root), "lib", "wasm", Runtime))
	if err := errors.Join(moduleErr, scriptErr); err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	_, err = packer.Write(module)
	return errors.Join(err, packer.Close(), os.Remove(plain),
		os.WriteFile(filepath.Join(dir, Module), packed.Bytes(), 0o600), os.WriteFile(filepath.Join(dir, Runtime), script, 0o600))
}

// touch marks an entry as used, and reports whether it exists.
func touch(entry string) bool { return os.Chtimes(entry, time.Time{}, time.Now()) == nil }

// store makes an entry appear whole, even if another process makes it too, and drops those long unused.
func store(entry string, fill func(draft string) error) error {
	cache := filepath.Dir(entry)
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	others, _ := os.ReadDir(cache) // pruning can wait for the next build
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(cache, other.Name()))
		}
	}
	draft, err := os.MkdirTemp(cache, "draft")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, entry); err != nil && !touch(entry) {
		return err
	}
	return nil
}
