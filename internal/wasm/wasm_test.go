package wasm_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/wasm"
)

const module = "example.com/game"

// program is a module whose main package prints what another package gives it.
func program(text string) fstest.MapFS {
	return fstest.MapFS{
		"go.mod":           {Data: []byte("module " + module + "\ngo 1.26\n")},
		"main.go":          {Data: []byte(`package main; import "` + module + `/words"; func main() { print(words.Get()) }`)},
		"words/only_js.go": {Data: []byte("package words\n//go:noinline\nfunc Get() string { return " + text + " }")},
	}
}

func checkout(t *testing.T, text string) wasm.Source {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, program(text)))
	return wasm.Source{Package: module, Dirs: []string{t.TempDir(), dir}}
}

// build returns the unpacked module, and whether making it took any work.
func build(t *testing.T, source wasm.Source, cache string) (module []byte, worked bool) {
	files, err := wasm.Build(t.Context(), source, cache, func(done, total int) {
		assert.Less(t, done, total)
		worked = true
	})
	require.NoError(t, err)
	require.NoError(t, fstest.TestFS(files, wasm.Module, wasm.Runtime))
	packed, err := fs.ReadFile(files, wasm.Module)
	require.NoError(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	module, err = io.ReadAll(unpacker)
	require.NoError(t, err)
	return module, worked
}

func TestCheckoutIsCachedByContent(t *testing.T) {
	cache, source := t.TempDir(), checkout(t, `"the first draft"`)
	first, worked := build(t, source, cache)
	assert.True(t, worked && bytes.Contains(first, []byte("the first draft")))
	_, worked = build(t, source, cache)
	assert.False(t, worked)
	second, _ := build(t, checkout(t, `"the second draft"`), cache)
	assert.True(t, bytes.Contains(second, []byte("the second draft")))
}

func TestReleaseIsFetchedAndThenNeedsNoGo(t *testing.T) {
	var archive bytes.Buffer
	files, zipper := fstest.MapFS{}, zip.NewWriter(&archive)
	for name, file := range program(`"a release"`) {
		files[name] = file
		entry, err := zipper.Create(module + "@v1.0.0/" + name)
		require.NoError(t, err)
		_, err = entry.Write(file.Data)
		require.NoError(t, err)
	}
	require.NoError(t, zipper.Close())
	proxy, cache := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(proxy, fstest.MapFS{
		module + "/@v/v1.0.0.zip": {Data: archive.Bytes()}, module + "/@v/v1.0.0.mod": files["go.mod"],
		module + "/@v/v1.0.0.info": {Data: []byte(`{"Version":"v1.0.0"}`)},
	}))
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")

	source := wasm.Source{Package: module, Release: module + "@v1.0.0"}
	first, _ := build(t, source, cache)
	assert.True(t, bytes.Contains(first, []byte("a release")))
	t.Setenv("PATH", t.TempDir())
	_, worked := build(t, source, cache)
	assert.False(t, worked)
}

func TestFailureNamesItsCause(t *testing.T) {
	failure := func(source wasm.Source) error {
		_, err := wasm.Build(t.Context(), source, t.TempDir(), func(int, int) {})
		return err
	}
	assert.ErrorContains(t, failure(checkout(t, "missing")), "undefined: missing")
	assert.ErrorContains(t, failure(wasm.Source{Package: module, Dirs: []string{t.TempDir()}}), "the source of "+module+" is not here")
	t.Setenv("PATH", t.TempDir())
	assert.ErrorIs(t, failure(checkout(t, `""`)), wasm.ErrNoGo)
}
