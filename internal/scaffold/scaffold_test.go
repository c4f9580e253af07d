package scaffold

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/release"
)

// The tutorial's test, in package docs, builds and runs a new game.

func list(t *testing.T, dir string, args ...string) string {
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestOddFoldersGetUsableNames(t *testing.T) {
	engine, err := Checkout(t.Context(), "../..")
	require.NoError(t, err)
	for folder, want := range map[string]string{
		"My Game (2)": "my-game-2", "time": "time", "-rf": "rf", `it's 100%`: "it-s-100", "3d.go": "3d-go",
		"游戏": "game", "v2": "game", "Web": "game", "vendor": "game", strings.Repeat("abc ", 20): strings.Repeat("abc-", 7) + "abc",
	} {
		dir := filepath.Join(t.TempDir(), "parent", folder)
		name, err := Write(dir, engine)
		require.NoError(t, err, folder)
		assert.Equal(t, want, name)
		assert.Equal(t, "example.com/"+want+"\n", list(t, dir, "-find"))
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for file, refused := range map[string]bool{"main.go": true, "notes.txt": true, ".gitignore": true, ".git": false} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte("mine"), 0o600))
		if _, err := Write(dir, Engine{}); refused {
			assert.ErrorContains(t, err, "already holds "+file)
			assert.NoFileExists(t, filepath.Join(dir, "go.mod"))
		} else {
			assert.NoError(t, err)
		}
		_, err := Write(filepath.Join(dir, file), Engine{})
		assert.Error(t, err, "a file is no folder")
		text, _ := os.ReadFile(filepath.Join(dir, file))
		assert.Equal(t, "mine", string(text))
	}
}

// publish serves a stand-in for Tickwire at v1.2.3, from a module proxy in a folder.
func publish(t *testing.T) {
	manifest := []byte("module " + release.Module + "\ngo 1.26.0\n")
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, text := range map[string][]byte{"go.mod": manifest, "go.sum": nil, "doc.go": []byte("package tickwire")} {
		entry, err := zipper.Create(release.Module + "@v1.2.3/" + name)
		require.NoError(t, err)
		_, err = entry.Write(text)
		require.NoError(t, err)
	}
	require.NoError(t, zipper.Close())
	proxy, at := t.TempDir(), release.Module+"/@v/v1.2.3"
	require.NoError(t, os.CopyFS(proxy, fstest.MapFS{
		at + ".zip": {Data: archive.Bytes()}, at + ".mod": {Data: manifest}, at + ".info": {Data: []byte(`{"Version":"v1.2.3"}`)},
	}))
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy))
	t.Setenv("GONOPROXY", "none")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
}

func TestGameDependsOnTheReleaseThatMadeIt(t *testing.T) {
	publish(t)
	engine, err := Release(t.Context(), "v1.2.3")
	require.NoError(t, err)
	dir := t.TempDir()
	_, err = Write(dir, engine)
	require.NoError(t, err)
	assert.Equal(t, release.Module+" v1.2.3\n", list(t, dir, "-f", "{{.Module}}", release.Module))
}

func TestFailureNamesItsCause(t *testing.T) {
	publish(t)
	for version, cause := range map[string]string{"(devel)": "development build", "v1.2.3+dirty": "development build", "v1.9.9": "cannot fetch Tickwire v1.9.9"} {
		_, err := Release(t.Context(), version)
		assert.ErrorContains(t, err, cause)
	}
	for dir, cause := range map[string]string{".": "not the top of a checkout", "../../wire/simd/gen": "and not Tickwire"} {
		_, err := Checkout(t.Context(), dir)
		assert.ErrorContains(t, err, cause)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := Release(t.Context(), "v1.2.3")
	assert.ErrorIs(t, err, ErrNoGo)
}
